package secret

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRedact(t *testing.T) {
	for text, want := range map[string]string{
		"rtsp://user:p@ss/w#rd%@camera/1":  "rtsp://***@camera/1",
		"--nats=nats://a:b@one,nats://c@2": "--nats=nats://***@2",
		"rtsp://camera/1":                  "rtsp://camera/1",
		"me@home.mp4":                      "me@home.mp4",
		"me@home: rtsp://camera":           "me@home: rtsp://camera",
	} {
		require.Equal(t, want, Redact(text))
	}
}
