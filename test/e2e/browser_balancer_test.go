package e2e

import (
	"context"
	"flag"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/test/feedtest"
	"signwire/test/fleettest"
	"signwire/test/testkit"
)

var haproxy = flag.String("haproxy", "", "the path of HAProxy, to stand in front of the captioners as docs/fleet.md sets it up")

// watchThePicture notes all that a viewer could notice, and follows the events beside it.
const watchThePicture = `{
	const video = document.querySelector("video"), outage = document.getElementById("outage");
	window.noticed = { outages: [], longestGap: 0, finals: [], streams: 0 };
	new MutationObserver(() => outage.textContent && noticed.outages.push(outage.textContent)).observe(outage, { childList: true, characterData: true, subtree: true });
	let last = performance.now();
	const frame = (now) => {
		noticed.longestGap = Math.max(noticed.longestGap, now - last);
		last = now;
		video.requestVideoFrameCallback(frame);
	};
	video.requestVideoFrameCallback(frame);
	const events = new EventSource("channels/news/events");
	events.onopen = () => noticed.streams++;
	events.onmessage = ({ data }) => JSON.parse(data).final && noticed.finals.push(JSON.parse(data).text);
	true;
}`

// With -v it logs the longest that the picture stood still in each step.
func TestAViewerBehindALoadBalancerOutlastsTheReplicas(t *testing.T) {
	t.Parallel()
	const caption = "Rain in Perth."
	s := openStudio(t, leastDelay)
	addresses := []string{strings.Trim(strings.TrimPrefix(s.URL, "http://"), "/"), feedtest.FreeAddress(t)}
	replica := func(address string) *fleettest.Service {
		started := start(t, append(s.Command.Args[1:], "--listen", address, "--trusted-proxy", "127.0.0.1", "--drain", "2m")...)
		testkit.Eventually(t, "a picture on the new replica", func() bool { return takesViewers(t, started) })
		return started
	}
	page := openTab(t, balance(t, addresses))
	page.awaitFrames()
	evaluate[bool](page, watchThePicture)
	s.sign(t, "s1", caption, 0, 10*time.Minute)
	page.awaitText("captions", caption)
	page.await("the cue as an event", `noticed.finals.length > 0`)
	second := replica(addresses[1])

	outlast := func(page tab, fault func(), survivor *fleettest.Service) {
		evaluate[bool](page, `noticed.longestGap = 0; true`)
		fault()
		testkit.Eventually(page.t, "the viewer on the other replica", func() bool { return survivor.Metric(page.t, `signwire_viewers{channel="news"}`) == 1 })
		page.awaitFrames()
		page.awaitText("captions", caption)
		require.Equal(page.t, 1, evaluate[int](page, `document.querySelectorAll("#transcript p").length`))
		page.t.Logf("the picture stood for %.0f ms", evaluate[float64](page, `noticed.longestGap`))
	}
	page.step("a drain goes unnoticed", func(t *testing.T, page tab) {
		page.noteCaptions()
		outlast(page, func() { s.Stop(t) }, second)
		require.Empty(t, evaluate[[]string](page, `noticed.outages`))
		require.Equal(t, []string{caption}, evaluate[[]string](page, `drawn`))
		page.await("the events again", `noticed.streams > 1`)
		require.Equal(t, []string{caption}, evaluate[[]string](page, `noticed.finals`))
	})
	third := replica(addresses[0])
	page.step("a frozen replica is left", func(t *testing.T, page tab) {
		defer second.Thaw()
		outlast(page, second.Freeze, third)
		require.Contains(t, evaluate[[]string](page, `noticed.outages`), "The connection was lost. Reconnecting…")
	})
	page.step("and so is a killed one", func(t *testing.T, page tab) {
		testkit.Eventually(t, "the thawed replica to let its viewer go", func() bool {
			return second.Metric(t, `signwire_viewers{channel="news"}`) == 0 && takesViewers(t, second)
		})
		outlast(page, third.Kill, second)
	})
}

func takesViewers(tb testing.TB, s *fleettest.Service) bool {
	tb.Helper()
	status, body := s.Get(tb, "readyz")
	return status == http.StatusOK && strings.Contains(body, `"ingest":{"state":"working"`)
}

// balance returns the address of a proxy that gives each request to the next replica that takes a connection.
// It never asks /readyz, so it also sends viewers to one that is draining or frozen.
func balance(t *testing.T, addresses []string) string {
	t.Helper()
	if *haproxy != "" {
		return startHAProxy(t, addresses)
	}
	var turn atomic.Int64
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "replicas"})
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	proxy.Transport = &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, network, _ string) (conn net.Conn, err error) {
		first := int(turn.Add(1))
		for i := 0; i < len(addresses) && conn == nil; i++ {
			conn, err = new(net.Dialer).DialContext(ctx, network, addresses[(first+i)%len(addresses)])
		}
		return conn, err
	}}
	front := httptest.NewServer(proxy)
	t.Cleanup(front.Close)
	return front.URL
}

func startHAProxy(t *testing.T, addresses []string) string {
	t.Helper()
	manual, err := os.ReadFile(filepath.Join(testkit.Root(), "docs", "fleet.md"))
	require.NoError(t, err)
	_, config, _ := strings.Cut(string(manual), "```haproxy\n")
	config, _, _ = strings.Cut(config, "```")
	front := feedtest.FreeAddress(t)
	config = strings.NewReplacer("10.0.0.1:80", front, "10.0.0.11:8080", addresses[0], "10.0.0.12:8080", addresses[1]).Replace(config)
	testkit.Launch(t, exec.Command(*haproxy, "-db", "-f", testkit.WriteFile(t, t.TempDir(), "haproxy.cfg", config)))
	address := "http://" + front + "/"
	fleettest.AwaitOK(t, address)
	return address
}
