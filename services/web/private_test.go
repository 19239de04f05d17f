package web

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/captioner/subtitle"
	"signwire/services/settings"
	"signwire/test/bustest"
)

func TestWhatWasRecordedUnderATokenStillNeedsIt(t *testing.T) {
	t.Parallel()
	const token = "viewer-0123456789abcdef"
	opened := time.Now().Add(-10 * time.Millisecond)
	digest := settings.Digest("news", token)
	site := newRecordSite(t, bustest.Start(t), settings.Channel{Name: "news", Protection: settings.Protection{Token: digest}.Ended(opened)})
	site.zero = opened.Add(-time.Second)
	site.store("a", "Private", 0, true)
	// A cue that comes late is shown from when it was stored, for over a second.
	segment := fmt.Sprintf("captions/%d.vtt", subtitle.SegmentAt(time.Now()))
	site.store("b", "Public", 1100*time.Millisecond, true)
	asked := &guarded{handler: site.handler}

	for _, format := range []string{"vtt", "srt", "ttml", "jsonl"} {
		export := "captions." + format + "?from=2000-01-01T00:00:00Z&to=9999-01-01T00:00:00Z"
		for _, query := range []string{"", "&token=" + digest} {
			require.NotContains(t, site.body(export+query), "Private")
		}
		head, body := site.get(export + "&token=" + token)
		require.Regexp(t, "(?s)Private.*Public", body)
		require.Contains(t, head.Header.Get("Cache-Control"), "private")
		require.Contains(t, asked.ask("GET /channels/news/"+export, asOperator).Body.String(), "Private")
	}
	require.Contains(t, site.body("captions.srt?from=2000-01-01T00:00:00Z&to=9999-01-01T00:00:00Z"), "Public")

	require.Eventually(t, func() bool {
		head, _ := site.get(segment)
		return head.StatusCode == http.StatusOK
	}, time.Minute, 50*time.Millisecond)
	require.Contains(t, site.body(segment+"?token="+token), "Private")
	require.NotContains(t, site.body(segment), "Private")
}
