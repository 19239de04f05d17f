package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/asticode/go-astisub"
	"github.com/stretchr/testify/require"

	"signwire/test/testkit"
)

// Two frames at 25 a second.
const twoFrames = 80 * time.Millisecond

// withoutMedia passes HTTP to a server under the prefix /tv, as a firewall would that blocks WebRTC's port.
func withoutMedia(t *testing.T, address string) string {
	t.Helper()
	server, err := url.Parse(address)
	require.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(server)
	proxy.ModifyResponse = func(response *http.Response) error {
		if response.StatusCode != http.StatusCreated {
			return nil
		}
		defer response.Body.Close()
		answer, err := io.ReadAll(response.Body)
		response.Body = io.NopCloser(strings.NewReader(regexp.MustCompile(`(?m)^a=candidate:.*\n`).ReplaceAllString(string(answer), "")))
		response.Header.Del("Content-Length")
		return err
	}
	front := httptest.NewServer(http.StripPrefix("/tv", proxy))
	t.Cleanup(front.Close)
	return front.URL + "/tv/"
}

// stationSite has a page with hls.js, and live HLS of its own from a moment on, with a discontinuity every 4 s.
func stationSite(t *testing.T, since time.Time, subtitles string) http.Handler {
	t.Helper()
	video := testkit.FFmpeg(t, "part.m3u8", strings.Fields(
		"-f lavfi -i testsrc2=s=160x90:r=25:d=4 -pix_fmt yuv420p -c:v libx264 -preset ultrafast -g 50 -output_ts_offset 1000 -hls_time 2")...)
	site := http.NewServeMux()
	site.Handle("/", http.FileServer(http.Dir(filepath.Dir(video))))
	for name, file := range map[string]string{"/hls.js": filepath.Join(testkit.Root(), ".tools", "hls.js", "hls.min.js"), "/play.js": "testdata/play_hls.js"} {
		require.FileExists(t, file, "make test gets hls.js")
		site.HandleFunc(name, func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, file) })
	}
	site.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `<!doctype html><script src="hls.js"></script><script src="play.js"></script>`)
	})
	site.HandleFunc("/master.m3u8", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, "#EXTM3U\n#EXT-X-MEDIA:TYPE=SUBTITLES,GROUP-ID=\"a\",NAME=\"a\",DEFAULT=YES,URI=%q\n"+
			"#EXT-X-STREAM-INF:BANDWIDTH=300000,SUBTITLES=\"a\"\nvideo.m3u8\n", subtitles)
	})
	site.HandleFunc("/video.m3u8", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "#EXTM3U\n#EXT-X-VERSION:3\n#EXT-X-TARGETDURATION:2\n#EXT-X-MEDIA-SEQUENCE:700\n#EXT-X-DISCONTINUITY-SEQUENCE:3\n")
		for i := range int(time.Since(since).Seconds() / 2) {
			if i > 0 && i%2 == 0 {
				_, _ = io.WriteString(w, "#EXT-X-DISCONTINUITY\n")
			}
			_, _ = fmt.Fprintf(w, "#EXT-X-PROGRAM-DATE-TIME:%s\n#EXTINF:2,\npart%d.ts?%d\n", since.Add(2*time.Duration(i)*time.Second).Format(time.RFC3339Nano), i%2, i)
		}
	})
	return site
}

// airedCue is a cue of the transcript, or one that hls.js has shown.
type airedCue struct {
	Text             string
	Start, Timestamp float64
	Aired, Date      time.Time
	Discontinuities  int
}

