package e2e

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"signwire/internal/bulletin"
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

// TestWordsReachTheBrowser proves the chain, and measures no accuracy: its words avoid the letters that are hardest to read.
func TestWordsReachTheBrowser(t *testing.T) {
	for name, load := range map[string]func(testing.TB) footage{
		"real signing":  func(tb testing.TB) footage { return realSigning(tb, "DESK", "SPEAK") },
		"test bulletin": testBulletin,
	} {
		t.Run(name, func(t *testing.T) {
			video, rtsp := load(t), feedtest.Start(t)
			rtsp.Publish(t, "news", video.looped()...)
			run := start(t, signwire(t, "run", rtsp.URL("news")))
			page := openTab(t, run.url)

			page.awaitFrames()
			require.Equal(t, []int{1280, 720}, evaluate[[]int](page, `(v => [v.videoWidth, v.videoHeight])(document.querySelector("video"))`))
			for _, word := range video.words {
				page.awaitText("captions", word)
				page.awaitText("transcript", word)
			}
			page.awaitText("player", "Automatic captions")
			require.NotContains(t, evaluate[string](page, `document.body.innerText`), "Test signal")
			run.stop(t)
		})
	}
}

func TestPlayerOutlivesItsFeedAndItsServer(t *testing.T) {
	rtsp := feedtest.Start(t)
	run := start(t, signwire(t, "run", rtsp.URL("news")))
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
	run = start(t, signwire(t, "run", rtsp.URL("news"), "--listen", strings.Trim(strings.TrimPrefix(run.url, "http:"), "/")))
	page.awaitFrames()
	run.stop(t)
}

func TestPlayerShowsEachCueOnItsFrames(t *testing.T) {
	run := start(t, signwire(t, "run", feedtest.Start(t).URL("news")))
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
		captions.take({ id: "c", final: true, fragment: true, rtp_start: 9000, rtp_clear: 9001, lines: [[{ text: "Perth", doubtful: false }]] });
		look(9000);
		return shown;
	})()`)
	require.Equal(t, []string{
		"", "|Per|", "|Per|", "", // From its first frame to its last, across the wrap of RTP time.
		"|&lt;b&gt;Perth|",                 // The final wins a race, and is text.
		`|one|<span class="doubtful">Bob|`, // New lines push old ones out.
		"|&lt;b&gt;Perth|",                 // A withdrawn partial disappears.
		"|Perth| |…|",                      // A fragment says so.
	}, shown)
	run.stop(t)
}

func TestPlayerOnTheTestSignal(t *testing.T) {
	run := start(t, signwire(t, "run"))
	page, words := openTab(t, run.url), bulletin.DefaultWords()
	page.awaitText("test-signal", "Test signal")
	page.awaitFrames()
	require.NoError(t, chromedp.Do(page.ctx, chromedp.EmulateViewport(1280, 800)))
	page.screenshot("player.png", words[2])

	const drawn = `(c => c.getContext("2d").getImageData(0, 0, c.width, c.height).data.some(Boolean))(document.getElementById("tracking"))`
	require.False(t, evaluate[bool](page, drawn))
	require.NoError(t, chromedp.Do(page.ctx, chromedp.Click(chromedp.CSS("#show-tracking"))))
	page.await("the tracking", drawn)
	page.screenshot("tracking.png", words[3])

	for _, size := range [][2]int64{{1280, 800}, {360, 740}} {
		require.NoError(t, chromedp.Do(page.ctx, chromedp.EmulateViewport(size[0], size[1])))
		require.True(t, evaluate[bool](page, `(() => {
			const edges = (selector) => document.querySelector(selector).getBoundingClientRect();
			return edges("#captions").top >= edges("video").bottom && edges("#captions").bottom <= innerHeight &&
				document.documentElement.scrollWidth <= innerWidth;
		})()`), "at %v the captions are in view and clear of the picture", size)
	}
	page.screenshot("phone.png", words[0])
	run.stop(t)
}

// screenshot saves the page once a word is on screen, if pictures were asked for.
func (page tab) screenshot(name, word string) {
	page.t.Helper()
	if *screenshots == "" {
		return
	}
	page.awaitText("captions", word)
	picture, err := chromedp.Run(page.ctx, chromedp.CaptureScreenshot())
	require.NoError(page.t, err)
	require.NoError(page.t, os.WriteFile(filepath.Join(*screenshots, name), picture, 0o600))
}
