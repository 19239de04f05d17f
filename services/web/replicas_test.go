package web

import (
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/captioner"
	"signwire/captioner/whep"
	"signwire/internal/bus"
	"signwire/services/captioner/channel"
	"signwire/services/fleet/registry"
	"signwire/services/health"
	"signwire/services/settings"
	"signwire/services/telemetry"
	"signwire/test/bustest"
	"signwire/test/wheptest"
)

const (
	trickleType = "application/trickle-ice-sdpfrag"
	trickled    = "a=mid:0\r\na=end-of-candidates\r\n"
)

// replica is a site that is served, with the open channel news and the protected channel board.
type replica struct {
	*Site
	url  string
	stop func()
}

func startReplica(t *testing.T, nats *bustest.Server) *replica {
	t.Helper()
	metrics, log := telemetry.NewMetrics(), slog.New(slog.DiscardHandler)
	connection, err := bus.Join(bus.Options{Addresses: nats.URL}, metrics, log)
	require.NoError(t, err)
	media, err := whep.Listen(whep.Config{Listen: netip.MustParseAddrPort("127.0.0.1:0"), MaxViewers: 10})
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	list := registry.New(connection, registry.Declared{}, func([]registry.Channel) {}, log)
	list.Read(t.Context())
	site := &Site{Metrics: metrics.Handler(), Media: media, Peers: connection, Registry: list, Access: Access{OperatorToken: accessOperator}}
	site.Health = health.New(site.Err)
	for _, declared := range []settings.Channel{{Name: "news"}, {Name: "board", ViewerToken: accessViewer}} {
		record, err := connection.Channel(declared.Name)
		require.NoError(t, err)
		served := channel.New(record, media, metrics)
		live := captioner.Item{Status: &captioner.Status{Notice: captioner.Live}}
		served.OnAir.Air(live, time.Now())
		served.Preview.Air(live, time.Now())
		site.Add(served, func() settings.Channel { return declared })
	}
	ctx, cancel := context.WithCancel(t.Context())
	served := make(chan error, 1)
	go func() { served <- site.Serve(ctx, listener, log) }()
	r := &replica{Site: site, url: "http://" + listener.Addr().String(), stop: sync.OnceFunc(func() {
		cancel()
		require.NoError(t, <-served)
		require.NoError(t, media.Close())
		require.NoError(t, connection.Close())
	})}
	t.Cleanup(r.stop)
	return r
}

// send returns a response whose body has been read.
func (r *replica) send(t *testing.T, method, path, token, contentType, body string) (response http.Response, text string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, r.url+path, strings.NewReader(body))
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", contentType)
	answer, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer answer.Body.Close()
	data, err := io.ReadAll(answer.Body)
	require.NoError(t, err)
	return *answer, string(data)
}

func (r *replica) status(t *testing.T, method, path, token string) int {
	t.Helper()
	response, _ := r.send(t, method, path, token, trickleType, trickled)
	return response.StatusCode
}

// open returns the path of a new session.
func (r *replica) open(t *testing.T, peer *wheptest.Peer, endpoint, token string) string {
	t.Helper()
	peer.Token = token
	require.Equal(t, http.StatusCreated, peer.Post(t, r.url+endpoint), peer.Answer)
	return strings.TrimPrefix(peer.Session, r.url)
}

func TestAnyReplicaAnswersForASessionAsItsHolderWould(t *testing.T) {
	nats := bustest.Start(t)
	holder, other := startReplica(t, nats), startReplica(t, nats)
	viewer := holder.open(t, &wheptest.New(t, "udp").Peer, "/channels/board/whep", accessViewer)
	console := holder.open(t, &wheptest.New(t, "udp").Peer, "/api/channels/news/whep", accessOperator)
	camera := holder.open(t, &wheptest.NewCamera(t, "udp", "video/H264").Peer, "/channels/camera/whip", accessOperator)

	for _, request := range []struct {
		method, path, token, contentType, body string
		want                                   int
	}{
		{http.MethodPatch, viewer, accessViewer, trickleType, trickled, http.StatusNoContent},
		{http.MethodPatch, console, accessOperator, trickleType, trickled, http.StatusNoContent},
		{http.MethodPatch, camera, accessOperator, trickleType, trickled, http.StatusNoContent},
		{http.MethodGet, viewer, accessViewer, "", "", http.StatusNoContent},
		{http.MethodPatch, viewer, accessViewer, trickleType, "a=ice-ufrag:other\r\n", http.StatusUnprocessableEntity},
		{http.MethodPatch, viewer, accessViewer, trickleType, "\xff", http.StatusBadRequest},
		{http.MethodPatch, viewer, accessViewer, "text/\xff", trickled, http.StatusUnsupportedMediaType},
		{http.MethodPut, viewer, accessViewer, "", "", http.StatusMethodNotAllowed},
		{http.MethodDelete, viewer, "", "", "", http.StatusUnauthorized},
		{http.MethodDelete, console, accessViewer, "", "", http.StatusUnauthorized},
		{http.MethodDelete, camera, accessViewer, "", "", http.StatusUnauthorized},
		// An address that needs no token does not reach a session that does.
		{http.MethodDelete, strings.Replace(viewer, "board", "news", 1), "", "", "", http.StatusNotFound},
		{http.MethodDelete, strings.TrimPrefix(console, "/api"), "", "", "", http.StatusNotFound},
		{http.MethodDelete, strings.Replace(camera, "camera/whip", "news/whep", 1), "", "", "", http.StatusNotFound},
		{http.MethodDelete, viewer + "A", accessViewer, "", "", http.StatusNotFound},
		{http.MethodDelete, "/channels/news/whep/%3E", "", "", "", http.StatusNotFound},
	} {
		want, reason := holder.send(t, request.method, request.path, request.token, request.contentType, request.body)
		require.Equal(t, request.want, want.StatusCode, request)
		got, text := other.send(t, request.method, request.path, request.token, request.contentType, request.body)
		require.Equal(t, []any{want.StatusCode, want.Header.Get("Allow"), reason}, []any{got.StatusCode, got.Header.Get("Allow"), text}, request)
	}
	for _, session := range []string{viewer, camera} {
		require.Equal(t, http.StatusOK, other.status(t, http.MethodDelete, session, accessOperator))
		require.Equal(t, http.StatusNotFound, holder.status(t, http.MethodPatch, session, accessOperator))
	}
	holder.stop()
	require.Equal(t, http.StatusNotFound, other.status(t, http.MethodDelete, console, accessOperator))
	nats.Stop()
	require.Eventually(t, func() bool { return other.Peers.Err() != nil }, time.Minute, time.Millisecond)
	require.Equal(t, http.StatusServiceUnavailable, other.status(t, http.MethodDelete, console, accessOperator))
}

