package web

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// How long a load balancer is given to see /readyz fail, so that it does not send the viewers straight back.
	balancerNotice = 2 * time.Second
	// Viewers are moved this far apart, or closer if there are too many for that.
	moveInterval = 20 * time.Millisecond
)

var errDraining = errors.New("the process is draining")

// drainState is ready to use as its zero value.
type drainState struct {
	begun atomic.Pointer[time.Time]
	// The keys are the *context.CancelFunc of each event stream.
	streams sync.Map
}

// Err says why the site should be sent no new viewers, or is nil.
func (s *Site) Err() error {
	if s.drain.begun.Load() != nil {
		return errDraining
	}
	return nil
}

// BeginDrain makes Err fail, and refuses new WebRTC sessions. Those who are watching notice nothing.
func (s *Site) BeginDrain() {
	if s.drain.begun.CompareAndSwap(nil, new(time.Now())) && s.Media != nil {
		s.Media.Drain()
	}
}

// Drain sends viewers to other replicas a few at a time, and returns once they have gone or ctx is done.
// The site must be served, and its channels aired, until then. It can be called once.
func (s *Site) Drain(ctx context.Context) {
	s.BeginDrain()
	if s.Media == nil {
		return
	}
	if s.Access.Exposed {
		pause(ctx, min(balancerNotice-time.Since(*s.drain.begun.Load()), timeLeft(ctx)/4))
	}

	moves := s.Media.Dismissals()
	for end := range s.drain.streams.Range {
		moves = append(moves, *end.(*context.CancelFunc))
	}
	rand.Shuffle(len(moves), func(i, j int) { moves[i], moves[j] = moves[j], moves[i] })
	// The second half of the time is for the last viewer's move.
	interval, began := min(moveInterval, timeLeft(ctx)/2/time.Duration(max(len(moves), 1))), time.Now()
	for i, move := range moves {
		pause(ctx, time.Until(began.Add(time.Duration(i)*interval)))
		move()
	}
	s.Media.AwaitEmpty(ctx)
}

// untilDrained ends an event stream at its turn in a drain. One that opens meanwhile is served all the same,
// because a browser's EventSource gives up for good at any status but 200.
func (s *Site) untilDrained(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, end := context.WithCancel(r.Context())
		defer end()
		s.drain.streams.Store(&end, nil)
		defer s.drain.streams.Delete(&end)
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

func timeLeft(ctx context.Context) time.Duration {
	if deadline, limited := ctx.Deadline(); limited {
		return time.Until(deadline)
	}
	return math.MaxInt64
}

func pause(ctx context.Context, length time.Duration) {
	select {
	case <-time.After(length):
	case <-ctx.Done():
	}
}
