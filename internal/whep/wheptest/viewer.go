package wheptest

import (
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pion/ice/v2"
	"github.com/pion/rtp/codecs"
	"github.com/pion/webrtc/v3"
	"github.com/stretchr/testify/require"
)

// Frame is a picture that arrived.
type Frame struct {
	Timestamp uint32
	AnnexB    []byte
	Arrived   time.Time
}

// Message is a text that arrived on a data channel.
type Message struct {
	Text    string
	Arrived time.Time
}

// Viewer keeps all that it receives until the test ends.
type Viewer struct {
	// The viewer's SDP, and once it watches, the server's and the session's address.
	Offer, Answer, Session string

	peer     *webrtc.PeerConnection
	mutex    sync.Mutex
	frames   []Frame
	messages []Message
}

// New prepares a viewer on "udp" or "tcp", with a data channel for each label.
func New(tb testing.TB, network string, labels ...string) *Viewer {
	tb.Helper()
	var settings webrtc.SettingEngine
	settings.SetIncludeLoopbackCandidate(true)
	settings.SetIPFilter(net.IP.IsLoopback)
	settings.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	networkType, err := webrtc.NewNetworkType(network + "4")
	require.NoError(tb, err)
	settings.SetNetworkTypes([]webrtc.NetworkType{networkType})
	var media webrtc.MediaEngine
	require.NoError(tb, media.RegisterDefaultCodecs())

	v := &Viewer{}
	v.peer, err = webrtc.NewAPI(webrtc.WithSettingEngine(settings), webrtc.WithMediaEngine(&media)).NewPeerConnection(webrtc.Configuration{})
	require.NoError(tb, err)
	tb.Cleanup(func() { _ = v.peer.Close() })
	v.peer.OnTrack(func(track *webrtc.TrackRemote, _ *webrtc.RTPReceiver) { v.receive(track) })
	for _, kind := range []webrtc.RTPCodecType{webrtc.RTPCodecTypeVideo, webrtc.RTPCodecTypeAudio} {
		_, err = v.peer.AddTransceiverFromKind(kind, webrtc.RTPTransceiverInit{Direction: webrtc.RTPTransceiverDirectionRecvonly})
		require.NoError(tb, err)
	}
	for _, label := range labels {
		channel, err := v.peer.CreateDataChannel(label, nil)
		require.NoError(tb, err)
		channel.OnMessage(func(message webrtc.DataChannelMessage) {
			v.mutex.Lock()
			defer v.mutex.Unlock()
			v.messages = append(v.messages, Message{Text: string(message.Data), Arrived: time.Now()})
		})
	}
	offer, err := v.peer.CreateOffer(nil)
	require.NoError(tb, err)
	require.NoError(tb, v.peer.SetLocalDescription(offer))
	v.Offer = offer.SDP
	return v
}

// Watch posts the offer to a WHEP address, which must accept it.
func (v *Viewer) Watch(tb testing.TB, endpoint string) *Viewer {
	tb.Helper()
	response, err := http.Post(endpoint, "application/sdp", strings.NewReader(v.Offer))
	require.NoError(tb, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	require.NoError(tb, err)
	require.Equal(tb, http.StatusCreated, response.StatusCode, "%s", answer)
	location, err := response.Location()
	require.NoError(tb, err)
	v.Answer, v.Session = string(answer), location.String()
	require.NoError(tb, v.peer.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeAnswer, SDP: v.Answer}))
	return v
}

func (v *Viewer) receive(track *webrtc.TrackRemote) {
	var joiner codecs.H264Packet
	var annexB []byte
	for {
		packet, _, err := track.ReadRTP()
		if err != nil {
			return
		}
		units, _ := joiner.Unmarshal(packet.Payload)
		if annexB = append(annexB, units...); packet.Marker {
			v.mutex.Lock()
			v.frames = append(v.frames, Frame{Timestamp: packet.Timestamp, AnnexB: annexB, Arrived: time.Now()})
			v.mutex.Unlock()
			annexB = nil
		}
	}
}

// Frames returns the pictures so far.
func (v *Viewer) Frames() []Frame {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	return v.frames
}

// Messages returns the texts so far, from all data channels.
func (v *Viewer) Messages() []Message {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	return v.messages
}
