package command

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/services/settings"
)

func settingsOf(t *testing.T, line string) settings.Config {
	t.Helper()
	given := givenFlags{}
	chosen, err := newParser(&root{}, given).Parse(strings.Fields(line))
	require.NoError(t, err)
	config, err := given.read(chosen)
	require.NoError(t, err)
	return config
}

func TestACommandReadsOnlyTheSettingsThatItTakes(t *testing.T) {
	t.Setenv("SIGNWIRE_STORE", "record")
	t.Setenv("SIGNWIRE_DICTIONARY", "signs")
	run := settingsOf(t, "run --no-bsl --no-scene=false --host a.example,b.example --host=c.example --video-stream 2")
	require.Equal(t, settings.Channel{Threshold: 0.5, Dictionary: "signs", NoBSL: true, VideoStream: 2, TeletextPage: 802}, run.Main)
	require.Equal(t, []string{"a.example", "b.example", "c.example"}, run.Hosts)
	require.Equal(t, "record", run.Store.Folder)
	require.Empty(t, settingsOf(t, "serve tracker").Store.Folder)

	t.Setenv("SIGNWIRE_CAPACITY", "many")
	add := settingsOf(t, "dictionary add go go.mp4 --dictionary mine --region 0,0,1,1")
	require.Equal(t, settings.Channel{Threshold: 0.5, Dictionary: "mine", Region: settings.Region{0, 0, 1, 1}, TeletextPage: 802}, add.Main)
}

func TestABadSettingIsAMistakeOfUsage(t *testing.T) {
	refusal := func(line string) string {
		var errs strings.Builder
		require.Equal(t, exitUsage, Main(t.Context(), strings.Fields(line), io.Discard, &errs), line)
		return errs.String()
	}
	for line, cause := range map[string]string{
		"serve tracker --replica=a/b": "--replica: a replica's name", "serve tracker --capacity=-1": "--capacity: a capacity must",
		"run --nats-replicas=0": "from 1 to 5", "run --drain=1h": "a drain must", "run --trusted-proxy=proxy.example": "a trusted proxy is",
		"run --approval": "approval needs a delay", "run --delay=": "--delay: it must be a time", "run --delay": "--delay: expected",
		"serve tracker --store=a": "unknown flag --store", "caption a.mp4 --delay=8s": "unknown flag --delay",
	} {
		require.Contains(t, refusal(line), cause)
	}
	t.Setenv("SIGNWIRE_VIEWER_TOKEN", "hunter2")
	require.Contains(t, refusal("run"), "SIGNWIRE_VIEWER_TOKEN: a token must be")
	require.NotContains(t, refusal("run"), "hunter2")
}
