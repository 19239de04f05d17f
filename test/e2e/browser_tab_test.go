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

	"github.com/chromedp/cdproto/input"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"signwire/test/browsertest"
	"signwire/test/testkit"
)

var screenshots = flag.String("screenshots", "", "a folder for pictures of the pages, such as docs/player.png")

type viewport struct{ width, height int64 }

var (
	desktop = viewport{1280, 800}
	// The narrowest to which WCAG asks a page to reflow.
	phone         = viewport{320, 700}
	phoneSideways = viewport{740, 360}
)

const videoSize = `(v => [v.videoWidth, v.videoHeight])(document.querySelector("video"))`

const trackingDrawn = `(c => c.getContext("2d").getImageData(0, 0, c.width, c.height).data.some(Boolean))(document.getElementById("tracking"))`

// tab is a page open in Chromium. An exception in it, or a breach of its content security policy, fails the test.
type tab struct {
	t   testing.TB
	ctx context.Context
}

func openTab(t testing.TB, url string, more ...chromedp.ExecAllocatorOption) tab {
	t.Helper()
	ctx := browsertest.OpenChromium(t, more...)

	var faults testkit.Output
	messages := chromedp.Console(ctx)
	go func() {
		for message := range messages {
			if message.Type == chromedp.ConsoleException || message.Type == chromedp.ConsoleError && message.Source == "security" {
				_, _ = fmt.Fprintf(&faults, "%s:%d: %s\n", message.URL, message.Line+1, message.Text)
			}
		}
	}()
	t.Cleanup(func() {
		if faults.String() != "" {
			t.Errorf("the page failed:\n%s", faults.String())
		}
		if t.Failed() {
			text, _ := chromedp.Run(ctx, chromedp.Evaluate[string](`document.body.innerText`))
			t.Logf("the page says %q", text)
		}
	})
	page := tab{t: t, ctx: ctx}
	page.visit(url)
	return page
}

// step runs one part of a test that goes on in the same tab, and ends the test if it fails.
func (page tab) step(name string, part func(*testing.T, tab)) {
	page.t.Helper()
	if !page.t.(*testing.T).Run(name, func(t *testing.T) { part(t, tab{t: t, ctx: page.ctx}) }) {
		page.t.FailNow()
	}
}

func (page tab) do(actions ...chromedp.Action[chromedp.Void]) {
	page.t.Helper()
	ctx, cancel := context.WithTimeout(page.ctx, testkit.Patience)
	defer cancel()
	require.NoError(page.t, chromedp.Do(ctx, actions...))
}

func (page tab) visit(url string)      { page.do(chromedp.Navigate(url)) }
func (page tab) resize(to viewport)    { page.do(chromedp.EmulateViewport(to.width, to.height)) }
func (page tab) click(selector string) { page.do(chromedp.Click(chromedp.CSS(selector))) }

// doubleClick sends both of its clicks, which chromedp's DoubleClick does not.
func (page tab) doubleClick(selector string) {
	page.t.Helper()
	at := evaluate[[]float64](page, fmt.Sprintf(`(r => [r.x + r.width / 2, r.y + r.height / 2])(document.querySelector(%q).getBoundingClientRect())`, selector))
	page.do(chromedp.MouseClickXY(at[0], at[1]), chromedp.MouseClickXY(at[0], at[1], chromedp.ClickCount(2)))
}

// beforeEachPage runs a script in each page that loads from now on, before the page's own.
func (page tab) beforeEachPage(script string) {
	page.t.Helper()
	_, err := chromedp.Call(page.ctx, cdppage.AddScriptToEvaluateOnNewDocument, cdppage.AddScriptToEvaluateOnNewDocumentParams{Source: script})
	require.NoError(page.t, err)
}

// press types as a keyboard does. chromedp's KeyEvent would enter a key's character even after the page had prevented that.
func (page tab) press(keys string) {
	page.t.Helper()
	for _, key := range keys {
		events := kb.Encode(key)
		down, up := *events[0], *events[len(events)-1]
		down.Text = events[1].Text
		for _, event := range []input.DispatchKeyEventParams{down, up} {
			_, err := chromedp.Call(page.ctx, input.DispatchKeyEvent, event)
			require.NoError(page.t, err)
		}
	}
}

