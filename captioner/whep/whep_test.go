package whep

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "signwire/proto/signwire/v1"
	"signwire/test/wheptest"
)

const (
	patience  = time.Minute
	frameTime = 40 * time.Millisecond
)

// station is a stream on a real server, and its audience.
type station struct {
	*Stream
	endpoint string
	down     atomic.Bool
	watching atomic.Int64
	text     chan []byte

	lock  sync.Mutex
	drops map[string]int
}

func (s *station) Live() bool         { return !s.down.Load() }
func (s *station) Viewers(change int) { s.watching.Add(int64(change)) }
func (s *station) Sent(time.Duration) {}

func (s *station) Messages(context.Context, string) <-chan []byte { return s.text }

func (s *station) Dropped(kind, reason string) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.drops[kind+" "+reason]++
}

func (s *station) dropped(kindAndReason string) int {
	s.lock.Lock()
	defer s.lock.Unlock()
	return s.drops[kindAndReason]
}

// watch waits until the viewer has joined, so that it gets all that is written afterwards.
func (s *station) watch(t *testing.T, viewer *wheptest.Viewer) *wheptest.Viewer {
	t.Helper()
	others := s.watching.Load()
	viewer.Watch(t, s.endpoint)
	eventually(t, func() bool { return s.watching.Load() > others && viewer.Connected() })
	return viewer
}

func listen(t *testing.T, config Config) *Server {
	t.Helper()
	config.Listen = netip.MustParseAddrPort("127.0.0.1:0")
	server, err := Listen(config)
	require.NoError(t, err)
	t.Cleanup(func() {
		require.NoError(t, server.Close())
		require.Empty(t, server.sessions)
	})
	return server
}

func serve(t *testing.T, newStream func(Audience) *Stream) *station {
	t.Helper()
	s := &station{text: make(chan []byte, 1), drops: map[string]int{}}
	s.Stream = newStream(s)
	routes := http.NewServeMux()
	routes.HandleFunc("/whep", s.ServeEndpoint)
	routes.HandleFunc("/whep/{id}", func(w http.ResponseWriter, r *http.Request) { s.ServeSession(w, r, r.PathValue("id")) })
	web := httptest.NewServer(routes)
	t.Cleanup(func() {
		web.Close()
		s.Close()
		require.Zero(t, s.watching.Load())
	})
	s.endpoint = web.URL + "/whep"
	return s
}

func serveFor(t *testing.T, viewers int) *station {
	t.Helper()
	return serve(t, listen(t, Config{MaxViewers: viewers}).NewStream)
}

// video is the frame with a number, at 25 a second. Its bytes tell it from its neighbours.
func video(number, size int, keyframe bool) *pb.Video {
	data := append([]byte{0, 0, 0, 1, 0x41}, bytes.Repeat([]byte{byte(number) | 0x80}, size)...)
	return &pb.Video{Header: &pb.Header{MediaTime: durationpb.New(time.Duration(number) * frameTime)}, Data: data, Keyframe: keyframe}
}

func audio(at time.Duration) *pb.Audio {
	return &pb.Audio{Header: &pb.Header{MediaTime: durationpb.New(at)}, Data: []byte(at.String())}
}

type reply struct {
	status int
	header http.Header
	body   string
}

func request(t *testing.T, method, address, contentType, body string) reply {
	t.Helper()
	r, err := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(body))
	require.NoError(t, err)
	r.Header.Set("Content-Type", contentType)
	response, err := http.DefaultClient.Do(r)
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return reply{response.StatusCode, response.Header, string(text)}
}

func eventually(t *testing.T, met func() bool) {
	t.Helper()
	require.Eventually(t, met, patience, 2*time.Millisecond)
}

