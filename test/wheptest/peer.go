package wheptest

import (
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/pion/ice/v2"
	"github.com/pion/interceptor"
	"github.com/pion/rtcp"
	"github.com/pion/webrtc/v3"
	"github.com/stretchr/testify/require"
)

// Peer is the client's end of a session, which lasts until the test ends.
type Peer struct {
	// The peer's SDP, and once it is accepted, the server's and the session's address.
	Offer, Answer, Session string
	// If set, sent as a bearer token.
	Token string
	// If set, the only address of the server's that the peer can reach.
	Reaches string

	connection *webrtc.PeerConnection
}

func loopbackSettings(tb testing.TB, network string) (settings webrtc.SettingEngine) {
	tb.Helper()
	settings.SetIncludeLoopbackCandidate(true)
	settings.SetIPFilter(net.IP.IsLoopback)
	settings.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	// A packet that is sent again can be far behind the newest.
	settings.SetSRTPReplayProtectionWindow(4096)
	networkType, err := webrtc.NewNetworkType(network + "4")
	require.NoError(tb, err)
	settings.SetNetworkTypes([]webrtc.NetworkType{networkType})
	return settings
}

func (p *Peer) open(tb testing.TB, settings webrtc.SettingEngine) {
	tb.Helper()
	var media webrtc.MediaEngine
	require.NoError(tb, media.RegisterDefaultCodecs())
	var err error
	p.connection, err = webrtc.NewAPI(webrtc.WithSettingEngine(settings), webrtc.WithMediaEngine(&media)).NewPeerConnection(webrtc.Configuration{})
	require.NoError(tb, err)
	tb.Cleanup(p.Close)
}

func (p *Peer) askForMedia(tb testing.TB) {
	tb.Helper()
	for _, kind := range []webrtc.RTPCodecType{webrtc.RTPCodecTypeVideo, webrtc.RTPCodecTypeAudio} {
		_, err := p.connection.AddTransceiverFromKind(kind, webrtc.RTPTransceiverInit{Direction: webrtc.RTPTransceiverDirectionRecvonly})
		require.NoError(tb, err)
	}
}

func (p *Peer) makeOffer(tb testing.TB) {
	tb.Helper()
	offer, err := p.connection.CreateOffer(nil)
	require.NoError(tb, err)
	require.NoError(tb, p.connection.SetLocalDescription(offer))
	p.Offer = offer.SDP
}

// Post sends the offer to an endpoint, and connects if it is accepted. It returns the status.
func (p *Peer) Post(tb testing.TB, endpoint string) int {
	tb.Helper()
	request, err := http.NewRequestWithContext(tb.Context(), http.MethodPost, endpoint, strings.NewReader(p.Offer))
	require.NoError(tb, err)
	request.Header.Set("Content-Type", "application/sdp")
	if p.Token != "" {
		request.Header.Set("Authorization", "Bearer "+p.Token)
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(tb, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	require.NoError(tb, err)
	p.Answer = string(answer)
	if response.StatusCode != http.StatusCreated {
		return response.StatusCode
	}
	location, err := response.Location()
	require.NoError(tb, err)
	p.Session = location.String()
	var reachable strings.Builder
	for line := range strings.Lines(p.Answer) {
		if p.Reaches == "" || !strings.HasPrefix(line, "a=candidate:") || strings.Contains(line, " "+p.Reaches+" ") {
			reachable.WriteString(line)
		}
	}
	require.NoError(tb, p.connection.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeAnswer, SDP: reachable.String()}))
	return response.StatusCode
}

func (p *Peer) join(tb testing.TB, endpoint string) {
	tb.Helper()
	status := p.Post(tb, endpoint)
	require.Equal(tb, http.StatusCreated, status, p.Answer)
}

// Connected reports whether media can flow.
func (p *Peer) Connected() bool {
	return p.connection.ConnectionState() == webrtc.PeerConnectionStateConnected
}

// Say sends feedback to the server.
func (p *Peer) Say(tb testing.TB, feedback ...rtcp.Packet) {
	tb.Helper()
	require.NoError(tb, p.connection.WriteRTCP(feedback))
}

// Close hangs up without a DELETE.
func (p *Peer) Close() { _ = p.connection.Close() }

// keepFeedback runs until the connection closes.
func keepFeedback(read func() ([]rtcp.Packet, interceptor.Attributes, error), keep func([]rtcp.Packet)) {
	for {
		packets, _, err := read()
		if err != nil {
			return
		}
		keep(packets)
	}
}
