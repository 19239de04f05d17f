package whep

import (
	"bytes"
	"context"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	"signwire/internal/whep/wheptest"
	pb "signwire/proto/signwire/v1"
)

const patience = time.Minute

type audience struct {
	down             atomic.Bool
	viewers, dropped atomic.Int64
	messages         chan []byte
}

func (a *audience) Live() bool         { return !a.down.Load() }
func (a *audience) Viewers(change int) { a.viewers.Add(int64(change)) }
func (a *audience) Sent(time.Duration) {}
func (a *audience) Dropped()           { a.dropped.Add(1) }

func (a *audience) Messages(context.Context, string) <-chan []byte { return a.messages }

func serve(t *testing.T, config Config) (stream *Stream, channel *audience, endpoint string) {
	t.Helper()
	config.Listen = netip.MustParseAddrPort("127.0.0.1:0")
	server, err := Listen(config)
	require.NoError(t, err)
	channel = &audience{messages: make(chan []byte, 1)}
	stream = server.NewStream(channel)
	routes := http.NewServeMux()
	routes.HandleFunc("/whep", stream.ServeEndpoint)
	routes.HandleFunc("/whep/{id}", func(w http.ResponseWriter, r *http.Request) { stream.ServeSession(w, r, r.PathValue("id")) })
	web := httptest.NewServer(routes)
	t.Cleanup(func() {
		web.Close()
		require.NoError(t, server.Close())
		require.Zero(t, channel.viewers.Load())
	})
	return stream, channel, web.URL + "/whep"
}

func video(at time.Duration, keyframe bool) *pb.Video {
	data := append([]byte{0, 0, 0, 1, 0x41}, bytes.Repeat([]byte{byte(at/time.Second) | 0x80}, 5000)...)
	return &pb.Video{Header: &pb.Header{MediaTime: durationpb.New(at)}, Data: data, Keyframe: keyframe}
}

func request(t *testing.T, method, address, contentType, body string) (int, http.Header) {
	t.Helper()
	r, err := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(body))
	require.NoError(t, err)
	r.Header.Set("Content-Type", contentType)
	r.Header.Set("Authorization", "Bearer anything")
	response, err := http.DefaultClient.Do(r)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	return response.StatusCode, response.Header
}

func eventually(t *testing.T, met func() bool) {
	t.Helper()
	require.Eventually(t, met, patience, 5*time.Millisecond)
}

func TestLateViewerCatchesUpAndThenFollowsMediaTime(t *testing.T) {
	for _, network := range []string{"udp", "tcp"} {
		t.Run(network, func(t *testing.T) {
			stream, channel, endpoint := serve(t, Config{MostViewers: 1})
			stream.Write(video(1*time.Second, true))
			stream.Write(video(2*time.Second, true))
			stream.Write(video(3*time.Second, false))
			channel.messages <- []byte("hello")
			viewer := wheptest.New(t, network, "captions").Watch(t, endpoint)
			eventually(t, func() bool { return len(viewer.Frames()) == 2 && len(viewer.Messages()) == 1 })
			stream.Write(video(4*time.Second, false))
			eventually(t, func() bool { return len(viewer.Frames()) == 3 })

			for i, want := range []uint32{270_000 - 90, 270_000, 360_000} {
				require.Equal(t, want, viewer.Frames()[i].Timestamp)
				require.Equal(t, video(time.Duration(2+i)*time.Second, false).Data, viewer.Frames()[i].AnnexB)
			}
			require.Equal(t, "hello", viewer.Messages()[0].Text)
		})
	}
}