func evaluate[T any](page tab, expression string) T {
	page.t.Helper()
	value, err := chromedp.Run(page.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	require.NoError(page.t, err)
	return value
}

func (page tab) focused() string { return evaluate[string](page, `document.activeElement.id`) }

func (page tab) await(what, condition string) {
	page.t.Helper()
	testkit.Eventually(page.t, what, func() bool { return evaluate[bool](page, condition) })
}

func (page tab) awaitText(id, text string) {
	page.t.Helper()
	// A hidden element has its innerText too.
	page.await(text+" in #"+id, fmt.Sprintf(
		`(e => !!e?.checkVisibility() && e.innerText.toUpperCase().includes(%q))(document.getElementById(%q))`, strings.ToUpper(text), id))
}

func (page tab) awaitFrames() {
	page.t.Helper()
	const decoded = `document.querySelector("video").getVideoPlaybackQuality().totalVideoFrames`
	page.await("the picture", `document.getElementById("outage")?.textContent === ""`)
	page.await("decoded frames", fmt.Sprintf("%s > %d", decoded, evaluate[int](page, decoded)+5))
}

// noteCaptions keeps all that the captions show, because one can come and go between two looks of a busy test.
func (page tab) noteCaptions() {
	page.t.Helper()
	evaluate[bool](page, `{
		const box = document.getElementById("captions");
		const note = () => drawn.push([...box.children].map((line) => line.textContent).join(" "));
		window.drawn = [];
		note();
		new MutationObserver(note).observe(box, { childList: true });
		true;
	}`)
}

// awaitCaption waits until the captions have shown a matching text, and the transcript has one.
func (page tab) awaitCaption(what string, match func(text string) bool) {
	page.t.Helper()
	for _, texts := range []string{`drawn`, `[...document.querySelectorAll("#transcript p > span")].map((entry) => entry.textContent)`} {
		testkit.Eventually(page.t, what, func() bool { return slices.ContainsFunc(evaluate[[]string](page, texts), match) })
	}
}

// saved presses a button, and returns the file that it would have had the browser save.
func (page tab) saved(button string) string {
	page.t.Helper()
	evaluate[bool](page, `{
		window.file = new Promise((resolve) => (URL.createObjectURL = (blob) => resolve(blob.text())));
		HTMLAnchorElement.prototype.click = () => {};
		true;
	}`)
	page.click(button)
	return evaluate[string](page, `Promise.race([file, new Promise((resolve) => setTimeout(resolve, 60_000, "no file"))])`)
}

// audit holds the page as it now is to WCAG 2.2 AA and axe's best practices, on a desktop and on a phone.
func (page tab) audit(name string) {
	page.t.Helper()
	if !evaluate[bool](page, `"axe" in window`) {
		axe, err := os.ReadFile(filepath.Join(testkit.Root(), ".tools", "axe-core", "axe.min.js"))
		require.NoError(page.t, err, "make test gets axe-core")
		evaluate[bool](page, string(axe)+";true")
	}
	for _, size := range []viewport{desktop, phone} {
		page.resize(size)
		page.screenshot(fmt.Sprint(name, "-", size.width))
		found := evaluate[struct{ Passes, Violations []string }](page, `axe.run(document, {
			runOnly: ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"], preload: false, iframes: false,
		}).then(({ passes, violations }) => ({
			passes: passes.map((rule) => rule.id),
			violations: violations.flatMap((rule) => rule.nodes.map((node) => [rule.id, node.target, node.failureSummary].join(": "))),
		}))`)
		require.Empty(page.t, found.Violations, "%s at %v", name, size)
		require.Subset(page.t, found.Passes, []string{"color-contrast", "target-size"}, "%s at %v", name, size)
		require.True(page.t, evaluate[bool](page, `document.documentElement.scrollWidth <= innerWidth`), "%s scrolls sideways at %v", name, size)
	}
}

// screenshot saves the page, if pictures were asked for.
func (page tab) screenshot(name string) {
	page.t.Helper()
	if *screenshots == "" {
		return
	}
	picture, err := chromedp.Run(page.ctx, chromedp.FullScreenshot(100))
	require.NoError(page.t, err)
	require.NoError(page.t, os.WriteFile(filepath.Join(*screenshots, name+".png"), picture, 0o600))
}
