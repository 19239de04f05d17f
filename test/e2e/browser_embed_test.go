package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"signwire/test/testkit"

	"github.com/stretchr/testify/require"
)

func TestAStationEmbedsThePlayer(t *testing.T) {
	t.Parallel()
	station := httptest.NewUnstartedServer(nil)
	s := openStudioTo(t, "http://"+station.Listener.Addr().String(), leastDelay)
	viewers := func(t *testing.T, channel string, count float64) {
		t.Helper()
		testkit.Eventually(t, fmt.Sprint(count, " viewers of ", channel), func() bool {
			return s.Metric(t, `signwire_viewers{channel="`+channel+`"}`) == count
		})
	}
	station.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		// The policy that docs/delivering.md asks for.
		w.Header().Set("Content-Security-Policy", fmt.Sprintf("default-src 'self'; script-src %[1]s; style-src %[1]s; connect-src %[1]s; frame-src %[1]s; media-src blob:", s.URL))
		_, _ = fmt.Fprintf(w, `<!doctype html><html lang="en"><title>A station</title><main><h1>A station</h1>
			<script type="module" src="%spage/signwire-player.js"></script><signwire-player channel="news"></signwire-player></main>`, s.URL)
	})
	station.Start()
	t.Cleanup(station.Close)
	page := openTab(t, station.URL)
	const element = `document.querySelector("signwire-player")`

	page.step("as an element", func(t *testing.T, page tab) {
		evaluate[bool](page, element+`.addEventListener("cue", ({ detail }) => (window.heard = detail.text)); true`)
		s.sign(t, "s1", "Rain in Perth.", 0, 10*time.Minute)
		page.await("a caption and its event", element+`.shadowRoot.getElementById("captions").innerText === "Rain in Perth." && heard === "Rain in Perth."`)
		page.audit("element")
		page.await("the title", fmt.Sprintf(`%s.shadowRoot.getElementById("title").textContent === %q`, element, studioTitle))
		require.Empty(t, evaluate[[]string](page, narrowInHosts))
		evaluate[bool](page, `document.body.style.cssText = "text-shadow: 2px 2px red; word-spacing: 1em; text-indent: 3em"; true`)
		require.Equal(t, "none 0px 0px", evaluate[string](page,
			`(s => [s.textShadow, s.wordSpacing, s.textIndent].join(" "))(getComputedStyle(`+element+`.shadowRoot.getElementById("captions")))`))
		evaluate[bool](page, fmt.Sprintf(`%s.setAttribute("channel", "subscribers"); %[1]s.token = %q; true`, element, subscriberToken))
		viewers(t, "news", 0)
		viewers(t, "subscribers", 1)
		evaluate[bool](page, element+`.remove(); true`)
		viewers(t, "subscribers", 0)
	})
	framed := s.URL + "embed?channel=subscribers#token=" + subscriberToken
	page.step("in a frame", func(t *testing.T, page tab) {
		evaluate[bool](page, fmt.Sprintf(`document.body.append(Object.assign(document.createElement("iframe"), { src: %q })); true`, framed))
		viewers(t, "subscribers", 1)
	})
	page.step("whose page holds the player alone", func(t *testing.T, page tab) {
		page.visit(s.URL + "embed?channel=news")
		page.awaitText("captions", "Rain in Perth.")
		page.click("#show-transcript")
		page.awaitText("transcript", "Rain in Perth.")
		page.audit("embed")
		require.True(t, evaluate[bool](page, `document.documentElement.scrollHeight <= innerHeight`))
	})
	page.step("and whose script hears when the server goes", func(t *testing.T, page tab) {
		page.visit(station.URL)
		page.await("the picture", element+`.shadowRoot?.getElementById("outage").textContent === ""`)
		evaluate[bool](page, element+`.addEventListener("status", ({ detail }) => (window.told = detail.notice)); true`)
		s.Kill()
		page.await("a status", `window.told === "disconnected"`)
	})
}

// narrowInHosts puts the element in parents that fit it to its content, and lists those in which it does not take their width.
const narrowInHosts = `["display: flex; justify-content: center", "display: flex; flex-direction: column; align-items: center",
	"display: grid; place-items: center", "display: grid; place-content: center"].filter((style) => {
	const main = document.querySelector("main");
	main.querySelector("h1").hidden = true;
	main.style.cssText = style;
	return Math.abs(main.lastChild.shadowRoot.querySelector("video").offsetWidth - main.offsetWidth) > 1;
})`