func TestSessionLifecycle(t *testing.T) {
	t.Parallel()
	s := serveFor(t, 1)
	viewer := s.watch(t, wheptest.New(t, "udp"))
	require.Regexp(t, `/whep/[A-Z2-7]{36}$`, viewer.Session)
	require.Regexp(t, `(?s) udp \d+ 127\.0\.0\.1 .*a=end-of-candidates`, viewer.Answer)
	require.Regexp(t, `(?s) tcp \d+ 127\.0\.0\.1 .*a=end-of-candidates`, viewer.Answer)

	full := request(t, http.MethodPost, s.endpoint, typeSDP, viewer.Offer)
	require.Equal(t, http.StatusServiceUnavailable, full.status)
	require.NotEmpty(t, full.header.Get("Retry-After"))
	another := serve(t, s.server.NewStream)
	require.Equal(t, http.StatusNotFound, request(t, http.MethodDelete, strings.Replace(viewer.Session, s.endpoint, another.endpoint, 1), "", "").status)

	credentials := strings.Join(iceCredentials(viewer.Offer)[:2], "\r\n")
	for _, step := range []struct {
		method, contentType, body string
		want                      int
	}{
		{http.MethodGet, "", "", http.StatusNoContent},
		{http.MethodPatch, typeTrickle, credentials + "\r\nm=video 9 UDP/TLS/RTP/SAVPF 0\r\na=mid:0\r\na=candidate:1 1 udp 1 127.0.0.1 9 typ host\r\n", http.StatusNoContent},
		{http.MethodPatch, typeTrickle, "a=end-of-candidates\r\n", http.StatusNoContent},
		{http.MethodPatch, typeTrickle, "a=ice-ufrag:another\r\n", http.StatusUnprocessableEntity},
		{http.MethodPatch, typeTrickle, "hello", http.StatusBadRequest},
		{http.MethodPatch, typeTrickle, strings.Repeat("a=b\n", maxBody), http.StatusRequestEntityTooLarge},
		{http.MethodPatch, "text/plain", "", http.StatusUnsupportedMediaType},
		{http.MethodPut, "", "", http.StatusMethodNotAllowed},
		{http.MethodDelete, "", "", http.StatusOK},
		{http.MethodDelete, "", "", http.StatusNotFound},
	} {
		require.Equal(t, step.want, request(t, step.method, viewer.Session, step.contentType, step.body).status, "%s %.40s", step.method, step.body)
	}
	require.Zero(t, s.watching.Load())

	again := request(t, http.MethodPost, s.endpoint+"?token=a%2Bb", typeSDP, viewer.Offer)
	require.Equal(t, http.StatusCreated, again.status, "the place is free again")
	require.Regexp(t, `^/whep/\w{36}\?token=a%2Bb$`, again.header.Get("Location"))
}

func TestOffersThatAreRefused(t *testing.T) {
	t.Parallel()
	s := serveFor(t, 1)
	offer := wheptest.New(t, "udp").Offer
	for name, c := range map[string]struct {
		contentType, body string
		want              int
	}{
		"wrong type": {"text/plain", offer, http.StatusUnsupportedMediaType},
		"empty":      {typeSDP, "", http.StatusBadRequest},
		"not SDP":    {typeSDP, "hello", http.StatusBadRequest},
		"no H.264":   {typeSDP, strings.ReplaceAll(offer, "H264", "H263"), http.StatusBadRequest},
		"only sends": {typeSDP, strings.ReplaceAll(offer, "recvonly", "sendonly"), http.StatusBadRequest},
		"many parts": {typeSDP, offer + strings.Repeat("m=audio 0 UDP/TLS/RTP/SAVPF 0\r\n", maxSections), http.StatusBadRequest},
		"too large":  {typeSDP, strings.Repeat(offer, 100), http.StatusRequestEntityTooLarge},
	} {
		require.Equal(t, c.want, request(t, http.MethodPost, s.endpoint, c.contentType, c.body).status, name)
	}
	s.down.Store(true)
	down := request(t, http.MethodPost, s.endpoint, typeSDP+"; charset=utf-8", offer)
	require.Equal(t, http.StatusConflict, down.status)
	require.NotEmpty(t, down.header.Get("Retry-After"))
}

