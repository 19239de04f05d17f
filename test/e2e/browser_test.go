package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/test/feedtest"
	"signwire/test/fleettest"
	"signwire/test/wheptest"
)

// watchFootage plays footage in a loop, from an RTSP server through signwire to the player.
func watchFootage(t *testing.T, video fleettest.Footage, missing ...string) (*fleettest.Service, tab) {
	t.Helper()
	rtsp := feedtest.Start(t)
	rtsp.Publish(t, "news", video.Looped()...)
	run := fleettest.Start(t, without(t, fleettest.Signwire(t, "run", rtsp.URL("news"), "--no-scene"), missing...))
	page := openTab(t, run.URL)
	page.noteCaptions()
	page.awaitFrames()
	return run, page
}

func TestASignedSentenceReachesTheBrowser(t *testing.T) {
	video := testBulletin(t)
	run, page := watchFootage(t, video)
	require.Equal(t, []int{640, 360}, evaluate[[]int](page, videoSize))
	for _, sentence := range video.Sentences {
		page.awaitCaption(sentence, func(text string) bool { return fleettest.Holds(text, sentence) && strings.HasSuffix(text, ".") })
	}
	page.awaitText("player", "Automatic captions")
	require.NotContains(t, evaluate[string](page, `document.body.innerText`), "Test signal")
	page.await("no word of degraded captions", `document.getElementById("degraded").textContent === ""`)
	run.Stop(t)
}

// This proves the chain on a real person, and measures no accuracy: any one of the words will do.
func TestRealSpellingReachesTheBrowser(t *testing.T) {
	video := realSpelling(t, "DESK", "SPEAK", "KATE", "TAIPEI")
	run, page := watchFootage(t, video)
	page.awaitCaption("a spelled word", func(text string) bool {
		return slices.ContainsFunc(video.Sentences, func(word string) bool { return fleettest.Holds(text, word) })
	})
	run.Stop(t)
}

func TestWithoutItsLanguageModelAChannelShowsFragmentsAndSaysSo(t *testing.T) {
	video := testBulletin(t)
	run, page := watchFootage(t, video, languageModel)
	page.awaitText("degraded", "Signs are shown one by one")
	page.awaitCaption("a sentence's words as fragments", func(text string) bool {
		return strings.HasSuffix(text, "…") && slices.ContainsFunc(video.Sentences, func(sentence string) bool { return fleettest.Holds(text, sentence) })
	})
	status, _ := run.Await(t, "readyz", `"sentences"`)
	require.Equal(t, http.StatusOK, status)
	run.Stop(t)
}

func TestPlayerOutlivesItsFeedAndItsServer(t *testing.T) {
	t.Parallel()
	rtsp := feedtest.Start(t)
	run := start(t, "run", rtsp.URL("news"), "--no-scene")
	status, _ := run.Await(t, "readyz", "the server has no feed at that path")
	require.Equal(t, http.StatusOK, status, "a dead feed leaves the process ready")
	require.Equal(t, http.StatusConflict, wheptest.New(t, "udp").Post(t, run.URL+"channels/main/whep"))
	page := openTab(t, run.URL)
	page.awaitText("outage", "The feed is down")

	// B-frames, as broadcast encoders send. Chromium decodes almost none of such a feed unless it is transcoded.
	broadcast := strings.Fields("-f lavfi -i testsrc2=s=320x180:r=25 -pix_fmt yuv420p -c:v libx264 -g 25 -x264-params b-adapt=0")
	stopFeed := rtsp.Publish(t, "news", broadcast...)
	page.awaitFrames()
	stopFeed()
	page.awaitText("outage", "The feed is down")
	rtsp.Publish(t, "news", broadcast...)
	page.awaitFrames()

	run.Stop(t)
	page.await("word of the outage", `document.getElementById("outage").textContent !== ""`)
	run = start(t, "run", rtsp.URL("news"), "--no-scene", "--listen", strings.Trim(strings.TrimPrefix(run.URL, "http:"), "/"))
	page.awaitFrames()
	run.Stop(t)
}

func TestPlayerOnTheTestSignal(t *testing.T) {
	run := start(t, "run", "--no-scene")
	page := openTab(t, run.URL)
	page.awaitText("test-signal", "Test signal")
	page.awaitFrames()
	require.Equal(t, []int{1280, 720}, evaluate[[]int](page, videoSize))
	require.False(t, evaluate[bool](page, trackingDrawn))
	page.click("#show-tracking")
	page.await("the tracking", trackingDrawn)
	run.Stop(t)
}
