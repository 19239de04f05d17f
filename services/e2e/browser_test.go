package e2e

import (
	"context"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"signwire/internal/feedtest"
)

var screenshots = flag.String("screenshots", "", "a folder for pictures of the player, such as docs/player.png")

// tab is a page open in Chromium.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func openTab(t *testing.T, url string) tab {
	t.Helper()
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath("chromium"), chromedp.DisableGPU, chromedp.WSURLReadTimeout(feedtest.Patience),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		// For a machine that has no interface but loopback.
		chromedp.Flag("allow-loopback-in-peer-connection", true), chromedp.Flag("use-fake-ui-for-media-stream", true),
	})
	ctx, stopBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stopBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	// A small window, because drawing video without a GPU takes CPU from the tracker.
	require.NoError(t, chromedp.Do(ctx, chromedp.EmulateViewport(360, 740), chromedp.Navigate(url)), "make test puts chromium on PATH")
	t.Cleanup(func() {
		if t.Failed() {
			text, _ := chromedp.Run(ctx, chromedp.Evaluate[string](`document.body.innerText`))
			t.Logf("the page says %q", text)
		}
	})
	return tab{t: t, ctx: ctx}
}

func evaluate[T any](page tab, expression string) T {
	page.t.Helper()
	value, err := chromedp.Run(page.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	require.NoError(page.t, err)
	return value
}

func (page tab) await(what, condition string) {
	page.t.Helper()
	eventually(page.t, what, func() bool { return evaluate[bool](page, condition) })
}

func (page tab) awaitText(id, text string) {
	page.t.Helper()
	page.await(text+" in #"+id, fmt.Sprintf(`document.getElementById(%q).innerText.toUpperCase().includes(%q)`, id, strings.ToUpper(text)))
}

func (page tab) awaitFrames() {
	page.t.Helper()
	const decoded = `document.querySelector("video").getVideoPlaybackQuality().totalVideoFrames`
	page.await("the picture", `document.getElementById("outage").textContent === ""`)
	page.await("decoded frames", fmt.Sprintf("%s > %d", decoded, evaluate[int](page, decoded)+25))
}

// watchFootage plays footage in a loop, from an RTSP server through signwire to the player.
func watchFootage(t *testing.T, video footage, missing ...string) (*service, tab) {
	t.Helper()
	rtsp := feedtest.Start(t)
	rtsp.Publish(t, "news", video.looped()...)
	run := start(t, without(t, signwire(t, "run", rtsp.URL("news"), "--no-scene"), missing...))
	page := openTab(t, run.url)
	// A caption can come and go between two looks of a busy test.
	evaluate[bool](page, `{
		const box = document.getElementById("captions");
		window.drawn = [];
		new MutationObserver(() => drawn.push([...box.children].map((line) => line.textContent).join(" "))).observe(box, { childList: true });
		true;
	}`)
	page.awaitFrames()
	return run, page
}

// awaitCaption waits until the captions have shown a matching text, and the transcript has one.
func (page tab) awaitCaption(what string, match func(text string) bool) {
	page.t.Helper()
	for _, texts := range []string{`drawn`, `[...document.querySelectorAll("#transcript p > span")].map((entry) => entry.textContent)`} {
		eventually(page.t, what, func() bool { return slices.ContainsFunc(evaluate[[]string](page, texts), match) })
	}
}

func TestASignedSentenceReachesTheBrowser(t *testing.T) {
	video := testBulletin(t)
	run, page := watchFootage(t, video)
	require.Equal(t, []int{640, 360}, evaluate[[]int](page, `(v => [v.videoWidth, v.videoHeight])(document.querySelector("video"))`))
	for _, sentence := range video.sentences {
		page.awaitCaption(sentence, func(text string) bool { return holds(text, sentence) && strings.HasSuffix(text, ".") })
	}
	page.awaitText("player", "Automatic captions")
	require.NotContains(t, evaluate[string](page, `document.body.innerText`), "Test signal")
	page.await("no word of degraded captions", `document.getElementById("degraded").textContent === ""`)
	run.stop(t)
}

// This proves the chain on a real person, and measures no accuracy: any one of the words will do.
func TestRealSpellingReachesTheBrowser(t *testing.T) {
	video := realSpelling(t, "DESK", "SPEAK", "KATE", "TAIPEI")
	run, page := watchFootage(t, video)
	page.awaitCaption("a spelled word", func(text string) bool {
		return slices.ContainsFunc(video.sentences, func(word string) bool { return holds(text, word) })
	})
	run.stop(t)
}

func TestWithoutItsLanguageModelAChannelShowsFragmentsAndSaysSo(t *testing.T) {
	video := testBulletin(t)
	run, page := watchFootage(t, video, languageModel)
	page.awaitText("degraded", "Signs are shown one by one")
	page.awaitCaption("a sentence's words as fragments", func(text string) bool {
		return strings.HasSuffix(text, "…") && slices.ContainsFunc(video.sentences, func(sentence string) bool { return holds(text, sentence) })
	})
	status, _ := run.await(t, "readyz", `"sentences"`)
	require.Equal(t, http.StatusOK, status)
	run.stop(t)
}

func TestPlayerOutlivesItsFeedAndItsServer(t *testing.T) {
	rtsp := feedtest.Start(t)
	run := start(t, signwire(t, "run", rtsp.URL("news"), "--no-scene"))
	page := openTab(t, run.url)
	page.awaitText("outage", "The feed is down")

	// B-frames, as broadcast encoders send. Chromium decodes almost none of such a feed unless it is transcoded.
	broadcast := strings.Fields("-f lavfi -i testsrc2=s=320x180:r=25 -pix_fmt yuv420p -c:v libx264 -g 25 -x264-params b-adapt=0")
	stopFeed := rtsp.Publish(t, "news", broadcast...)
	page.awaitFrames()
	stopFeed()
	page.awaitText("outage", "The feed is down")
	rtsp.Publish(t, "news", broadcast...)
	page.awaitFrames()

	run.stop(t)
	page.await("word of the outage", `document.getElementById("outage").textContent !== ""`)
	run = start(t, signwire(t, "run", rtsp.URL("news"), "--no-scene", "--listen", strings.Trim(strings.TrimPrefix(run.url, "http:"), "/")))
	page.awaitFrames()
	run.stop(t)
}

func TestPlayerShowsEachCueOnItsFrames(t *testing.T) {
	run := start(t, signwire(t, "run", feedtest.Start(t).URL("news"), "--no-scene"))
	shown := evaluate[[]string](openTab(t, run.url), `(async () => {
		const { Captions } = await import("/page/captions.js");
		const box = document.createElement("div"), captions = new Captions(box), shown = [];
		const take = (id, final, rtp_start, rtp_clear, ...texts) => captions.take({
			id, final, rtp_start, rtp_clear, start: id.charCodeAt(0), lines: texts.map((text) => [{ text, doubtful: text === "Bob" }]),
		});
		const look = (frame) => { captions.draw(frame); shown.push(box.innerHTML.replace(/<.?div>|<.?span>/g, "|").replace(/\|+/g, "|")); };
		const wrap = 2 ** 32;
		take("a", false, wrap - 3600, 7200, "Per");
		look(wrap - 7200); look(wrap - 3600); look(3600); look(7200);
		take("a", true, wrap - 3600, 7200, "<b>Perth"); take("a", false, wrap - 3600, 7200, "Pert");
		look(0);
		take("b", false, 0, 7200, "one", "Bob"); look(0);
		take("b", true, 0, 0); look(0);
		return shown;
	})()`)
	require.Equal(t, []string{
		"", "|Per|", "|Per|", "", // From its first frame to its last, across the wrap of RTP time.
		"|&lt;b&gt;Perth|",                 // The final wins a race, and is text.
		`|one|<span class="doubtful">Bob|`, // New lines push old ones out.
		"|&lt;b&gt;Perth|",                 // A withdrawn partial disappears.
	}, shown)
	run.stop(t)
}

func TestPlayerOnTheTestSignal(t *testing.T) {
	run := start(t, signwire(t, "run", "--no-scene"))
	page := openTab(t, run.url)
	page.awaitText("test-signal", "Test signal")
	page.awaitFrames()
	require.Equal(t, []int{1280, 720}, evaluate[[]int](page, `(v => [v.videoWidth, v.videoHeight])(document.querySelector("video"))`))
	page.screenshot("player.png", 1280, 800)

	const drawn = `(c => c.getContext("2d").getImageData(0, 0, c.width, c.height).data.some(Boolean))(document.getElementById("tracking"))`
	require.False(t, evaluate[bool](page, drawn))
	require.NoError(t, chromedp.Do(page.ctx, chromedp.Click(chromedp.CSS("#show-tracking"))))
	page.await("the tracking", drawn)
	page.screenshot("tracking.png", 1280, 800)

	for _, size := range [][2]int64{{1280, 800}, {360, 740}} {
		require.NoError(t, chromedp.Do(page.ctx, chromedp.EmulateViewport(size[0], size[1])))
		page.await(fmt.Sprint("captions in view and clear of the picture at ", size), `(() => {
			const edges = (selector) => document.querySelector(selector).getBoundingClientRect();
			return edges("#captions").top >= edges("video").bottom && edges("#captions").bottom <= innerHeight &&
				document.documentElement.scrollWidth <= innerWidth;
		})()`)
	}
	page.screenshot("phone.png", 360, 740)
	run.stop(t)
}

// screenshot saves the page once a sentence is on screen, if pictures were asked for.
func (page tab) screenshot(name string, width, height int64) {
	page.t.Helper()
	if *screenshots == "" {
		return
	}
	require.NoError(page.t, chromedp.Do(page.ctx, chromedp.EmulateViewport(width, height)))
	page.await("a sentence", `/ .*\.$/s.test(document.getElementById("captions").innerText)`)
	picture, err := chromedp.Run(page.ctx, chromedp.CaptureScreenshot())
	require.NoError(page.t, err)
	require.NoError(page.t, os.WriteFile(filepath.Join(*screenshots, name), picture, 0o600))
}
