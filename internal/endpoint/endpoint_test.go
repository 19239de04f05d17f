package endpoint

import (
	"fmt"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestSRTOptionsAreReadAsFFmpegWritesThem(t *testing.T) {
	address, err := ParseSRT("srt://[::1]:9000?streamid=#!::r=news,m=request&passphrase=100%+a%26b%2Bc?@&latency=200000&pbkeylen=32&timeout=5")
	require.NoError(t, err)
	require.Equal(t, "srt://[::1]:9000", address.String())
	require.False(t, address.Listener)
	require.Equal(t, "#!::r=news,m=request", address.config.StreamId)
	require.Equal(t, "100% a&b+c?@", address.config.Passphrase)
	require.Equal(t, 200*time.Millisecond, address.config.ReceiverLatency)
	require.Equal(t, 32, address.config.PBKeylen)
}

func TestUDPOptionsAreRead(t *testing.T) {
	address, err := ParseUDP("udp://@239.1.2.3:5000?localaddr=127.0.0.1&sources=10.0.0.1,10.0.0.2&ttl=2&fifo_size=100")
	require.NoError(t, err)
	require.True(t, address.Multicast())
	require.Equal(t, UDP{
		Host: "239.1.2.3:5000", Local: netip.MustParseAddr("127.0.0.1"), PacketSize: DatagramSize, TTL: 2,
		Sources: []netip.Addr{netip.MustParseAddr("10.0.0.1"), netip.MustParseAddr("10.0.0.2")},
	}, address)
}

func TestAnRTMPPathIsSplitIntoApplicationAndKey(t *testing.T) {
	for text, want := range map[string][3]string{
		"rtmp://a.example/live2/key":               {"a.example:1935", "/live2", "key"},
		"rtmps://a.example/rtmp/key?s=1&t=%20":     {"a.example:443", "/rtmp", "key?s=1&t=%20"},
		"rtmp://me:pw@[::1]:1936/app/one/two/k%40": {"[::1]:1936", "/app/one", "two/k@"},
		"rtmp://a.example/news?user=me":            {"a.example:1935", "/news?user=me", ""},
	} {
		address, err := ParseRTMP(text)
		require.NoError(t, err)
		require.Equal(t, want, [3]string{address.url.Host, address.url.RequestURI(), address.url.Fragment})
	}
}

func TestAnOptionIsCutOutAndTheRestIsLeft(t *testing.T) {
	for text, want := range map[string][2]string{
		"rtmp://a/b/c?burn=1":               {"rtmp://a/b/c", "1"},
		"srt://a:1?streamid=#x&burn=1&y=%z": {"srt://a:1?streamid=#x&y=%z", "1"},
		"udp://a:1":                         {"udp://a:1", ""},
	} {
		rest, value := Cut(text, "burn")
		require.Equal(t, want, [2]string{rest, value})
	}
}

// parse returns all that each kind of address would print of a text.
func parse(text string) (printed []string) {
	say := func(address fmt.Stringer, err error) {
		if err != nil {
			printed = append(printed, err.Error())
		} else {
			printed = append(printed, address.String())
		}
	}
	say(ParseSRT(text))
	say(ParseUDP(text))
	say(ParseRTMP(text))
	return printed
}

func TestABadAddressIsExplainedAndNeverQuoted(t *testing.T) {
	for text, reason := range map[string]string{
		"srt://host?passphrase=hunter2hunter2":      "write srt://HOST:PORT",
		"srt://host:1/hunter2":                      "write srt://HOST:PORT",
		"srt://me:hunter2@host:1":                   "write srt://HOST:PORT",
		"srt://:9000":                               "add mode=listener",
		"srt://host:1?passphrase=hunter2":           "passphrase must have 10 to 80 characters",
		"srt://host:1?passphrase=0123456789&hunter": "option 2 of the address is not known",
		"srt://host:1?mode=rendezvous":              "mode must be caller or listener",
		"srt://host:1?latency=hunter":               "latency must be a number",
		"srt://host:1?mss=100":                      "mss must be",
		"udp://host:65536":                          "write udp://HOST:PORT",
		"udp://host:1?localaddr=hunter":             "localaddr must be an IP address",
		"rtmp://host":                               "write rtmp://",
		"rtmp://me:12/hunter@host/live/key":         "/ as %2F",
		"rtmp://me:12#hunter@host/live/key":         "# as %23",
	} {
		printed := fmt.Sprint(parse(text))
		require.Contains(t, printed, reason)
		require.NotContains(t, printed, "hunter")
	}
}

func FuzzAddress(f *testing.F) {
	f.Add("srt://host:1?mode=listener&passphrase=")
	f.Add("rtmp://me:pw@host/live/")
	f.Fuzz(func(t *testing.T, text string) {
		for _, printed := range parse(text + "?passphrase=hunter2hunter2") {
			require.NotContains(t, printed, "hunter2hunter2")
		}
	})
}
