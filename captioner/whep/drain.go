package whep

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"
)

const (
	// sessionLabel is the data channel on which a player hears about the session itself.
	sessionLabel = "session"
	// A player can take twice this without a frame or a message as the server's end.
	aliveInterval = time.Second

	aliveMessage = `{"type":"alive"}`
	moveMessage  = `{"type":"move"}`
)

var errDraining = errors.New("this server is stopping: ask again, for another")

// Drain refuses new sessions from now on. Those that are open go on.
func (s *Server) Drain() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.draining = true
}

// Dismissals returns a function for each session that asks its peer to move to another server.
// A peer that cannot be asked has its session ended. The functions do not block, and each can be called once.
func (s *Server) Dismissals() (dismissals []func()) {
	for _, session := range s.all() {
		dismissals = append(dismissals, func() {
			close(session.dismissed)
			if !session.movable.Load() {
				session.end()
			}
		})
	}
	return dismissals
}

// AwaitEmpty blocks until the sessions that are open now have ended, or ctx is done.
func (s *Server) AwaitEmpty(ctx context.Context) {
	for _, session := range s.all() {
		select {
		case <-session.done:
		case <-ctx.Done():
		}
	}
}

func (s *Server) all() []*session {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Collect(maps.Values(s.sessions))
}

// notices gives the messages of the session's own data channel until ctx is done.
func (s *session) notices(ctx context.Context) <-chan []byte {
	s.movable.Store(true)
	messages := make(chan []byte)
	go func() {
		ticker := time.NewTicker(aliveInterval)
		defer ticker.Stop()
		for message, dismissed := aliveMessage, s.dismissed; ; {
			select {
			case messages <- []byte(message):
			case <-ctx.Done():
				return
			}
			select {
			case <-ticker.C:
				message = aliveMessage
			case <-dismissed:
				message, dismissed = moveMessage, nil
			case <-ctx.Done():
				return
			}
		}
	}()
	return messages
}
