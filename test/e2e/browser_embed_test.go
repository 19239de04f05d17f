package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"signwire/test/testkit"

	"github.com/stretchr/testify/require"
)

// The proxy also puts a prefix before every path.
func TestThePageSaysWhenOnlyHTTPGetsThrough(t *testing.T) {
	t.Parallel()
	server, err := url.Parse(openStudio(t).URL)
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

	page := openTab(t, front.URL+"/tv/")
	page.awaitText("outage", "the video cannot get through")
}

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
		w.Header().Set("Content-Security-Policy", fmt.Sprintf("default-src 'self'; script-src %[1]s; style-src %[1]s; connect-src %[1]s; frame-src %[1]s", s.URL))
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
}
