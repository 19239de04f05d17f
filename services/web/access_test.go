package web

import (
	"bufio"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/captioner/subtitle"
	"signwire/captioner/whep"
	"signwire/internal/bus"
	"signwire/internal/secret"
	pb "signwire/proto/signwire/v1"
	"signwire/services/captioner/channel"
	"signwire/services/fleet/fleetstatus"
	"signwire/services/fleet/registry"
	"signwire/services/health"
	"signwire/services/settings"
	"signwire/services/telemetry"
)

const (
	accessOperator = "operator-0123456789abcdef"
	accessViewer   = "viewer+0123456789/abcdef="
	asOperator     = "Authorization: Bearer " + accessOperator
)

// guarded is a site on loopback with the open channel news and the protected channel board.
type guarded struct {
	*Site
	handler http.Handler
	remove  map[string]func()
}

func newGuarded(t *testing.T) *guarded {
	t.Helper()
	metrics, log := telemetry.NewMetrics(), slog.New(slog.DiscardHandler)
	connection, err := bus.Embed(bus.Store{}, metrics, log)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, connection.Close()) })
	media, err := whep.Listen(whep.Config{Listen: netip.MustParseAddrPort("127.0.0.1:0")})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, media.Close()) })

	channels := []settings.Channel{
		{Name: "news", Title: "<b>News</b>", Source: "rtsp://me:hunter2@encoder.example/hunter2", Glossary: "/srv/hunter2.csv", Threshold: 0.5},
		{Name: "board", Source: "/srv/hunter2.mp4", ViewerToken: accessViewer, Threshold: 0.5},
	}
	declared := registry.Declared{Channels: channels, Defaults: settings.Channel{Threshold: 0.5}, ServesViewers: true, Keys: secret.Keys{Sealing: []string{accessOperator}}}
	list := registry.New(connection, declared, func([]registry.Channel) {}, log)
	list.Read(t.Context())
	g := &guarded{remove: map[string]func(){}, Site: &Site{
		Health: health.New(connection.Err), Metrics: metrics.Handler(), Media: media, Registry: list, Fleet: fleetstatus.New(connection, metrics, nil, time.Now),
		Access: Access{OperatorToken: accessOperator, Loopback: true, Hosts: []string{"captions.example"}, Origins: []string{"https://station.example"}},
	}}
	for _, declared := range append(channels, settings.Channel{Name: "camera", Temporary: true}) {
		record, err := connection.Channel(declared.Name)
		require.NoError(t, err)
		served := channel.New(record, media, metrics)
		t.Cleanup(served.Close)
		g.remove[declared.Name] = g.Add(served, func() settings.Channel { return declared })
	}
	g.handler = g.Handler()
	return g
}

// ask takes a request as METHOD PATH [BODY], and headers as NAME: VALUE.
func (g *guarded) ask(request string, headers ...string) *httptest.ResponseRecorder {
	parts := append(strings.SplitN(request, " ", 3), "")
	r := httptest.NewRequest(parts[0], "http://127.0.0.1:8080"+parts[1], strings.NewReader(parts[2]))
	for _, header := range headers {
		if name, value, _ := strings.Cut(header, ": "); name == "Host" {
			r.Host = value
		} else {
			r.Header.Set(name, value)
		}
	}
	response := httptest.NewRecorder()
	g.handler.ServeHTTP(response, r)
	return response
}

// registered reads the routes' patterns from the source, so that a new route cannot escape these tests.
func registered(t *testing.T) (patterns []string) {
	t.Helper()
	files, err := filepath.Glob("*.go")
	require.NoError(t, err)
	for _, name := range slices.DeleteFunc(files, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		source, err := os.ReadFile(name)
		require.NoError(t, err)
		for _, call := range regexp.MustCompile(`routes\.Handle(?:Func)?\((?:"([^"]+)"(\+format\.Name)?,)?`).FindAllSubmatch(source, -1) {
			require.NotEmpty(t, call[1], "%s has a pattern that is not one literal", name)
			if call[2] == nil {
				patterns = append(patterns, string(call[1]))
				continue
			}
			for _, format := range subtitle.Formats() {
				patterns = append(patterns, string(call[1])+format.Name)
			}
		}
	}
	require.Contains(t, patterns, "PUT /api/channels/{name}")
	return patterns
}

