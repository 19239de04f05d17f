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

func TestProcessListShowsOnlyTheHostOfAnAddress(t *testing.T) {
	for arg, want := range map[string]string{
		"rtsp://me:pw@camera:554/key":  "rtsp://*****@camera:554****",
		"--source=rtsp://camera?k=key": "--source=rtsp://camera******",
		"rtsp://me:p/w@camera":         "rtsp://*************",
		"rtsp://camera/k@y":            "rtsp://**********",
		"nats://server:4222":           "nats://server:4222",
		"clips/me@home.mp4":            "clips/me@home.mp4",
	} {
		require.Equal(t, want, masked(arg))
	}
}

func TestAMessageKeepsNoKeyOfTheCommandLine(t *testing.T) {
	args := []string{"run", "--output=srt://chain:9000?passphrase=two words", "rtmp://site/live/key"}
	message := RedactArgs(`"srt://chain:9000?passphrase=two words", then unexpected rtmp://site/live/key`, args)
	require.Regexp(t, `^"srt://chain:9000\*+", then unexpected rtmp://site\*+$`, message)
}
