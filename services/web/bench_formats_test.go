package web

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/services/settings"
	"signwire/test/bustest"
)

// BenchmarkExportFormats times each export of one hour and of ten, with a cue every 3 s.
func BenchmarkExportFormats(b *testing.B) {
	for _, hours := range []int{1, 10} {
		site := newRecordSite(b, bustest.Start(b), settings.Channel{})
		site.fill(hours * 1200)
		for _, format := range []string{"vtt", "srt", "ttml", "stl", "scc", "jsonl"} {
			b.Run(fmt.Sprintf("%s/%dh", format, hours), func(b *testing.B) {
				from := site.zero.UTC().Format(time.RFC3339)
				for b.Loop() {
					response, body := site.get("captions." + format + "?from=" + from)
					require.Equal(b, http.StatusOK, response.StatusCode, body)
				}
			})
		}
	}
}
