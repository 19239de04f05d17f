package settings

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzRegion(f *testing.F) {
	f.Add([]byte("0.6, 0,1,1e0"))
	f.Fuzz(func(t *testing.T, text []byte) {
		channel := NewChannel()
		if region(&channel.Region).set(string(text)) == nil {
			require.NotNil(t, channel.Region.Box())
			requireSound(t, channel)
		}
	})
}

func FuzzParseProxies(f *testing.F) {
	f.Add("10.1.2.3/8,::ffff:192.0.2.1,fe80::1%eth0,2001:db8::/32")
	f.Fuzz(func(t *testing.T, list string) {
		for text := range strings.SplitSeq(list, ",") {
			if proxy, err := parseProxy(text); err == nil {
				require.True(t, proxy.Contains(proxy.Addr().Unmap()))
			}
		}
	})
}

func FuzzReadSecret(f *testing.F) {
	f.Add([]byte("\ufeffsecret\r\n"))
	f.Add([]byte("\xff\xfes\x00\n\x00"))
	path := filepath.Join(f.TempDir(), "secret")
	f.Fuzz(func(t *testing.T, data []byte) {
		require.NoError(t, os.WriteFile(path, data, 0o600))
		if value, err := ReadSecret(path); err == nil {
			require.Regexp(t, `^[^\r\n]+$`, value)
		}
	})
}
