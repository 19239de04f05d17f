package whep

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pion/webrtc/v3"
)

const (
	connectLimit = 20 * time.Second
	holderLength = 10
)

var (
	errFull = errors.New("there are too many")
	// The holder and then the secret, both in the alphabet of rand.Text.
	sessionID = regexp.MustCompile(`^[A-Z2-7]{36,64}$`)
)

// HolderOf returns the [Server.Holder] that a session's id names, or false if it is not such an id.
func HolderOf(id string) (string, bool) {
	if !sessionID.MatchString(id) {
		return "", false
	}
	return id[:holderLength], true
}

// session is the connection of one viewer or publisher.
type session struct {
	id     string
	server *Server
	role   role
	// The *Stream that it watches, or the name that it publishes.
	owner any
	offer offer
	peer  *webrtc.PeerConnection

	life context.Context
	// end makes the session close. It does not wait.
	end             context.CancelFunc
	connected, done chan struct{}

	// Whether the peer can be asked to move, and what is closed when it should.
	movable   atomic.Bool
	dismissed chan struct{}
}

// newSession takes a place. The caller must call close.
func (s *Server) newSession(parent context.Context, role role, owner any, offer offer) (*session, error) {
	session := &session{
		id: s.holder + rand.Text(), server: s, role: role, owner: owner, offer: offer,
		connected: make(chan struct{}), done: make(chan struct{}), dismissed: make(chan struct{}),
	}
	session.life, session.end = context.WithCancel(parent)
	if err := s.admit(session); err != nil {
		session.end()
		return nil, err
	}
	return session, nil
}

// takeOffer makes the peer connection.
func (s *session) takeOffer(api *webrtc.API) (err error) {
	s.peer, err = api.NewPeerConnection(webrtc.Configuration{})
	if err != nil {
		return err
	}
	connected := sync.OnceFunc(func() { close(s.connected) })
	s.peer.OnConnectionStateChange(func(state webrtc.PeerConnectionState) {
		switch state {
		case webrtc.PeerConnectionStateConnected:
			connected()
		case webrtc.PeerConnectionStateFailed, webrtc.PeerConnectionStateClosed:
			s.end()
		default:
		}
	})
	// pion notices that a peer has hung up only through its data channels.
	s.peer.SCTP().OnClose(func(error) { s.end() })
	if err := s.peer.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeOffer, SDP: s.offer.sdp}); err != nil {
		return fmt.Errorf("%w: %w", errBadOffer, err)
	}
	return nil
}

// answer holds all of the server's candidates.
func (s *session) answer(request context.Context) (string, error) {
	gathered := webrtc.GatheringCompletePromise(s.peer)
	description, err := s.peer.CreateAnswer(nil)
	if err == nil {
		err = s.peer.SetLocalDescription(description)
	}
	if err != nil {
		return "", fmt.Errorf("%w: %w", errBadOffer, err)
	}
	select {
	case <-gathered:
	case <-request.Done():
		return "", request.Err()
	}
	answer := strings.Replace(s.peer.LocalDescription().SDP, "a=end-of-candidates", s.server.publicCandidates+"a=end-of-candidates", 1)
	if s.offer.muxOnly {
		answer = strings.ReplaceAll(answer, "a=rtcp-mux\r\n", "a=rtcp-mux\r\na=rtcp-mux-only\r\n")
	}
	return answer, nil
}

// awaitConnection ends a session whose peer does not connect, and reports whether it still lives.
func (s *session) awaitConnection() bool {
	select {
	case <-s.connected:
	case <-s.life.Done():
	case <-time.After(connectLimit):
		s.end()
	}
	return s.life.Err() == nil
}

func (s *session) close() {
	s.end()
	if s.peer != nil {
		_ = s.peer.Close() // Nothing can be done about a peer who has already gone.
	}
	s.server.release(s)
	close(s.done)
}
