package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

const (
	transcriptLines = `[...document.querySelectorAll("#transcript p > span")].map((entry) => entry.textContent)`
	controlsShown   = `getComputedStyle(document.querySelector(".controls")).opacity === "1"`
	controlsHidden  = `getComputedStyle(document.querySelector(".controls")).opacity === "0"`
	videoPaused     = `document.querySelector("video").paused`
)

func TestThePlayerLosesNothing(t *testing.T) {
	t.Parallel()
	s := openStudio(t, leastDelay)
	server, err := url.Parse(s.URL)
	require.NoError(t, err)
	var cut atomic.Bool
	proxy := httputil.NewSingleHostReverseProxy(server)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if cut.Load() {
			panic(http.ErrAbortHandler)
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	var aired []string
	air := func(t *testing.T, text string) {
		t.Helper()
		aired = append(aired, text)
		s.sign(t, fmt.Sprint("s", len(aired)), text, 0, 100*time.Millisecond)
		s.Await(t, "channels/news/transcript", text)
	}
	air(t, "Before.")
	page := openTab(t, front.URL)
	awaitTranscript := func(page tab) {
		page.t.Helper()
		page.await("the transcript", fmt.Sprintf("%s.length >= %d", transcriptLines, len(aired)))
		require.Equal(page.t, aired, evaluate[[]string](page, transcriptLines))
	}

	page.step("gives a latecomer the transcript, and offers no camera", func(t *testing.T, page tab) {
		awaitTranscript(page)
		page.awaitFrames()
		page.awaitText("live", "LIVE")
		page.awaitText("title", studioTitle)
		require.True(t, evaluate[bool](page, `document.getElementById("try").hidden`))
		air(t, "Live.")
		awaitTranscript(page)
	})
	page.step("hides its controls until they are wanted", func(_ *testing.T, page tab) {
		page.await("the controls to hide", controlsHidden)
		page.click("video")
		page.await("a pause, with the controls", videoPaused+" && "+controlsShown+` && !live.checkVisibility()`)
	})
	page.step("fills in what aired while the network was cut, and says that it is paused", func(t *testing.T, page tab) {
		cut.Store(true)
		evaluate[bool](page, `dispatchEvent(new Event("pagehide"))`) // It ends the session, whose media does not pass the proxy.
		page.await("word of the outage", `/lost|reached/.test(outage.textContent)`)
		air(t, "Missed.")
		cut.Store(false)
		awaitTranscript(page)
		page.awaitText("outage", "Paused")
		page.click("video")
		page.awaitFrames()
		page.do(chromedp.Reload())
		awaitTranscript(page)
	})
	page.step("fills the screen at a double click, with the key to the marks", func(t *testing.T, page tab) {
		page.awaitFrames()
		page.doubleClick("video")
		page.await("full screen", `document.fullscreenElement?.id === "player"`)
		require.False(t, evaluate[bool](page, videoPaused))
		page.awaitText("doubt-key", "doubtful word")
		page.press("?")
		page.awaitText("marks", "A headshake")
		page.press("f")
		page.await("the page again", `!document.fullscreenElement`)
	})
	page.step("opens the embed's transcript at its end, and follows", func(t *testing.T, page tab) {
		air(t, "Fourth.")
		air(t, "Fifth.")
		page.visit(s.URL + "embed?channel=news")
		awaitTranscript(page)
		page.click("#show-transcript")
		const atEnd = `transcript.scrollTop > 0 && transcript.scrollTop + transcript.clientHeight >= transcript.scrollHeight - 1`
		page.await("the newest line", atEnd)
		air(t, "Sixth.")
		awaitTranscript(page)
		require.True(t, evaluate[bool](page, atEnd))
		page.click("#show-marks")
		page.audit("embed-drawers")
	})
	page.step("keeps the signer at half the height or more", func(t *testing.T, page tab) {
		s.sign(t, "long", "Heavy rain will reach Wollongong|Woolloongabba and the Illawarra on Wednesday.", 0, time.Minute)
		page.awaitText("captions", "Heavy rain")
		evaluate[bool](page, `Object.assign(document.getElementById("caption-size"), { value: "largest" }).dispatchEvent(new Event("change"))`)
		for _, drawers := range []string{"open", "closed"} {
			for _, size := range []viewport{phone, phoneSideways, {390, 293}, {640, 480}, desktop} {
				page.resize(size)
				page.screenshot(fmt.Sprint("largest-", drawers, "-", size.width))
				heights := evaluate[[]float64](page, `[".picture", ".band"].map((selector) => document.querySelector(selector).offsetHeight)`)
				require.GreaterOrEqual(t, heights[0]+1, min(float64(size.height)/2, float64(size.width)*9/16), size)
				require.GreaterOrEqual(t, heights[0], heights[1], size)
				require.LessOrEqual(t, heights[0]+heights[1], float64(size.height), size)
			}
			evaluate[bool](page, `document.querySelectorAll("[aria-expanded=true]").forEach((button) => button.click()); true`)
		}
		page.resize(phone)
	})
	page.step("takes a token with a stray curly quote", func(_ *testing.T, page tab) {
		page.visit(s.URL + "?channel=subscribers#token=" + subscriberToken + "”")
		page.awaitFrames()
	})
	page.step("opens the config's first channel ahead of a locked one", func(t *testing.T, page tab) {
		// Its source is the test's own proxy, which gives it no picture.
		s.Ask(t, operatorToken, fmt.Sprintf(`PUT api/channels/archive {"source": "%s/none.m3u8", "viewer_token": %q}`, front.URL, subscriberToken), http.StatusCreated)
		s.Await(t, "channels", "archive")
		page.visit(s.URL)
		require.Equal(t, "news", evaluate[string](page, `document.body.dataset.channel`))
	})
	page.step("says that a delay is filling", func(t *testing.T, page tab) {
		page.awaitFrames()
		s.Ask(t, operatorToken, `PATCH api/channels/news {"delay": 60}`, http.StatusOK)
		page.await("word of the delay", `outage.textContent !== ""`)
		page.awaitText("outage", "The picture starts in a moment")
		page.do(chromedp.Reload())
		page.awaitText("outage", "The picture starts in a moment")
	})
}
