package whep

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"strings"
	"sync"
	"time"

	"github.com/pion/ice/v2"
	"github.com/pion/interceptor"
	"github.com/pion/interceptor/pkg/nack"
	"github.com/pion/interceptor/pkg/report"
	"github.com/pion/logging"
	"github.com/pion/webrtc/v3"
)

const (
	clockRate = 90000
	// Packets kept for each viewer to send again: a keyframe of over 2 MB.
	resendable = 2048
	// Sending to hundreds of viewers at once needs more than the system's default.
	socketBuffer = 4 << 20
	// A viewer who has not been heard for the sum of these has gone.
	disconnectedAfter = 5 * time.Second
	failedAfter       = 10 * time.Second
	keepAlive         = 2 * time.Second
)

// Config says where media is served.
type Config struct {
	// The address and port to listen on, for UDP and TCP. An unspecified address means all; port 0 any free one.
	Listen netip.AddrPort
	// If valid, offered to viewers besides the machine's own addresses, for a server behind NAT.
	PublicIP netip.Addr
	// Sessions over all streams. Beyond it new viewers get 503.
	MostViewers int
}

// Server holds what all viewers share.
type Server struct {
	settings webrtc.SettingEngine
	udp      ice.UDPMux
	tcp      ice.TCPMux
	// Candidate lines for the public address, or nothing.
	publicCandidates string
	mostViewers      int

	mutex    sync.Mutex
	sessions map[string]*session
	closed   bool
	running  sync.WaitGroup
}

// Listen opens the media port.
func Listen(config Config) (*Server, error) {
	tcp, udp, err := listenBoth(config.Listen)
	if err != nil {
		return nil, fmt.Errorf("open the media port: %w", err)
	}
	_ = udp.SetWriteBuffer(socketBuffer) // A small buffer only costs retransmissions.

	// pion logs every viewer who leaves as an error.
	quiet := &logging.DefaultLoggerFactory{Writer: io.Discard, DefaultLogLevel: logging.LogLevelDisabled}
	s := &Server{
		udp: webrtc.NewICEUDPMux(quiet.NewLogger("ice"), udp),
		tcp: ice.NewTCPMuxDefault(ice.TCPMuxParams{
			Listener: tcp, Logger: quiet.NewLogger("ice"), ReadBufferSize: 64, WriteBufferSize: socketBuffer,
		}),
		mostViewers: config.MostViewers,
		sessions:    map[string]*session{},
	}
	if port := tcp.Addr().(*net.TCPAddr).Port; config.PublicIP.IsValid() {
		s.publicCandidates = fmt.Sprintf("a=candidate:publicudp 1 udp 2130706175 %[1]s %[2]d typ host\r\n"+
			"a=candidate:publictcp 1 tcp 1671430143 %[1]s %[2]d typ host tcptype passive\r\n", config.PublicIP, port)
	}

	s.settings.LoggerFactory = quiet
	// A lite agent only answers, so it never sends to an address that an offer names.
	s.settings.SetLite(true)
	s.settings.DisableActiveTCP(true)
	s.settings.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	s.settings.SetIncludeLoopbackCandidate(true)
	s.settings.SetICEUDPMux(s.udp)
	s.settings.SetICETCPMux(s.tcp)
	s.settings.SetICETimeouts(disconnectedAfter, failedAfter, keepAlive)
	s.settings.SetNetworkTypes([]webrtc.NetworkType{
		webrtc.NetworkTypeUDP4, webrtc.NetworkTypeUDP6, webrtc.NetworkTypeTCP4, webrtc.NetworkTypeTCP6,
	})
	if own := config.Listen.Addr(); !own.IsUnspecified() {
		s.settings.SetIPFilter(net.IP(own.AsSlice()).Equal)
	}
	return s, nil
}

// listenBoth opens TCP and UDP on one port. A port that is free for TCP can be taken for UDP, so port 0 has several tries.
func listenBoth(address netip.AddrPort) (*net.TCPListener, *net.UDPConn, error) {
	for tries := 10; ; tries-- {
		tcp, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(address))
		if err != nil {
			return nil, nil, err
		}
		udp, err := net.ListenUDP("udp", &net.UDPAddr{IP: address.Addr().AsSlice(), Port: tcp.Addr().(*net.TCPAddr).Port})
		if err == nil {
			return tcp, udp, nil
		}
		if _ = tcp.Close(); address.Port() != 0 || tries == 0 {
			return nil, nil, err
		}
	}
}

// Close ends every session, waits for them, and closes the port.
func (s *Server) Close() error {
	s.mutex.Lock()
	s.closed = true
	for _, session := range s.sessions {
		session.end()
	}
	s.mutex.Unlock()
	s.running.Wait()
	return errors.Join(s.udp.Close(), s.tcp.Close())
}

// admit counts a session in, unless the server is full or closing. The session must then call release.
func (s *Server) admit(session *session) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.closed || len(s.sessions) >= s.mostViewers {
		return false
	}
	s.sessions[session.id] = session
	s.running.Add(1)
	return true
}

func (s *Server) release(session *session) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	delete(s.sessions, session.id)
	s.running.Done()
}

func (s *Server) find(id string) *session {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.sessions[id]
}

func (s *Server) withPublicCandidates(answer string) string {
	return strings.Replace(answer, "a=end-of-candidates", s.publicCandidates+"a=end-of-candidates", 1)
}

// newPeerConnection builds an API for each viewer, because pion's media engine keeps what one offer negotiated.
func (s *Server) newPeerConnection() (*webrtc.PeerConnection, error) {
	var media webrtc.MediaEngine
	// Browsers decode High whichever of these they name.
	for i, profile := range []string{"42e01f", "42001f", "4d001f", "64001f", "640c1f"} {
		codec := webrtc.RTPCodecParameters{RTPCodecCapability: h264(profile), PayloadType: webrtc.PayloadType(96 + i)}
		if err := media.RegisterCodec(codec, webrtc.RTPCodecTypeVideo); err != nil {
			return nil, err
		}
	}
	// Most players ask for sound too, and some fail if that is rejected outright.
	opus := webrtc.RTPCodecCapability{MimeType: webrtc.MimeTypeOpus, ClockRate: 48000, Channels: 2}
	if err := media.RegisterCodec(webrtc.RTPCodecParameters{RTPCodecCapability: opus, PayloadType: 111}, webrtc.RTPCodecTypeAudio); err != nil {
		return nil, err
	}

	resender, err := nack.NewResponderInterceptor(nack.ResponderSize(resendable), nack.ResponderLog(s.settings.LoggerFactory.NewLogger("nack")))
	if err != nil {
		return nil, err
	}
	reporter, err := report.NewSenderInterceptor(report.SenderLog(s.settings.LoggerFactory.NewLogger("report")))
	if err != nil {
		return nil, err
	}
	var interceptors interceptor.Registry
	interceptors.Add(resender)
	interceptors.Add(reporter)
	api := webrtc.NewAPI(webrtc.WithSettingEngine(s.settings), webrtc.WithMediaEngine(&media), webrtc.WithInterceptorRegistry(&interceptors))
	return api.NewPeerConnection(webrtc.Configuration{})
}

func h264(profile string) webrtc.RTPCodecCapability {
	return webrtc.RTPCodecCapability{
		MimeType: webrtc.MimeTypeH264, ClockRate: clockRate,
		SDPFmtpLine:  "level-asymmetry-allowed=1;packetization-mode=1;profile-level-id=" + profile,
		RTCPFeedback: []webrtc.RTCPFeedback{{Type: webrtc.TypeRTCPFBNACK}},
	}
}
