package web

import (
	"encoding/json"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/services/settings"
	"signwire/test/bustest"
)

func TestTheTranscriptHasAllThatAiredBeforeItWasAskedFor(t *testing.T) {
	t.Parallel()
	site := newRecordSite(t, bustest.Start(t), settings.Channel{})
	texts := func(query string) (found []string) {
		var answer struct{ Cues []transcriptCue }
		require.NoError(t, json.Unmarshal([]byte(site.body("transcript"+query)), &answer))
		for _, cue := range answer.Cues {
			found = append(found, cue.Text)
		}
		return found
	}
	require.JSONEq(t, `{"cues":[]}`, site.body("transcript"))
	site.store("a", "Floods in\nPerth", time.Second, true)
	site.store("b", "Never final", 3*time.Second, false)
	site.store("c", "Stopped before it was seen", 5*time.Second, true)
	site.store("c", "", 5*time.Second, true)
	require.Equal(t, []string{"Floods in\nPerth"}, texts(""))
	require.Contains(t, site.body("transcript"), `{"text":"in","doubtful":false}],[{"text":"Perth","doubtful":false}]]`)

	between := time.Now().UTC().Format(time.RFC3339Nano)
	site.store("a", "Floods in\nPerth", time.Second, true)
	site.store("d", "Rain", 7*time.Second, true)
	require.Equal(t, []string{"Floods in\nPerth", "Rain"}, texts(""))
	require.Equal(t, []string{"Rain"}, texts("?from="+between))
}

func TestTheTranscriptAndTheCleanVersionKeepPrivateCuesBack(t *testing.T) {
	t.Parallel()
	const token = "viewer-0123456789abcdef"
	opened := time.Now().Add(-10 * time.Millisecond)
	protection := settings.Protection{Token: settings.Digest("news", token)}.Ended(opened)
	site := newRecordSite(t, bustest.Start(t), settings.Channel{Name: "news", Protection: protection})
	site.zero = opened.Add(-time.Second)
	site.store("a", "Private", 0, true)
	site.store("b", "Public", 1100*time.Millisecond, true)
	for _, path := range []string{"transcript?", "captions.stl?clean=true&from=2000-01-01T00:00:00Z&to=9999-01-01T00:00:00Z"} {
		body := site.body(path)
		require.Contains(t, body, "Public")
		require.NotContains(t, body, "Private")
		require.Contains(t, site.body(path+"&token="+token), "Private")
	}
}

func TestAnExportRefusesATimecodeThatItCannotKeep(t *testing.T) {
	t.Parallel()
	site := newRecordSite(t, bustest.Start(t), settings.Channel{})
	for path, cause := range map[string]string{
		"captions.stl?timecode=10:00:00:29":             "frames under 25",
		"captions.jsonl?timecode=10:00:00:00":           "for subtitle files",
		"captions.scc?timecode=10:00:00:29&times=media": "cannot go with times=media",
		"captions.vtt?clean=maybe":                      "clean must be true or false",
	} {
		head, body := site.get(path)
		require.Equal(t, http.StatusBadRequest, head.StatusCode, path)
		require.Contains(t, body, cause)
	}
}
