package whep

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/pion/ice/v2"
	"github.com/pion/logging"
	"github.com/pion/webrtc/v3"
	"golang.org/x/net/netutil"
)

const (
	// A peer who has not been heard for the sum of these has gone.
	disconnectedAfter = 5 * time.Second
	failedAfter       = 10 * time.Second
	keepAlive         = 2 * time.Second
	// A TCP connection must name its session within this time.
	greetingLimit = 5 * time.Second
	// A browser tries TCP from each of its addresses, and holds those connections for a while even if UDP works.
	connectionsEach = 4

	maxOperators  = 16
	maxPublishers = 16
)

// role says whose places a session takes, so that a full house does not lock the operator out.
type role string

const (
	roleViewer    role = "viewers"
	roleOperator  role = "consoles"
	rolePublisher role = "publishers"
)

// Config says where media is served.
type Config struct {
	// The address and port to listen on, for UDP and TCP. An unspecified address means all; port 0 any free one.
	// With a loopback address, only programs on this machine can connect.
	Listen netip.AddrPort
	// If valid, offered to peers besides the machine's own addresses, for a server behind NAT.
	PublicIP netip.Addr
	// Viewers' sessions over all streams. Beyond it new viewers get 503.
	MaxViewers int
}

// Server holds what all sessions share.
type Server struct {
	holder   string
	settings webrtc.SettingEngine
	udp      *udpPort
	tcp      ice.TCPMux
	batches  sync.Pool
	// Candidate lines for the public address, or nothing.
	publicCandidates string
	life             context.Context
	end              context.CancelFunc

	mutex    sync.Mutex
	sessions map[string]*session
	places   map[role]int
	draining bool
}

// Listen opens the media port.
func Listen(config Config) (*Server, error) {
	// pion logs every viewer who leaves as an error.
	quiet := &logging.DefaultLoggerFactory{Writer: io.Discard, DefaultLogLevel: logging.LogLevelDisabled}
	tcp, udp, err := listenBoth(config.Listen, quiet.NewLogger("ice"))
	if err != nil {
		return nil, fmt.Errorf("open the media port: %w", err)
	}
	s := &Server{
		holder: rand.Text()[:holderLength],
		udp:    udp,
		tcp: ice.NewTCPMuxDefault(ice.TCPMuxParams{
			Listener: netutil.LimitListener(tcp, connectionsEach*(config.MaxViewers+maxOperators+maxPublishers)),
			Logger:   quiet.NewLogger("ice"), ReadBufferSize: 64, WriteBufferSize: tcpBuffer,
			FirstStunBindTimeout: greetingLimit, AliveDurationForConnFromStun: greetingLimit,
		}),
		batches:  sync.Pool{New: func() any { return new(batch) }},
		sessions: map[string]*session{},
		places:   map[role]int{roleViewer: config.MaxViewers, roleOperator: maxOperators, rolePublisher: maxPublishers},
	}
	s.life, s.end = context.WithCancel(context.Background())
	if config.PublicIP.IsValid() {
		s.publicCandidates = fmt.Sprintf("a=candidate:publicudp 1 udp 2130706175 %[1]s %[2]d typ host\r\n"+
			"a=candidate:publictcp 1 tcp 1671430143 %[1]s %[2]d typ host tcptype passive\r\n", config.PublicIP.Unmap().WithZone(""), udp.listen.Port())
	}

	s.settings.LoggerFactory = quiet
	// A lite agent only answers, so it needs no STUN server.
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

// Holder is how the ids of this server's sessions start. It is random, so it names one run of one process.
func (s *Server) Holder() string { return s.holder }

// Close ends every session, waits for them, and closes the port.
func (s *Server) Close() error {
	s.end()
	s.awaitEnded(nil)
	return errors.Join(s.udp.Close(), s.tcp.Close())
}

// awaitEnded waits for the sessions of a stream, or with nil for all.
func (s *Server) awaitEnded(stream *Stream) {
	for _, session := range s.all() {
		if stream == nil || session.owner == stream {
			<-session.done
		}
	}
}

// admit gives a session a place, unless there is none or it has ended already. The session must then call release.
func (s *Server) admit(session *session) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.draining {
		return errDraining
	}
	if session.life.Err() != nil || s.places[session.role] <= 0 {
		return fmt.Errorf("%w %s", errFull, session.role)
	}
	s.sessions[session.id] = session
	s.places[session.role]--
	return nil
}

func (s *Server) release(session *session) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	delete(s.sessions, session.id)
	s.places[session.role]++
}

func (s *Server) find(id string) *session {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.sessions[id]
}