func TestADrainRefusesNewSessionsAndMovesThoseItHas(t *testing.T) {
	nats := bustest.Start(t)
	leaving, other := startReplica(t, nats), startReplica(t, nats)
	player, plain := wheptest.New(t, "udp", "session"), wheptest.New(t, "udp")
	moving, ended := leaving.open(t, &player.Peer, "/channels/news/whep", ""), leaving.open(t, &plain.Peer, "/channels/news/whep", "")
	told := func(text string) {
		require.Eventually(t, func() bool {
			return slices.ContainsFunc(player.Messages(), func(message wheptest.Message) bool { return message.Text == text })
		}, time.Minute, time.Millisecond)
	}
	told(`{"type":"alive"}`)

	leaving.BeginDrain()
	require.Equal(t, http.StatusServiceUnavailable, leaving.status(t, http.MethodGet, "/readyz", ""))
	require.Equal(t, http.StatusOK, leaving.status(t, http.MethodGet, "/healthz", ""))
	for endpoint, offer := range map[string]string{"/channels/news/whep": plain.Offer, "/channels/camera/whip": wheptest.NewCamera(t, "udp", "video/H264").Offer} {
		refusal, _ := leaving.send(t, http.MethodPost, endpoint, accessOperator, "application/sdp", offer)
		require.Equal(t, []any{http.StatusServiceUnavailable, "1", true}, []any{refusal.StatusCode, refusal.Header.Get("Retry-After"), refusal.Close})
	}
	events, err := http.Get(leaving.url + "/channels/news/events")
	require.NoError(t, err)
	defer events.Body.Close()
	require.Equal(t, http.StatusOK, events.StatusCode, "an EventSource would not try again")

	drained := make(chan struct{})
	go func() {
		defer close(drained)
		leaving.Drain(t.Context())
	}()
	told(`{"type":"move"}`)
	_, err = io.ReadAll(events.Body)
	require.NoError(t, err)
	require.Eventually(t, func() bool { return leaving.status(t, http.MethodGet, ended, "") == http.StatusNotFound }, time.Minute, 10*time.Millisecond)
	select {
	case <-drained:
		t.Fatal("the drain did not wait for the player")
	default:
	}
	require.Equal(t, http.StatusOK, other.status(t, http.MethodDelete, moving, ""))
	<-drained
}

func TestClientsOfATrustedProxyHaveAllowancesApart(t *testing.T) {
	access := Access{Proxies: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}}
	for hops, want := range map[string]string{
		"10.0.0.1":              "10.0.0.1",
		"203.0.113.9 192.0.2.1": "192.0.2.1",
		"203.0.113.9 10.0.0.1":  "203.0.113.9",
		"198.51.100.1,203.0.113.9,10.0.0.2 10.0.0.1": "203.0.113.9",
		"198.51.100.1 [2001:db8::1]:443 10.0.0.1":    "2001:db8::1",
		"203.0.113.9,unknown 10.0.0.1":               "10.0.0.1",
	} {
		lines := strings.Fields(hops)
		r := &http.Request{RemoteAddr: lines[len(lines)-1] + ":1", Header: http.Header{"X-Forwarded-For": lines[:len(lines)-1]}}
		require.Equal(t, want, access.sender(r).String(), hops)
	}

	g := newGuarded(t)
	g.Access.Proxies = []netip.Prefix{netip.MustParsePrefix("192.0.2.0/24")}
	for count := 0; g.ask("GET /channels", "X-Forwarded-For: 203.0.113.9").Code != http.StatusTooManyRequests; count++ {
		require.Less(t, count, 100*addressRate.burst)
	}
	for range 100 {
		require.Equal(t, http.StatusOK, g.ask("GET /channels", "X-Forwarded-For: 203.0.113.10").Code)
	}
}
