package e2e

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/services/bulletin"
)

func TestARunningChannelLearnsAndForgetsASign(t *testing.T) {
	// The default dictionary reads the figure's sign as "school", and the station gives it a word of its own.
	const taught = "lamington"
	clip, video := drawn(t, bulletin.Plain("school")), drawn(t, bulletin.Plain("PERTH school"))
	folder := filepath.Join(t.TempDir(), "signs")
	dictionary := func(arguments ...string) {
		output, err := signwire(t, append([]string{"dictionary", "--dictionary", folder}, arguments...)...).CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
	untaught := func(o object) bool { return finalCue(o) && holds(o.Text, "Perth") && holds(o.Text, "school") }

	run := start(t, signwire(t, "run", video.path, "--dictionary", folder, "--no-bsl", "--no-scene"))
	events := run.events(t, "main")
	events.await(t, "a caption with the default word", untaught)
	require.Empty(t, only(events(), func(o object) bool { return o.Gloss == taught }))

	dictionary("add", taught, clip.path)
	events.await(t, "a caption with the new sign", func(o object) bool { return finalCue(o) && holds(o.Text, taught) })

	since := events.fromNow()
	dictionary("remove", taught)
	since.await(t, "the sign under another name", func(o object) bool { return o.Type == "sign" && o.Gloss != taught })
	since.await(t, "the default word again", untaught)
	run.stop(t)
}
