package settings

import (
	"net/netip"
	"strings"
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

func TestOneDeclarationGivesAListOfSecretsEveryForm(t *testing.T) {
	var outputs []string
	declared := []Setting{{
		Key: "outputs", Flag: "--output URL", Secret: true, OnChange: "It applies at once.",
		value: list(&outputs, "a list of addresses", func(text string) (string, error) { return text, nil }),
	}}
	config := withFlags(t, map[string][]string{"--output URL": {"srt://a?id=1,2", "srt://b"}})
	require.NoError(t, config.applyFlags(declared))
	require.Equal(t, []string{"srt://a?id=1,2", "srt://b"}, outputs)

	t.Setenv("TEST_OUTPUT", "srt://d")
	r := &fileReader{config: &config}
	r.mapping(r.parse([]byte("outputs: [srt://c, {env: TEST_OUTPUT}]")), "a channel", r.keysOf(declared))
	require.NoError(t, r.err())
	require.Equal(t, []string{"srt://c", "srt://d"}, outputs)

	rewritten, err := Change{}.With("outputs", []string{"e", "f"}).Rewrite("outputs", func(text string) (string, error) { return strings.ToUpper(text), nil })
	require.NoError(t, err)
	require.NoError(t, rewritten.apply(declared))
	require.Equal(t, []string{"E", "F"}, outputs)
	require.EqualError(t, Change{}.With("outputs", "srt://g").apply(declared), "outputs: it must be a list of addresses")
}