func TestSessionLifecycle(t *testing.T) {
	stream, channel, endpoint := serve(t, Config{MostViewers: 1})
	stream.Write(video(0, true))
	viewer := wheptest.New(t, "udp").Watch(t, endpoint)
	eventually(t, func() bool { return len(viewer.Frames()) == 1 })
	require.Regexp(t, `/whep/[A-Z2-7]{26}$`, viewer.Session)

	status, header := request(t, http.MethodPost, endpoint, typeSDP, viewer.Offer)
	require.Equal(t, http.StatusServiceUnavailable, status)
	require.NotEmpty(t, header.Get("Retry-After"))

	for _, step := range []struct {
		method, contentType, body string
		want                      int
	}{
		{http.MethodOptions, "", "", http.StatusNoContent},
		{http.MethodPatch, typeTrickle, "a=end-of-candidates\r\n", http.StatusNoContent},
		{http.MethodPatch, typeTrickle, "a=ice-ufrag:another\r\n", http.StatusUnprocessableEntity},
		{http.MethodPatch, "text/plain", "", http.StatusUnsupportedMediaType},
		{http.MethodPut, "", "", http.StatusMethodNotAllowed},
		{http.MethodDelete, "", "", http.StatusOK},
		{http.MethodDelete, "", "", http.StatusNotFound},
	} {
		status, header := request(t, step.method, viewer.Session, step.contentType, step.body)
		require.Equal(t, step.want, status, step)
		require.Equal(t, "*", header.Get("Access-Control-Allow-Origin"))
	}
	require.Zero(t, channel.viewers.Load())
}

func TestOffersThatAreRefused(t *testing.T) {
	_, channel, endpoint := serve(t, Config{MostViewers: 1})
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
		"too large":  {typeSDP, strings.Repeat(offer, 100), http.StatusRequestEntityTooLarge},
	} {
		status, _ := request(t, http.MethodPost, endpoint, c.contentType, c.body)
		require.Equal(t, c.want, status, name)
	}
	channel.down.Store(true)
	status, header := request(t, http.MethodPost, endpoint, typeSDP+"; charset=utf-8", offer)
	require.Equal(t, http.StatusConflict, status)
	require.NotEmpty(t, header.Get("Retry-After"))
}

func TestOfferThatLacksAnyOneLineIsNoServerError(t *testing.T) {
	_, _, endpoint := serve(t, Config{MostViewers: 1000})
	lines := slices.Collect(strings.Lines(wheptest.New(t, "udp", "captions").Offer))
	for i, line := range lines {
		status, _ := request(t, http.MethodPost, endpoint, typeSDP, strings.Join(slices.Concat(lines[:i], lines[i+1:]), ""))
		require.Contains(t, []int{http.StatusCreated, http.StatusBadRequest}, status, "without %q", line)
	}
}

func TestPublicAddressIsOffered(t *testing.T) {
	_, _, endpoint := serve(t, Config{MostViewers: 1, PublicIP: netip.MustParseAddr("127.0.0.2")})
	viewer := wheptest.New(t, "udp").Watch(t, endpoint)
	require.Regexp(t, `udp \d+ 127\.0\.0\.2 \d+ typ host\r\n.* tcp \d+ 127\.0\.0\.2 \d+ typ host tcptype passive`, viewer.Answer)
}

func TestSessionEndsBeforeANonceIsLikelyToRepeat(t *testing.T) {
	stream, channel, endpoint := serve(t, Config{MostViewers: 1})
	viewer := wheptest.New(t, "udp", "captions").Watch(t, endpoint)
	id := viewer.Session[strings.LastIndexByte(viewer.Session, '/')+1:]
	stream.server.find(id).messages.Store(mostMessages)
	channel.messages <- []byte("one too many")
	eventually(t, func() bool { return stream.server.find(id) == nil })
	require.Empty(t, viewer.Messages())
}

func TestOnlyTheSlowViewerLosesFramesUntilAKeyframe(t *testing.T) {
	stream, channel, _ := serve(t, Config{})
	slow, _ := stream.join()
	defer stream.leave(slow)
	quick, _ := stream.join()
	defer stream.leave(quick)
	write := func(keyframe bool) {
		stream.Write(video(0, keyframe))
		require.Len(t, quick.frames, 1)
		<-quick.frames
	}
	for i := range viewerQueue + 1 {
		write(i == 0)
	}
	<-slow.frames
	write(false)
	require.EqualValues(t, 2, channel.dropped.Load())
	write(true)
	require.Len(t, slow.frames, viewerQueue)
}

func TestRTPTimeWraps(t *testing.T) {
	require.EqualValues(t, 3003, RTPTime(33367*time.Microsecond))
	require.EqualValues(t, 14*3600*90000-1<<32, RTPTime(14*time.Hour))
	require.EqualValues(t, 90000, RTPTime(9000*time.Hour+time.Second)-RTPTime(9000*time.Hour))
}
