package web

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/asticode/go-astisub"
	"github.com/stretchr/testify/require"

	"signwire/services/captioner/record"
	"signwire/services/settings"
	"signwire/test/bustest"
)

var playlistEntry = regexp.MustCompile(`#EXT-X-PROGRAM-DATE-TIME:(.+)\n#EXTINF:2.000,\n(.+)\n`)

// follow reloads a playlist as a player does, until a segment holds a text. It notes each segment as it first was.
func (s *recordSite) follow(playlist, text string, seen map[string]string) {
	s.tb.Helper()
	ticker, deadline := time.NewTicker(200*time.Millisecond), time.Now().Add(time.Minute)
	defer ticker.Stop()
	for found := false; !found; require.True(s.tb, (<-ticker.C).Before(deadline), "no segment came with %s", text) {
		for _, entry := range playlistEntry.FindAllStringSubmatch(s.body(playlist), -1) {
			if _, known := seen[entry[2]]; !known {
				seen[entry[2]] = s.body(entry[2])
			}
			found = found || strings.Contains(seen[entry[2]], text)
		}
	}
}

func TestSegmentsNeverChangeAndAnIndependentClientPlaysThem(t *testing.T) {
	t.Parallel()
	const token = "a+viewer/token=0123"
	nats, settings := bustest.Start(t), settings.Channel{ViewerToken: token}
	site, seen := newRecordSite(t, nats, settings), map[string]string{}
	playlist := "captions.m3u8?token=" + token
	site.follow(playlist, "WEBVTT", seen)

	// Both were signed during segments that have been listed already.
	before := time.Now()
	site.store("a", "Per", time.Since(site.zero)-9*time.Second, false)
	site.store("a", "Perth <&> -->\nfloods", time.Since(site.zero)-9*time.Second, true)
	site.store("b", "Second", time.Since(site.zero)-8*time.Second, true)
	after := time.Now()
	site.follow(playlist, "Second", seen)

	replica := newRecordSite(t, nats, settings)
	for address, first := range seen {
		response, body := site.get(address)
		require.Equal(t, first, body)
		require.Equal(t, first, replica.body(address))
		require.Equal(t, "private, max-age=120", response.Header.Get("Cache-Control"))
	}

	// ffmpeg reads subtitles to their end before it gives any, so it is handed a playlist that has one.
	response, listed := site.get(playlist)
	require.Equal(t, "application/vnd.apple.mpegurl", response.Header.Get("Content-Type"))
	ended := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, ".m3u8") {
			_, _ = fmt.Fprintln(w, listed+"#EXT-X-ENDLIST")
		} else {
			site.handler.ServeHTTP(w, r)
		}
	}))
	defer ended.Close()
	played := throughFFmpeg(t, "-i", ended.URL+"/channels/news/captions.m3u8")
	require.Len(t, played, 2)
	require.Regexp(t, `s \[automatic captions]\nPerth <&> -->\nfloods$`, played[0])
	require.Regexp(t, `\sSecond$`, played[1])

	cues := 0
	for _, entry := range playlistEntry.FindAllStringSubmatch(listed, -1) {
		start, err := time.Parse(time.RFC3339, entry[1])
		require.NoError(t, err)
		file, err := astisub.ReadFromWebVTT(strings.NewReader(site.body(entry[2])))
		require.NoError(t, err)
		require.True(t, start.Equal(time.Unix(0, 0).Add(file.Metadata.WebVTTTimestampMap.Local)))
		for _, cue := range file.Items {
			cues++
			shown := time.Unix(0, 0).Add(cue.StartAt)
			require.WithinRange(t, shown, before.Add(-time.Millisecond), after.Add(time.Second))
			require.WithinRange(t, shown, start.Add(-time.Second), start.Add(2*time.Second))
		}
	}
	require.GreaterOrEqual(t, cues, 2)
}

func TestPlaylistRunsAsFarBehindAsThePicture(t *testing.T) {
	t.Parallel()
	site := newRecordSite(t, bustest.Start(t), settings.Channel{Delay: 9500 * time.Millisecond})
	signed := time.Now().Truncate(time.Millisecond).Add(-8 * time.Second)
	site.store("a", "Perth", signed.Sub(site.zero), true)
	late := time.Since(signed) > 10*time.Second
	seen := map[string]string{}
	site.follow("captions.m3u8", "Perth", seen)
	for address, body := range seen {
		require.Regexp(t, `^captions/\d+\.vtt\?behind=10$`, address)
		file, err := astisub.ReadFromWebVTT(strings.NewReader(body))
		require.NoError(t, err)
		for _, cue := range file.Items {
			require.True(t, late || signed.Equal(time.Unix(0, 0).Add(cue.StartAt)), "the cue lies over its signing")
		}
	}
}

func TestTimestampMapFollowsTheClockOfTheStationsVideo(t *testing.T) {
	t.Parallel()
	site, zero := newRecordSite(t, bustest.Start(t), settings.Channel{}), time.Now().Add(-time.Hour).Truncate(time.Millisecond)
	entry := playlistEntry.FindStringSubmatch(site.body("captions.m3u8?zero=" + zero.Format(time.RFC3339Nano)))
	start, err := time.Parse(time.RFC3339, entry[1])
	require.NoError(t, err)
	require.Contains(t, site.body(entry[2]), fmt.Sprintf("MPEGTS:%d\n", start.Sub(zero).Milliseconds()*90))
}

func TestOnlySegmentsThatAreOrWereLatelyListedAreServed(t *testing.T) {
	t.Parallel()
	const token = "0123456789abcdef"
	site := newRecordSite(t, bustest.Start(t), settings.Channel{ViewerToken: token})
	oldest, err := strconv.Atoi(regexp.MustCompile(`SEQUENCE:(\d+)`).FindStringSubmatch(site.body("captions.m3u8?token=" + token))[1])
	require.NoError(t, err)
	for path, want := range map[string]int{
		fmt.Sprintf("captions/%d.vtt?", oldest-1):                               http.StatusOK,
		fmt.Sprintf("captions/%d.vtt?", oldest-100):                             http.StatusNotFound,
		fmt.Sprintf("captions/%d.vtt?", oldest+100):                             http.StatusNotFound,
		fmt.Sprintf("captions/%d?", oldest):                                     http.StatusNotFound,
		"captions/99999999999999999999.vtt?":                                    http.StatusNotFound,
		fmt.Sprintf("captions/%d_2000_7.vtt?", oldest*2000):                     http.StatusOK,
		fmt.Sprintf("captions/%d_90000_7.vtt?", oldest*2000):                    http.StatusNotFound,
		fmt.Sprintf("captions.m3u8?behind=%.0f&", record.MaxBehind.Seconds()):   http.StatusOK,
		fmt.Sprintf("captions.m3u8?behind=%.0f&", record.MaxBehind.Seconds()+1): http.StatusBadRequest,
		"captions.m3u8?behind=-1&":                                              http.StatusBadRequest,
		"captions.m3u8?zero=noon&":                                              http.StatusBadRequest,
		"captions.srt?":                                                         http.StatusOK,
	} {
		response, _ := site.get(path + "token=" + token)
		require.Equal(t, want, response.StatusCode, path)
		response, _ = site.get(path)
		require.Equal(t, http.StatusUnauthorized, response.StatusCode, path)
	}
}