// requestsFor returns a request to a channel for each method that a pattern takes.
func requestsFor(pattern, channel string) (requests []string) {
	path := regexp.MustCompile(`\{.*?\}`).ReplaceAllString(strings.ReplaceAll(pattern, "{name}", channel), "x")
	if !strings.HasPrefix(path, "/") {
		return []string{path}
	}
	for _, method := range []string{"GET", "POST", "PATCH", "DELETE"} {
		requests = append(requests, method+" "+path)
	}
	return requests
}

func operators(pattern string) bool {
	return strings.Contains(pattern, "/api/") || strings.Contains(pattern, "/whip")
}

func TestEveryOperatorsRouteNeedsTheTokenAndOurOwnPage(t *testing.T) {
	g := newGuarded(t)
	for _, pattern := range slices.DeleteFunc(registered(t), func(pattern string) bool { return !operators(pattern) }) {
		for _, request := range requestsFor(pattern, "board") {
			for _, header := range []string{"Accept: */*", "Authorization: Bearer ", "Authorization: Bearer " + accessViewer, asOperator + "x", "Cookie: token=" + accessOperator} {
				require.Equal(t, http.StatusUnauthorized, g.ask(request+"?token="+accessOperator, header).Code, "%s with %s", request, header)
			}
			for _, header := range []string{"Origin: https://other.example", "Origin: http://127.0.0.1:9000", "Origin: null", "Sec-Fetch-Site: same-site"} {
				response := g.ask(request, asOperator, header)
				require.Equal(t, http.StatusForbidden, response.Code, "%s with %s", request, header)
				require.Empty(t, response.Header().Get("Access-Control-Allow-Origin"))
			}
			_, path, _ := strings.Cut(request, " ")
			require.Empty(t, g.ask("OPTIONS "+path, "Origin: https://other.example").Header().Get("Access-Control-Allow-Origin"), path)
		}
	}
	for _, origin := range []string{"http://127.0.0.1:8080", "https://captions.example"} {
		require.Equal(t, http.StatusOK, g.ask("GET /api/channels", asOperator, "Origin: "+origin, "Sec-Fetch-Site: same-origin").Code)
	}
	require.Equal(t, http.StatusForbidden, g.ask("DELETE /api/channels/news", asOperator, "Origin: https://other.example", "Sec-Fetch-Site: same-origin").Code)
	g.Access.OperatorToken = ""
	require.Equal(t, http.StatusUnauthorized, g.ask("GET /api/channels", "Authorization: Bearer ").Code)
}

func TestEveryViewersRouteNeedsAProtectedChannelsToken(t *testing.T) {
	g := newGuarded(t)
	for _, pattern := range slices.DeleteFunc(registered(t), func(pattern string) bool { return operators(pattern) || !strings.Contains(pattern, "{name}") }) {
		for _, request := range append(requestsFor(pattern, "board"), requestsFor(pattern, "camera")...) {
			for _, query := range []string{"", "?token=", "?token=" + accessOperator} {
				response := g.ask(request+query, "Authorization: Bearer wrong", "Origin: https://station.example")
				require.Equal(t, http.StatusUnauthorized, response.Code, request+query)
				require.Equal(t, "https://station.example", response.Header().Get("Access-Control-Allow-Origin"))
			}
			_, path, _ := strings.Cut(request, " ")
			preflight := g.ask("OPTIONS " + path)
			require.Equal(t, http.StatusNoContent, preflight.Code)
			require.Contains(t, preflight.Header().Get("Access-Control-Allow-Headers"), "Authorization")
		}
	}
	for request, header := range map[string]string{
		"HEAD /channels/news/events":                             "Origin: https://station.example",
		"HEAD /channels/board/events":                            "Authorization: bearer " + accessViewer,
		"HEAD /channels/board/events?token=" + accessViewer:      "Accept: */*",
		"HEAD /channels/board/events?token=wrong":                asOperator,
		"HEAD /channels/camera/events":                           asOperator,
		"GET /channels/board/captions.vtt?token=" + accessViewer: "Accept: */*",
	} {
		require.Equal(t, http.StatusOK, g.ask(request, header).Code, request)
	}
	require.JSONEq(t, `[{"name": "board", "title": "board", "protected": true}, {"name": "news", "title": "<b>News</b>", "protected": false}]`,
		g.ask("GET /channels").Body.String())
}

