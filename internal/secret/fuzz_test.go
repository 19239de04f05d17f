package secret

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzRedact(f *testing.F) {
	f.Add("nats://a:1,nats://me:", "@/#://", "@host:4222")
	f.Fuzz(func(t *testing.T, before, password, after string) {
		const mark = "hunter2"
		if !strings.Contains(before+after, mark) {
			require.NotContains(t, Redact(before+"://me:"+mark+password+mark+"@"+after), mark)
		}
	})
}
