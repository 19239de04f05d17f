package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/test/feedtest"
	"signwire/test/fleettest"
	"signwire/test/testkit"
	"signwire/test/wheptest"
)

// startLight runs a config file without the models that take longest to load.
func startLight(t *testing.T, config string) *fleettest.Service {
	t.Helper()
	return fleettest.Start(t, without(t, fleettest.Signwire(t, "run", "--config", config, "--no-scene"), languageModel))
}

// airTyped types a caption on a channel, and waits until it is in the record.
func airTyped(t *testing.T, run *fleettest.Service, channel, text string) {
	t.Helper()
	run.Ask(t, operatorToken, "POST api/channels/"+channel+`/control {"type": "type", "text": "`+text+`"}`, http.StatusNoContent)
	run.Await(t, "channels/"+channel+"/captions.jsonl", text)
}

func TestAMachineReloadsItsConfigAndIsRestoredFromABackup(t *testing.T) {
	t.Parallel()
	dir, rtsp := t.TempDir(), feedtest.Start(t)
	rtsp.Publish(t, "news", tinyFeed...)
	channel := func(name, more string) string {
		return "  - {name: " + name + ", source: " + rtsp.URL("news") + more + "}\n"
	}
	file := testkit.WriteFile(t, dir, "signwire.yaml", "store: store\nchannels:\n"+channel("news", "")+channel("old", ""))
	run := startLight(t, file)
	reload := func(text, logged string) {
		t.Helper()
		testkit.WriteFile(t, dir, "signwire.yaml", text)
		require.NoError(t, syscall.Kill(run.Pid(), syscall.SIGHUP))
		testkit.Eventually(t, logged, func() bool { return strings.Contains(run.Output(), logged) })
	}
	run.AwaitMore(t, "news", "video")
	viewer := wheptest.New(t, "udp").Watch(t, run.URL+"channels/news/whep")

	reload("store: store\nchannels:\n"+channel("news", ", delay: 1h"), "signwire.yaml:3: delay")
	run.Ask(t, operatorToken, "GET api/channels/old", http.StatusOK)
	reload("store: store\ncapacity: 9\nchannels:\n"+channel("news", ", title: Tonight")+channel("added", ""), "the config file was reloaded")
	require.Contains(t, run.Output(), "keys=capacity")
	run.Ask(t, operatorToken, "GET api/channels/old", http.StatusNotFound)
	run.Await(t, "channels", "Tonight")
	run.AwaitMore(t, "added", "video")
	seen := len(viewer.Frames())
	testkit.Eventually(t, "the viewer's picture to go on", func() bool { return len(viewer.Frames()) > seen+3 })

	run.Ask(t, operatorToken, `PUT api/channels/sport {"source": "`+rtsp.URL("news")+`", "script": "Goals in Perth."}`, http.StatusCreated)
	airTyped(t, run, "news", "Before the backup.")
	said, err := fleettest.Signwire(t, "backup", "--config", file, filepath.Join(dir, "copy")).CombinedOutput()
	require.NoError(t, err, "%s", said)
	require.Regexp(t, `signwire_build_info{commit="\w+",version=".+"} 1`, run.Ask(t, "", "GET metrics", http.StatusOK))
	run.Stop(t)

	require.NoError(t, os.RemoveAll(filepath.Join(dir, "store")))
	require.NoError(t, os.Rename(filepath.Join(dir, "copy"), filepath.Join(dir, "store")))
	run = startLight(t, file)
	require.Contains(t, run.Ask(t, "", "GET channels/news/captions.srt", http.StatusOK), "Before the backup.")
	require.Equal(t, "Goals in Perth.", run.Ask(t, operatorToken, "GET api/channels/sport/script", http.StatusOK))
	run.AwaitMore(t, "sport", "video")
	run.Stop(t)
	require.NotContains(t, run.Output(), "damaged")
}