func TestLoopbackAnswersOnlyToItsOwnNames(t *testing.T) {
	g := newGuarded(t)
	for host, want := range map[string]int{
		"localhost:8080": http.StatusOK, "LOCALHOST": http.StatusOK, "[::1]:8080": http.StatusOK, "captions.example": http.StatusOK,
		"other.example:8080": http.StatusForbidden, "localhost.other.example": http.StatusForbidden, "127.0.0.1.other.example": http.StatusForbidden,
	} {
		require.Equal(t, want, g.ask("GET /readyz", "Host: "+host).Code, host)
	}
}

func TestOnlyNamedSitesCanWatch(t *testing.T) {
	g := newGuarded(t)
	for _, pattern := range registered(t) {
		if operators(pattern) || !strings.Contains(pattern, "/channels") {
			continue
		}
		for _, request := range requestsFor(pattern, "news") {
			_, path, _ := strings.Cut(request, " ")
			for _, origin := range []string{"https://other.example", "http://station.example", "http://127.0.0.1:9000", "null"} {
				for _, response := range []*httptest.ResponseRecorder{g.ask(request, "Origin: "+origin), g.ask("OPTIONS "+path, "Origin: "+origin)} {
					require.Equal(t, http.StatusForbidden, response.Code, "%s from %s", request, origin)
					require.Empty(t, response.Header().Get("Access-Control-Allow-Origin"))
				}
			}
		}
	}
	for _, origin := range []string{"https://station.example", "http://127.0.0.1:8080", "https://captions.example"} {
		response := g.ask("GET /channels", "Origin: "+origin)
		require.Equal(t, http.StatusOK, response.Code)
		require.Equal(t, origin, response.Header().Get("Access-Control-Allow-Origin"))
	}
	require.Equal(t, "Origin", g.ask("GET /channels").Header().Get("Vary"), "a cache must not give one site another's answer")
	g.Access.Origins = []string{settings.AnyOrigin}
	require.Equal(t, "*", g.ask("GET /channels", "Origin: https://other.example").Header().Get("Access-Control-Allow-Origin"))
}

func TestAnIntranetChannelIsNotServedByAStrangersName(t *testing.T) {
	g := newGuarded(t)
	g.Access.Loopback, g.Access.PlainHTTP = false, true
	for _, host := range []string{"10.0.0.7:8080", "captioner:8080", "studio.local", "captioner.signwire.svc", "captions.example"} {
		require.Equal(t, http.StatusOK, g.ask("GET /channels", "Host: "+host).Code, host)
	}
	const stranger = "Host: other.example:8080"
	require.Equal(t, http.StatusForbidden, g.ask("GET /channels/news/captions.vtt", stranger).Code)
	require.Equal(t, http.StatusOK, g.ask("GET /channels", stranger, asOperator).Code)
	require.Equal(t, http.StatusOK, g.ask("GET /readyz", stranger).Code)
	g.Access.Proxies = []netip.Prefix{netip.MustParsePrefix("192.0.2.0/24")}
	require.Equal(t, http.StatusOK, g.ask("GET /channels", stranger).Code, "httptest's requests come from that network")
}