func TestOfferThatLacksAnyOneLineIsNoServerError(t *testing.T) {
	t.Parallel()
	s := serveFor(t, 1000)
	lines := slices.Collect(strings.Lines(wheptest.New(t, "udp", "captions").Offer))
	for i, line := range lines {
		answer := request(t, http.MethodPost, s.endpoint, typeSDP, strings.Join(slices.Concat(lines[:i], lines[i+1:]), ""))
		require.Contains(t, []int{http.StatusCreated, http.StatusBadRequest}, answer.status, "without %q", line)
	}
}

func TestAnswerOnlySends(t *testing.T) {
	t.Parallel()
	s := serveFor(t, 3)
	offer := wheptest.New(t, "udp").Offer
	for _, direction := range []string{"a=recvonly\r\n", "a=sendrecv\r\n", ""} {
		answer := request(t, http.MethodPost, s.endpoint, typeSDP, strings.ReplaceAll(offer, "a=recvonly\r\n", direction))
		require.Equal(t, 2, strings.Count(answer.body, "a=sendonly"), "to %q: %s", direction, answer.body)
	}
}

func TestConsoleGetsInWhenTheHouseIsFull(t *testing.T) {
	t.Parallel()
	server := listen(t, Config{MaxViewers: 1})
	public, console := serve(t, server.NewStream), serve(t, server.NewOperatorStream)
	public.watch(t, wheptest.New(t, "udp"))
	require.Equal(t, http.StatusServiceUnavailable, wheptest.New(t, "udp").Post(t, public.endpoint))
	console.watch(t, wheptest.New(t, "udp"))
}

func TestClosingAStreamEndsOnlyItsSessions(t *testing.T) {
	t.Parallel()
	server := listen(t, Config{MaxViewers: 3})
	closed, open := serve(t, server.NewStream), serve(t, server.NewStream)
	gone, stays := closed.watch(t, wheptest.New(t, "udp")), open.watch(t, wheptest.New(t, "udp"))
	closed.Close()
	require.Zero(t, closed.watching.Load())
	require.Equal(t, http.StatusNotFound, request(t, http.MethodGet, gone.Session, "", "").status)
	require.Equal(t, http.StatusConflict, request(t, http.MethodPost, closed.endpoint, typeSDP, gone.Offer).status)
	open.Write(video(0, 100, true))
	eventually(t, func() bool { return len(stays.Frames()) == 1 })
}

func TestSessionEndsBeforeANonceIsLikelyToRepeat(t *testing.T) {
	t.Parallel()
	s := serveFor(t, 1)
	viewer := s.watch(t, wheptest.New(t, "udp", "captions"))
	s.mutex.Lock()
	for v := range s.viewers {
		v.messages.Store(maxMessages)
	}
	s.mutex.Unlock()
	s.text <- []byte("one too many")
	eventually(t, func() bool { return s.watching.Load() == 0 })
	require.Empty(t, viewer.Messages())
}

func TestRTPTimeWraps(t *testing.T) {
	require.EqualValues(t, 3003, RTPTime(33367*time.Microsecond))
	require.EqualValues(t, 14*3600*90000-1<<32, RTPTime(14*time.Hour))
	require.EqualValues(t, 90000, RTPTime(9000*time.Hour+time.Second)-RTPTime(9000*time.Hour))
}

func FuzzParseOffer(f *testing.F) {
	f.Add("v=0\r\no=- 1 1 IN IP4 0.0.0.0\r\ns=-\r\nt=0 0\r\nm=video 9 UDP/TLS/RTP/SAVPF 96\r\na=rtpmap:96 H264/90000\r\n"+
		"a=candidate:1 1 udp 1 127.0.0.1 9 typ host\r\na=ice-ufrag:u\r\na=sendrecv\r\n", true)
	f.Fuzz(func(t *testing.T, text string, publishes bool) {
		isFragment(text)
		direction := map[bool]string{true: sendOnly, false: receiveOnly}[publishes]
		parsed, err := parseOffer(text, direction)
		if err != nil {
			require.ErrorIs(t, err, errBadOffer)
			return
		}
		_, _ = publishedVideo(parsed)
		for _, media := range slices.Concat(parsed.video, parsed.audio) {
			require.Equal(t, direction, directionOf(media.Attributes))
			_, named := media.Attribute("candidate")
			require.False(t, named)
		}
	})
}
