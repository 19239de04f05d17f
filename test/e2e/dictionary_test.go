package e2e

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/services/bulletin"
	"signwire/test/fleettest"
)

func TestARunningChannelLearnsAndForgetsASign(t *testing.T) {
	// The default dictionary reads the figure's sign as "school", and the station gives it a word of its own.
	const taught = "lamington"
	clip, video := drawn(t, bulletin.Plain("school")), drawn(t, bulletin.Plain("PERTH school"))
	folder := filepath.Join(t.TempDir(), "signs")
	dictionary := func(arguments ...string) {
		output, err := fleettest.Signwire(t, append([]string{"dictionary", "--dictionary", folder}, arguments...)...).CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
	untaught := func(o fleettest.Object) bool {
		return o.FinalCue() && fleettest.Holds(o.Text, "Perth") && fleettest.Holds(o.Text, "school")
	}

	run := start(t, "run", video.Path, "--dictionary", folder, "--no-bsl", "--no-scene")
	events := run.Events(t, "main")
	events.Await(t, "a caption with the default word", untaught)
	require.Empty(t, events.Only(func(o fleettest.Object) bool { return o.Gloss == taught }))

	dictionary("add", taught, clip.Path)
	events.Await(t, "a caption with the new sign", func(o fleettest.Object) bool { return o.FinalCue() && fleettest.Holds(o.Text, taught) })

	since := events.FromNow()
	dictionary("remove", taught)
	since.Await(t, "the sign under another name", func(o fleettest.Object) bool { return o.Type == "sign" && o.Gloss != taught })
	since.Await(t, "the default word again", untaught)
	run.Stop(t)
}