func TestStrangersSeeStatesButNotCauses(t *testing.T) {
	g := newGuarded(t)
	g.Access.Exposed = true
	g.Health.Report("news", &pb.Status{Stage: "ingest", State: pb.State_STATE_DOWN, Detail: "encoder.example refused"})
	require.JSONEq(t, `{"ready": true, "channels": {"news": {"ingest": {"state": "down"}}}}`, g.ask("GET /readyz").Body.String())
	require.Regexp(t, "encoder.example refused|not heard from", g.ask("GET /readyz", asOperator).Body.String())
}

func TestRemovingAChannelEndsItsStreams(t *testing.T) {
	g := newGuarded(t)
	server := httptest.NewServer(g.handler)
	defer server.Close()
	response, err := http.Get(server.URL + "/channels/news/events")
	require.NoError(t, err)
	defer response.Body.Close()
	g.remove["news"]()
	_, err = io.ReadAll(response.Body)
	require.NoError(t, err)
	require.Equal(t, http.StatusNotFound, g.ask("GET /channels/news/events").Code)
}

func TestAFloodIsRefusedButNotTheOperator(t *testing.T) {
	g := newGuarded(t)
	// However slow the machine, it asks faster than the allowance fills.
	flood := func(least int, request string, headers ...string) {
		for count := 0; ; count++ {
			if response := g.ask(request, headers...); response.Code == http.StatusTooManyRequests {
				require.GreaterOrEqual(t, count, least)
				require.NotEmpty(t, response.Header().Get("Retry-After"))
				return
			}
			require.Less(t, count, 100*least, request)
		}
	}
	flood(addressRate.burst, "GET /api/channels", "Authorization: Bearer wrong")
	require.Equal(t, http.StatusOK, g.ask("GET /api/channels", asOperator).Code)
	require.Equal(t, http.StatusOK, g.ask("GET /readyz").Code, "a load balancer asks from the same address as its clients")
	flood(changeRate.burst, "PUT /api/channels/news {", asOperator)
	flood(operatorRate.burst/10, "GET /api/channels/missing", asOperator)
}

func TestEachClientHasItsOwnAllowance(t *testing.T) {
	var rates addressRates
	now := time.Now()
	for range addressRate.burst {
		require.True(t, rates.allow(addressOf("[2001:db8::1]:1"), now))
	}
	require.False(t, rates.allow(addressOf("[2001:db8::2]:2"), now), "one subscriber's addresses count as one")
	for i := range maxAddresses + 10 {
		require.True(t, rates.allow(addressOf(fmt.Sprintf("[2001:db8:1:%x::1]:1", i)), now))
	}
	require.Len(t, rates.buckets, maxAddresses+1)
	require.True(t, rates.allow(addressOf("[2001:db8::1]:1"), now.Add(time.Minute)))
	require.Len(t, rates.buckets, 1)
}

func TestOversizedBodiesAndSurplusConnectionsAreRefused(t *testing.T) {
	server := httptest.NewUnstartedServer(newGuarded(t).handler)
	server.Config.ConnState = closeBeyond(2)
	server.Start()
	defer server.Close()
	send := func(request string) (string, error) {
		conn, err := net.Dial("tcp", server.Listener.Addr().String())
		require.NoError(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		_, _ = io.WriteString(conn, request)
		return bufio.NewReader(conn).ReadString('\n')
	}
	const get, put = "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n", "PUT /api/channels/news HTTP/1.1\r\nHost: localhost\r\n" + asOperator + "\r\n"
	for range 2 {
		status, err := send(get)
		require.NoError(t, err)
		require.Contains(t, status, " 200 ")
	}
	_, err := send(get)
	require.Error(t, err)

	server = httptest.NewServer(server.Config.Handler)
	defer server.Close()
	for _, request := range []string{
		put + "Content-Length: 1000000000\r\n\r\n",
		put + fmt.Sprintf("Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n", largestChange+1, strings.Repeat(" ", largestChange+1)),
	} {
		status, err := send(request)
		require.NoError(t, err)
		require.Contains(t, status, " 413 ")
	}
}