func TestHLSReachesOtherPeoplesPlayers(t *testing.T) {
	t.Parallel()
	station := httptest.NewUnstartedServer(nil)
	origin := "http://" + station.Listener.Addr().String()
	s := openStudioTo(t, origin, "delay: 2s", fmt.Sprintf("viewer_token: %q, video_playlist: %q", subscriberToken, origin+"/master.m3u8"))
	token := "?token=" + url.QueryEscape(subscriberToken)
	master := "channels/news/live.m3u8" + token
	station.Config.Handler = stationSite(t, time.Now(), s.URL+"channels/news/captions.m3u8"+token)
	station.Start()
	t.Cleanup(station.Close)

	// This page waits for WebRTC while the others are tried.
	blocked := openTab(t, "about:blank")
	blocked.beforeEachPage(`MediaSource.isTypeSupported = () => !!window.supported`)
	blocked.visit(withoutMedia(t, s.URL) + "?channel=news#token=" + subscriberToken)
	page := openTab(t, origin)
	s.Await(t, master, "#EXTM3U")
	s.Await(t, "channels/news/captions.m3u8"+token, "#EXTM3U")
	evaluate[bool](page, fmt.Sprintf(`window.played = [%q, "master.m3u8"].map((address) => playUntil(address, "Hobart")); true`, s.URL+master))
	page.await("both players", `[...document.querySelectorAll("video")].every((video) => video.readyState > 1)`)
	s.sign(t, "s1", "Rain in Perth|Perch today.", -time.Second, 0)

	t.Run("ffmpeg reads the picture and the sound, with the token", func(t *testing.T) {
		s.Ask(t, "", "GET channels/news/live.m3u8", http.StatusUnauthorized)
		said, err := exec.CommandContext(t.Context(), "ffmpeg", "-nostdin", "-xerror", "-i", s.URL+master, "-t", "2", "-af", "volumedetect", "-f", "null", "-").CombinedOutput()
		require.NoError(t, err, string(said))
		require.Regexp(t, `(?s)Video: h264.*160x90.*Audio: aac.*frame= *30 `, string(said))
		require.Contains(t, string(said), "max_volume:")
		require.Greater(t, testkit.NumberAfter(string(said), "max_volume:"), -25.0)
	})

	s.Await(t, "channels/news/transcript"+token, "Rain")
	s.ingest.Stop(t)
	events := s.Follow(t, subscriberToken, "channels/news/live/messages")
	testkit.Eventually(t, "the outage", func() bool { return strings.Contains(fmt.Sprint(events()), "feed-down") })
	before := s.now.Load()
	s.ingest = start(t, s.ingestArguments...)
	testkit.Eventually(t, "the feed's return", func() bool { return s.now.Load() > before })
	returned := s.now.Load()
	testkit.Eventually(t, "some picture to sign on", func() bool { return s.now.Load() > returned+int64(1500*time.Millisecond) })
	s.sign(t, "s2", "Sun in Hobart.", -time.Second, 0)
	blocked.awaitText("outage", "the video cannot get through")
	evaluate[bool](blocked, `window.supported = true`)
	var transcript struct{ Cues []airedCue }
	_, body := s.Await(t, "channels/news/transcript"+token, "Hobart")
	require.NoError(t, json.Unmarshal([]byte(body), &transcript))

	shownBy := func(page tab, player int) (shown []airedCue) {
		page.t.Helper()
		outcome := fmt.Sprintf("Promise.race([played[%d], giveUp(%d)])", player, testkit.Patience.Milliseconds())
		require.NoError(page.t, json.Unmarshal([]byte(evaluate[string](page, outcome)), &shown))
		require.Len(page.t, shown, 2)
		require.Equal(page.t, "[automatic captions]\nRain in <i>Perth[?] </i>today.", shown[0].Text)
		return shown
	}
	page.step("hls.js shows each caption over its signing, across an outage", func(t *testing.T, page tab) {
		for i, cue := range shownBy(page, 0) {
			require.InDelta(t, transcript.Cues[i].Start, cue.Timestamp, twoFrames.Seconds())
		}
	})
	page.step("hls.js shows them as they aired, across the discontinuities of a station's video", func(t *testing.T, page tab) {
		shown := shownBy(page, 1)
		require.Greater(t, shown[1].Discontinuities, shown[0].Discontinuities)
		for i, cue := range shown {
			require.WithinDuration(t, transcript.Cues[i].Aired, cue.Date, twoFrames)
		}
	})

	blocked.step("signwire's player falls back to it", func(t *testing.T, page tab) {
		page.noteCaptions()
		s.Ask(t, operatorToken, `POST api/channels/news/control {"type": "hold"}`, http.StatusNoContent)
		s.sign(t, "s3", "Held back.", -time.Second, 0)
		page.awaitFrames()
		page.awaitText("notice", "paused by the operator")
		s.Ask(t, operatorToken, `POST api/channels/news/control {"type": "release"}`, http.StatusNoContent)
		s.sign(t, "s4", "Wind in Darwin.", 100*time.Millisecond, 1100*time.Millisecond)
		page.awaitCaption("a caption", func(text string) bool { return text == "Wind in Darwin." })
		require.Equal(t, []string{"Rain in Perth (doubtful) today.", "Sun in Hobart.", "Wind in Darwin."}, evaluate[[]string](page, transcriptLines))
		page.audit("fallback")
	})
	t.Run("a hold governs its subtitles", func(t *testing.T) {
		texts := map[string]bool{}
		testkit.Eventually(t, "the caption after the hold", func() bool {
			_, playlist := s.Get(t, "channels/news/live/subtitles.m3u8"+token)
			for _, address := range regexp.MustCompile(`(?m)^\d.*`).FindAllString(playlist, -1) {
				file, err := astisub.ReadFromWebVTT(strings.NewReader(s.Ask(t, "", "GET channels/news/live/"+address, http.StatusOK)))
				require.NoError(t, err)
				for _, item := range file.Items {
					texts[item.Lines[len(item.Lines)-1].String()] = true
				}
			}
			return texts["Wind in Darwin."]
		})
		require.NotContains(t, texts, "Held back.")
	})
}
