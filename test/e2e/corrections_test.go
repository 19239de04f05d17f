package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/services/bulletin"
	"signwire/test/fleettest"
)

func TestACorrectedPassageIsRightTheNextTimeUntilItIsUndone(t *testing.T) {
	const corrected = "lamington"
	video, folder := drawn(t, bulletin.Plain("PERTH school")), t.TempDir()
	dictionary := func(arguments ...string) string {
		output, err := fleettest.Signwire(t, append([]string{"dictionary", "--dictionary", folder}, arguments...)...).CombinedOutput()
		require.NoError(t, err, "%s", output)
		return string(output)
	}
	run := start(t, "run", video.Path, "--dictionary", folder, "--corrections", t.TempDir(), "--no-bsl", "--no-scene")
	events := run.Events(t, "main")
	wrong := events.Await(t, "the default word", func(o fleettest.Object) bool {
		return o.FinalCue() && fleettest.Holds(o.Text, "Perth") && fleettest.Holds(o.Text, "school")
	})
	edit := fmt.Sprintf(`{"type": "edit", "id": %q, "text": "Perth %s."}`, strings.Split(wrong.ID, ".")[0], corrected)
	run.Ask(t, operatorToken, "POST api/channels/main/control "+edit, http.StatusNoContent)
	events.Await(t, "the corrected word, read from the signer", func(o fleettest.Object) bool { return o.Type == "sign" && o.Gloss == corrected })

	listed := dictionary("list")
	require.Regexp(t, `^lamington +auslan +"main" from [.\d]+ to [.\d]+ s +correction-`, listed)
	require.Contains(t, dictionary("undo", regexp.MustCompile(`correction-\S+`).FindString(listed)), `removed "lamington"`)
	require.Contains(t, dictionary("list"), "No sign has been taught")
}
