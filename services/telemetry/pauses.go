package telemetry

import (
	"context"
	"sync"
	"time"
)

const (
	beatInterval = 100 * time.Millisecond
	// A beat that is this late means that the process was stopped, throttled or starved of CPU.
	shortestPause = 200 * time.Millisecond
	// Stamps carry a pause for this long, by when all that it held up has passed.
	pauseLife = 10 * time.Second
)

// pauses notices when the whole process stands still. Messages then wait in its socket, which would look like time in NATS.
type pauses struct {
	mutex sync.Mutex
	// Zero while nothing beats.
	due             time.Time
	paused, resumed time.Time
}

func (p *pauses) watch(ctx context.Context) {
	for ctx.Err() == nil {
		p.beat(time.Now(), true)
		time.Sleep(beatInterval)
	}
	p.beat(time.Now(), false)
}

func (p *pauses) beat(now time.Time, again bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.notice(now)
	p.due = time.Time{}
	if again {
		p.due = now.Add(beatInterval)
	}
}

// last returns a recent pause. A stage can wake before the beat does, so it looks too.
func (p *pauses) last(now time.Time) (paused, resumed time.Time, found bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.notice(now)
	return p.paused, p.resumed, now.Sub(p.resumed) < pauseLife
}

func (p *pauses) notice(now time.Time) {
	if !p.due.IsZero() && now.Sub(p.due) >= shortestPause {
		p.paused, p.resumed, p.due = p.due, now, now
	}
}
