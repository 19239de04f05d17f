package command

import (
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/require"

	"signwire/internal/secret"
	"signwire/services/live"
	"signwire/services/pipeline"
	"signwire/services/settings"
)

func TestTheManualListsEveryFlagOfRunAndServe(t *testing.T) {
	application := kong.Must(&root{}, kong.Vars{"stages": pipeline.Tracker, "version": ""}).Model
	want := []string{" " + operatorTokenVariable, " " + viewerTokenVariable, " " + secret.KeyVariable}
	for _, command := range application.Children {
		if command.Name != "run" && command.Name != "serve" {
			continue
		}
		for _, flag := range slices.Concat(application.Flags, command.Flags) {
			if row := flag.Name + " " + strings.Join(flag.Envs, ""); flag.Name != "help" && flag.Name != "version" && !slices.Contains(want, row) {
				want = append(want, row)
			}
		}
	}
	page, err := os.ReadFile("../../docs/running.md")
	require.NoError(t, err)
	var documented []string
	for _, row := range regexp.MustCompile("(?m)^\\| (?:`--([a-z-]+)[^`]*` )?\\| (?:`(\\w+)` )?\\|").FindAllStringSubmatch(string(page), -1) {
		documented = append(documented, row[1]+" "+row[2])
	}
	require.ElementsMatch(t, want, documented)
}

func TestFleetFlagsOverrideTheFileEvenWithZero(t *testing.T) {
	path := filepath.Join(t.TempDir(), "signwire.yaml")
	require.NoError(t, os.WriteFile(path, []byte("replica: one\ncapacity: 4\nnats_replicas: 3\ndrain: 5s\ntrusted_proxies: [10.0.0.0/8]\n"), 0o600))
	read := func(arguments ...string) (live.Config, error) {
		var commands root
		_, err := kong.Must(&commands, kong.Vars{"stages": pipeline.Tracker, "version": ""}).Parse(append([]string{"serve", "tracker"}, arguments...))
		require.NoError(t, err)
		return commands.Serve.config(&console{}, commands.Serve.Stage)
	}
	requireRead := func(want []any, arguments ...string) {
		c, err := read(arguments...)
		require.NoError(t, err)
		require.Equal(t, want, []any{c.Replica, c.Capacity, c.Replicas, c.Drain, c.Proxies})
	}
	network, address := netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("192.0.2.1/32")
	requireRead([]any{"", 0, 0, settings.DefaultDrain, []netip.Prefix(nil)})
	requireRead([]any{"one", 4, 3, 5 * time.Second, []netip.Prefix{network}}, "--config", path)
	for flag, cause := range map[string]string{
		"--replica=a b": "a replica's name", "--capacity=-1": "a capacity must", "--nats-replicas=0": "from 1 to 5", "--drain=1h": "a drain must",
		"--trusted-proxy=proxy.example": "a trusted proxy is", "--nats-creds=missing.creds": "missing.creds",
	} {
		_, err := read(flag)
		require.ErrorContains(t, err, cause)
	}
	t.Setenv("SIGNWIRE_CAPACITY", "0")
	requireRead([]any{"two", 0, 1, time.Duration(0), []netip.Prefix{address, network}},
		"--config", path, "--replica=two", "--nats-replicas=1", "--drain=0s", "--trusted-proxy=192.0.2.1")
}
