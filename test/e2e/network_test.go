package e2e

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signwire/test/browsertest"
	"signwire/test/bustest"
	"signwire/test/fleettest"
	"signwire/test/nettest"
	"signwire/test/testkit"
)

// The addresses of the test's own network. The kernel would answer from only one of the server's two in each family.
const (
	viewerIPv4, viewerIPv6 = "10.0.0.9", "fd00::9"
	serverIPv4, serverIPv6 = "10.0.0.2", "fd00::2"
	secondIPv4, secondIPv6 = "10.0.0.3", "fd00::3"
	publicIPv4, publicIPv6 = "203.0.113.7", "2001:db8::7"
)

// Half of the sessions publish, and a captioner takes eight publishers.
const sessionsAtOnce = 16

// session is what testdata/routes.js tries. Its route is a pattern for the candidates that the browser can reach.
type session struct {
	Endpoint string `json:"endpoint"`
	Token    string `json:"token"`
	Route    string `json:"route"`
}

// The browsers and NATS are on the test's own host, and so is one captioner on loopback. The others are on a second host.
func TestBrowsersReachEveryKindOfDeployment(t *testing.T) {
	if !nettest.Isolate(t, "SIGNWIRE_TEST_PROGRAMS="+filepath.Dir(fleettest.Program(t))) {
		return
	}
	own, remote := nettest.Connect(t)
	own.IP(t, "address add "+viewerIPv4+"/24 dev eth0", "address add "+viewerIPv6+"/64 dev eth0 nodad",
		"address add "+publicIPv4+" dev lo", "address add "+publicIPv6+" dev lo",
		// A browser uses only the interface of its default route.
		"route add default via "+serverIPv4, "route add default via "+serverIPv6)
	remote.IP(t, "address add "+serverIPv4+"/24 dev eth0", "address add "+serverIPv6+"/64 dev eth0 nodad",
		// Addresses that viewers cannot reach, as Docker's bridges have.
		"link add name docker0 type veth", "link set docker0 up",
		"address add 172.17.0.1/16 dev docker0", "address add 172.18.0.1/16 dev docker0", "address add 172.19.0.1/16 dev docker0")

	nats := bustest.StartWith(t, func(options *server.Options) { options.Host = viewerIPv4 })
	card := testkit.FFmpeg(t, "card.mp4", strings.Fields("-f lavfi -i testsrc2=s=160x90:r=5:d=4 -pix_fmt yuv420p -c:v libx264 -bf 0 -g 5")...)
	loopback := relayStages(t, nats.URL, card)
	onRemote := func(flags ...string) *fleettest.Service {
		arguments := append([]string{"serve", "captioner", "--nats", nats.URL}, flags...)
		captioner := fleettest.Start(t, remote.Enter(fleettest.Signwire(t, arguments...)))
		printed, err := url.Parse(captioner.URL)
		require.NoError(t, err)
		captioner.URL = "http://" + serverIPv4 + ":" + printed.Port() + "/"
		testkit.Eventually(t, "a picture on the new captioner", func() bool { return takesViewers(t, captioner) })
		return captioner
	}
	behindNAT := func(public, private string, port uint16) *fleettest.Service {
		nettest.Forward(t, netip.AddrPortFrom(netip.MustParseAddr(public), port), netip.AddrPortFrom(netip.MustParseAddr(private), port))
		return onRemote("--listen", "[::]:0", "--public-ip", public, "--media-port", fmt.Sprint(port))
	}
	direct, nat4, nat6 := onRemote("--listen", "0.0.0.0:0"), behindNAT(publicIPv4, serverIPv4, 8189), behindNAT(publicIPv6, serverIPv6, 8190)
	// These come after the start, as a floating address does.
	remote.IP(t, "address add "+secondIPv4+"/24 dev eth0", "address add "+secondIPv6+"/64 dev eth0 nodad")

	script, err := os.ReadFile("testdata/routes.js")
	require.NoError(t, err)
	for name, open := range map[string]func(testing.TB, string) *browsertest.Stock{"Chromium": browsertest.StockChromium, "Firefox": browsertest.StockFirefox} {
		t.Run(name, func(t *testing.T) {
			browser := open(t, string(script))
			anyRoute := []string{""}
			for _, c := range []struct {
				name      string
				captioner *fleettest.Service
				routes    []string
			}{
				// Each is shown all of the server's IPv4 addresses, and cannot fall back on TCP or IPv6.
				{"twelve over UDP", direct, slices.Repeat([]string{` udp \d+ [\d.]+ `}, 12)},
				{"each route alone", direct, routesTo(serverIPv4, secondIPv4, serverIPv6, secondIPv6)},
				{"a public IPv4 address", nat4, append(routesTo(publicIPv4), anyRoute...)},
				{"a public IPv6 address", nat6, append(routesTo(publicIPv6), anyRoute...)},
				{"loopback", loopback, anyRoute},
			} {
				t.Run(c.name, func(t *testing.T) { requireMedia(t, browser, c.captioner, c.routes) })
			}
			t.Run("the player on loopback", func(t *testing.T) {
				var shown string
				browser.Call(t, &shown, "play", loopback.URL, "main")
				require.Equal(t, "a moving picture", shown)
				loopback.Ask(t, operatorToken, `POST api/channels/main/control {"type": "type", "text": "Hello `+name+`"}`, http.StatusNoContent)
				browser.Call(t, &shown, "hear", name)
				require.Equal(t, "Hello "+name, shown)
			})
		})
	}
}

func routesTo(addresses ...string) (routes []string) {
	for _, address := range addresses {
		routes = append(routes, ` udp \d+ `+address+" ", ` tcp \d+ `+address+" ")
	}
	return routes
}

// requireMedia has a browser watch over each route, and publish over it.
func requireMedia(t *testing.T, browser *browsertest.Stock, captioner *fleettest.Service, routes []string) {
	t.Helper()
	// WHIP takes no offer from another site's page.
	site := browser.Proxy(t, captioner.URL)
	var sessions []session
	for _, route := range routes {
		for _, endpoint := range []string{"main/whep", "camera-" + strings.ToLower(rand.Text()[:8]) + "/whip"} {
			sessions = append(sessions, session{Endpoint: site + "channels/" + endpoint, Token: operatorToken, Route: route})
		}
	}
	for batch := range slices.Chunk(sessions, sessionsAtOnce) {
		var outcomes []string
		browser.Call(t, &outcomes, "tryAll", batch)
		for i, tried := range batch {
			assert.Equal(t, "media flows", outcomes[i], "%s over %q", path.Base(tried.Endpoint), tried.Route)
		}
	}
}
