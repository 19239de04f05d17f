package whep

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pion/rtcp"
	"github.com/pion/rtp"
	"github.com/pion/webrtc/v3"
	"github.com/stretchr/testify/require"

	"signwire/test/wheptest"
)

// studio takes one publisher at a time.
type studio struct {
	endpoint string

	mutex     sync.Mutex
	publisher *Publisher
	takeOff   context.CancelFunc
	sequences map[string][]uint16
	report    [2]uint64
}

func openStudio(t *testing.T) *studio {
	t.Helper()
	server, s := listen(t, Config{}), &studio{sequences: map[string][]uint16{}}
	routes := http.NewServeMux()
	routes.HandleFunc("/{name}", func(w http.ResponseWriter, r *http.Request) {
		server.ServePublisherEndpoint(w, r, r.PathValue("name"), func(p *Publisher) (Receiver, <-chan struct{}) {
			s.mutex.Lock()
			defer s.mutex.Unlock()
			if s.publisher != nil && s.publisher.Life().Err() == nil {
				w.WriteHeader(http.StatusConflict)
				return nil, nil
			}
			onAir, takeOff := context.WithCancel(p.Life())
			s.publisher, s.takeOff = p, takeOff
			return s, onAir.Done()
		})
	})
	routes.HandleFunc("/{name}/{id}", func(w http.ResponseWriter, r *http.Request) {
		server.ServePublisherSession(w, r, r.PathValue("name"), r.PathValue("id"))
	})
	web := httptest.NewServer(routes)
	t.Cleanup(web.Close)
	s.endpoint = web.URL + "/camera"
	return s
}

func (s *studio) WriteRTP(mimeType string, packet *rtp.Packet) {
	s.with(func() { s.sequences[mimeType] = append(s.sequences[mimeType], packet.SequenceNumber) })
}

func (s *studio) WriteSenderReport(_ string, ntpTime uint64, rtpTime uint32) {
	s.with(func() { s.report = [2]uint64{ntpTime, uint64(rtpTime)} })
}

func (s *studio) with(use func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	use()
}

// deliver sends a packet until it has arrived, since one sent during the handshake is lost.
func (s *studio) deliver(t *testing.T, track *webrtc.TrackLocalStaticRTP, sequence uint16) {
	t.Helper()
	eventually(t, func() (arrived bool) {
		_ = track.WriteRTP(&rtp.Packet{Header: rtp.Header{Version: 2, SequenceNumber: sequence}, Payload: []byte{1}})
		s.with(func() { arrived = slices.Contains(s.sequences[track.Codec().MimeType], sequence) })
		return arrived
	})
}

func awaitFeedback[P rtcp.Packet](t *testing.T, camera *wheptest.Camera, match func(P) bool) {
	t.Helper()
	eventually(t, func() bool {
		return slices.ContainsFunc(camera.Feedback(), func(packet rtcp.Packet) bool {
			feedback, found := packet.(P)
			return found && match(feedback)
		})
	})
}

func TestPublisherIsAskedForLostPacketsAndKeyframes(t *testing.T) {
	for videoType, network := range map[string]string{webrtc.MimeTypeH264: "udp", webrtc.MimeTypeVP8: "tcp"} {
		t.Run(network, func(t *testing.T) {
			t.Parallel()
			s := openStudio(t)
			camera := wheptest.NewCamera(t, network, videoType).Publish(t, s.endpoint)
			require.Equal(t, 2, strings.Count(camera.Answer, "a=recvonly"))
			s.deliver(t, camera.Audio, 1)
			s.deliver(t, camera.Video, 1)
			s.deliver(t, camera.Video, 200)
			awaitFeedback(t, camera, func(nack *rtcp.TransportLayerNack) bool { return nack.Nacks[0].PacketID == 2 })
			s.deliver(t, camera.Video, 2)

			s.with(func() { s.publisher.RequestKeyframe() })
			awaitFeedback(t, camera, func(request *rtcp.PictureLossIndication) bool { return request.MediaSSRC == camera.VideoSSRC })
			camera.Say(t, &rtcp.SenderReport{SSRC: camera.VideoSSRC, NTPTime: 7, RTPTime: 8})
			eventually(t, func() (reported bool) {
				s.with(func() { reported = s.report == [2]uint64{7, 8} })
				return reported
			})
		})
	}
}

func TestPublisherAndItsChannelEndTogether(t *testing.T) {
	t.Parallel()
	s := openStudio(t)
	camera := wheptest.NewCamera(t, "udp", webrtc.MimeTypeH264).Publish(t, s.endpoint)
	for range maxPublishers + 1 {
		require.Equal(t, http.StatusConflict, request(t, http.MethodPost, s.endpoint, typeSDP, camera.Offer).status, "a refusal keeps no place")
	}
	require.Equal(t, http.StatusNoContent, request(t, http.MethodPatch, camera.Session, typeTrickle, "a=end-of-candidates").status)
	require.Equal(t, http.StatusNotFound, request(t, http.MethodDelete, strings.Replace(camera.Session, "/camera/", "/another/", 1), "", "").status)
	require.Equal(t, http.StatusOK, request(t, http.MethodDelete, camera.Session, "", "").status)

	next := wheptest.NewCamera(t, "udp", webrtc.MimeTypeH264).Publish(t, s.endpoint)
	s.with(func() { s.takeOff() })
	eventually(t, func() bool { return request(t, http.MethodGet, next.Session, "", "").status == http.StatusNotFound })
}

func TestPublishersOffersAreRefusedWhole(t *testing.T) {
	t.Parallel()
	s := openStudio(t)
	offer := wheptest.NewCamera(t, "udp", webrtc.MimeTypeH264).Offer
	for reason, bad := range map[string]string{
		"not SDP":               "hello",
		"neither H.264 nor VP8": strings.ReplaceAll(offer, "H264", "AV1"),
		"not Opus":              strings.ReplaceAll(offer, "opus", "speex"),
		"must send one video":   strings.ReplaceAll(offer, "sendonly", "recvonly"),
		"one video track":       strings.ReplaceAll(offer, "m=audio", "m=video"),
		"simulcast":             strings.ReplaceAll(offer, "a=sendonly", "a=simulcast:send a;b"),
		"fingerprint":           strings.ReplaceAll(offer, "a=fingerprint", "a=thumb"),
	} {
		answer := request(t, http.MethodPost, s.endpoint, typeSDP, bad)
		require.Equal(t, http.StatusBadRequest, answer.status, reason)
		require.Contains(t, answer.body, reason)
	}
	s.with(func() { require.Nil(t, s.publisher, "no channel is made for a bad offer") })
}

func TestH264IsChosenOverVP8(t *testing.T) {
	t.Parallel()
	everything := strings.NewReplacer("recvonly", "sendrecv", "a=rtcp-mux\r\n", "a=rtcp-mux\r\na=rtcp-mux-only\r\n").Replace(wheptest.New(t, "udp").Offer)
	require.Less(t, strings.Index(everything, "VP8"), strings.Index(everything, "H264"))
	answer := request(t, http.MethodPost, openStudio(t).endpoint, typeSDP, everything).body
	require.Contains(t, answer, "H264")
	require.NotContains(t, answer, "VP8")
	require.Equal(t, 2, strings.Count(answer, "a=recvonly"))
	require.Equal(t, 2, strings.Count(answer, "a=rtcp-mux-only"))
}
