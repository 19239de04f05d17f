package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/test/feedtest"
	"signwire/test/fleettest"
	"signwire/test/testkit"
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
	require.Equal(t, []int{640, 360}, evaluate[[]int](page, `(v => [v.videoWidth, v.videoHeight])(document.querySelector("video"))`))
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
	rtsp := feedtest.Start(t)
	run := start(t, "run", rtsp.URL("news"), "--no-scene")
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
	require.Equal(t, []int{1280, 720}, evaluate[[]int](page, `(v => [v.videoWidth, v.videoHeight])(document.querySelector("video"))`))
	require.False(t, evaluate[bool](page, trackingDrawn))
	page.click("#show-tracking")
	page.await("the tracking", trackingDrawn)
	run.Stop(t)
}

// TestPicturesForTheManual gives docs/player.png and docs/console.png.
func TestPicturesForTheManual(t *testing.T) {
	if *screenshots == "" {
		t.Skip("skipped: pictures are taken only with -screenshots FOLDER")
	}
	// Drawing a large window takes the tracker's CPU, so the window stays small until each picture.
	feed := filepath.Join(t.TempDir(), "bulletin.mp4")
	_, err := twoStories().Render(t.Context(), feed)
	require.NoError(t, err)
	file := testkit.WriteFile(t, t.TempDir(), "channels.yaml", fmt.Sprintf("channels: [{name: test, title: Test bulletin, source: %q, delay: 12s}]", feed))
	run := start(t, "run", "--config", file)
	page := openTab(t, run.URL)
	take := func(name, when string) {
		page.await("the moment for "+name, when)
		page.resize(desktop)
		page.awaitFrames()
		page.screenshot(name)
		page.resize(phone)
	}
	take("player", `/ .+ .+\.$/s.test(captions.innerText)`)
	page.visit(run.URL + "console#token=" + operatorToken)
	take("console", `readings.children.length > 2 && letters.innerText.length > 1 && !!document.querySelector("[data-fate=reading]")`)
	run.Stop(t)
}
