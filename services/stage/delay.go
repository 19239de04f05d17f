package stage

import (
	"context"
	"sync/atomic"
	"time"

	"signwire/services/settings"
)

// Delay is a channel's delay, which can change on air. It is safe for concurrent use, and a nil one is zero.
type Delay struct{ nanoseconds atomic.Int64 }

// NewDelay starts with a channel's.
func NewDelay(c settings.Channel) *Delay {
	d := &Delay{}
	d.Update(c)
	return d
}

// Update is for [Work].
func (d *Delay) Update(c settings.Channel) { d.nanoseconds.Store(int64(c.Delay)) }

// Load returns the delay in force.
func (d *Delay) Load() time.Duration {
	if d == nil {
		return 0
	}
	return time.Duration(d.nanoseconds.Load())
}

// Wire gives a function the delay in its wiring.
func (d *Delay) Wire(run Func) Func {
	return func(ctx context.Context, w Wiring) error {
		w.Delay = d
		return run(ctx, w)
	}
}
