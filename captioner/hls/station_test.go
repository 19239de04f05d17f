package hls

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/test/testkit"
)

// packaged has ffmpeg write three segments of 1 s, whose timestamps start at 1000 s, and serves their folder.
func packaged(t *testing.T, options string) (dir, address string, requests *atomic.Int64) {
	t.Helper()
	dir = filepath.Dir(testkit.FFmpeg(t, "video.m3u8", strings.Fields("-f lavfi -i testsrc=s=64x48:r=25:d=3 -f lavfi -i sine=d=3 -pix_fmt yuv420p "+
		"-c:v libx264 -preset ultrafast -g 25 -c:a aac -output_ts_offset 1000 -muxdelay 0 -hls_time 1 -master_pl_name master.m3u8 "+options)...))
	requests = &atomic.Int64{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		http.FileServer(http.Dir(dir)).ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return dir, server.URL + "/", requests
}

func TestAStationsTimestampsAreReadFromItsSegments(t *testing.T) {
	t.Parallel()
	for name, options := range map[string]string{
		"MPEG-TS":         "-hls_flags program_date_time",
		"ranges of bytes": "-hls_flags program_date_time+single_file",
		"fragmented MP4":  "-hls_flags program_date_time -hls_segment_type fmp4 -hls_segment_options movflags=+frag_discont",
	} {
		t.Run(name, func(t *testing.T) {
			_, address, requests := packaged(t, options)
			var station Station
			followed, err := station.Follow(t.Context(), address+"master.m3u8", time.Now())
			require.NoError(t, err)
			require.Equal(t, []int64{1000 * pictureClock, 1001 * pictureClock, 1002 * pictureClock}, followed.Timestamps)
			require.True(t, followed.Ended)

			before := requests.Load()
			station.refreshed = time.Time{}
			again, err := station.Follow(t.Context(), address+"master.m3u8", time.Now())
			require.NoError(t, err)
			require.Equal(t, followed, again)
			require.Equal(t, before+2, requests.Load(), "only the playlists are read again")
		})
	}
}

func TestFollowingAStation(t *testing.T) {
	t.Parallel()
	dir, address, _ := packaged(t, "")
	follow := func(text string) (Followed, error) {
		testkit.WriteFile(t, dir, "own.m3u8", text)
		return new(Station).Follow(t.Context(), address+"own.m3u8?key=secret", origin)
	}
	const head, dated = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n", "#EXT-X-PROGRAM-DATE-TIME:2026-03-01T22:59:50+11:00\n"

	text := head + "#EXT-X-MEDIA-SEQUENCE:40\n#EXT-X-DISCONTINUITY-SEQUENCE:7\n" +
		"#EXT-X-DISCONTINUITY\n#EXT-X-PROGRAM-DATE-TIME:2026-03-01T11:00:00Z\n#EXTINF:1,\nvideo0.ts\n" +
		dated + "#EXTINF:1,\nvideo2.ts\n#EXTINF:1,\nlost.ts\n#EXT-X-DISCONTINUITY\n#EXTINF:1,\nvideo0.ts\n#EXT-X-DISCONTINUITY\n#EXTINF:1,\nlost.ts"
	for _, saved := range []string{text, "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")} {
		followed, err := follow(saved)
		require.NoError(t, err)
		require.Equal(t, []int64{1002 * pictureClock, 1003 * pictureClock, 1000 * pictureClock}, followed.Timestamps)
		require.Equal(t, "#EXTM3U\n#EXT-X-VERSION:6\n#EXT-X-TARGETDURATION:1\n#EXT-X-MEDIA-SEQUENCE:41\n#EXT-X-DISCONTINUITY-SEQUENCE:8\n"+
			"#EXT-X-PROGRAM-DATE-TIME:2026-03-01T11:59:50.000Z\n#EXTINF:1.000,\n\n#EXT-X-PROGRAM-DATE-TIME:2026-03-01T11:59:51.000Z\n#EXTINF:1.000,\n\n"+
			"#EXT-X-DISCONTINUITY\n#EXT-X-PROGRAM-DATE-TIME:2026-03-01T11:59:52.000Z\n#EXTINF:1.000,\n\n", string(followed.Bytes()))
	}

	for text, cause := range map[string]string{
		"<html>":                         "not an HLS playlist",
		head + "#EXTINF:1,\nvideo0.ts\n": "no EXT-X-PROGRAM-DATE-TIME",
		head + "#EXT-X-PROGRAM-DATE-TIME:2026-03-01T11:00:00Z\n#EXTINF:1,\nvideo0.ts\n": "packager's clock",
		head + dated + "#EXTINF:1,\nlost.ts?key=secret\n":                               "404 Not Found",
		head + dated + "#EXTINF:1,\nmaster.m3u8\n":                                      "not MPEG-TS",
		head + dated + "#EXT-X-KEY:METHOD=AES-128,URI=\"k\"\n#EXTINF:1,\nvideo0.ts\n":   "encrypted",
		"#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1\nown.m3u8\n":                            "not an HLS playlist",
	} {
		_, err := follow(text)
		require.ErrorContains(t, err, cause)
		require.NotRegexp(t, "secret|127", err.Error())
	}
}
