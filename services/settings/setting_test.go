package settings

import (
	"net/netip"
	"testing"
	"time"

	"signwire/test/testkit"

	"github.com/stretchr/testify/require"
)

func TestFlagsOverrideVariablesAndTheFileEvenWithZero(t *testing.T) {
	path := testkit.WriteFile(t, t.TempDir(), "signwire.yaml", `
replica: one
capacity: 4
drain: 5s
listen: 127.0.0.1:1
trusted_proxies: [10.0.0.0/8]
channels:
  - {name: a, source: a.mp4}
  - {name: b, source: b.mp4, delay: 0, bsl: true}`)
	t.Setenv("SIGNWIRE_CAPACITY", "0")
	t.Setenv("SIGNWIRE_REPLICA", "two")
	t.Setenv("SIGNWIRE_LISTEN", "")
	flags := withFlags(t, map[string][]string{
		"--replica NAME": {"three", "four"}, "--drain DURATION": {"0s"}, "--trusted-proxy CIDR,...": {"192.0.2.1,192.0.2.2", "192.0.2.3"},
		"--delay DURATION": {"3s"}, "--no-bsl": {"true"}, "--region LEFT,TOP,RIGHT,BOTTOM": {"0,0,1,1"}, "--pack PACK": {""},
	})
	config, err := flags.WithFile(path, Options{})
	require.NoError(t, err)
	want := Process{Replica: "four", Listen: "127.0.0.1:1"}
	for _, network := range []string{"192.0.2.1/32", "192.0.2.2/32", "192.0.2.3/32", "10.0.0.0/8"} {
		want.Proxies = append(want.Proxies, netip.MustParsePrefix(network))
	}
	require.Equal(t, want, config.Process)
	require.Equal(t, Channel{Threshold: 0.5, TeletextPage: 802, Delay: 3 * time.Second, NoBSL: true, Region: Region{0, 0, 1, 1}}, config.Main)
	require.Equal(t, "--region", config.MainOnlyFlag())
	a, b := config.Channels[0], config.Channels[1]
	require.Equal(t, Channel{Name: "a", Source: a.Source, Threshold: 0.5, TeletextPage: 802, Delay: 3 * time.Second, NoBSL: true}, a)
	require.Equal(t, Channel{Name: "b", Source: b.Source, Threshold: 0.5, TeletextPage: 802}, b)

	config, err = flags.WithFile(path, trackerOnly)
	require.NoError(t, err)
	require.Equal(t, "127.0.0.1:0", config.Listen, "the file's address is the captioner's")
}

func TestOutputsAreGivenInEveryFormAndOnlyTheCaptionerReadsThem(t *testing.T) {
	given := []string{"srt://a:9000?streamid=1,2", "udp://b:5000"}
	flags := withFlags(t, map[string][]string{"--output URL": given})
	require.Equal(t, given, flags.Main.Outputs)
	require.Empty(t, flags.Defaults.Outputs, "two channels must not send to one address")

	path := testkit.WriteFile(t, t.TempDir(), "signwire.yaml", `channels: [{name: a, source: a.mp4, outputs: ["udp://c:5000", {env: TEST_OUTPUT}]}]`)
	_, err := flags.WithFile(path, trackerOnly)
	require.NoError(t, err)
	t.Setenv("TEST_OUTPUT", "rtmp://d/live/hunter2")
	config, err := flags.WithFile(path, Options{})
	require.NoError(t, err)
	require.Equal(t, []string{"udp://c:5000", "rtmp://d/live/hunter2"}, config.Channels[0].Outputs)

	_, err = ParseChange([]byte(`{"outputs": "udp://e:5000"}`))
	require.ErrorContains(t, err, "outputs: it must be a list of addresses")
}
