package ingest

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"signwire/ingest/media"
)

const (
	// SilenceLimit is how long a connection may carry no video before it counts as dead.
	SilenceLimit = 5 * time.Second
	// FirstFrameLimit is the same for its first frame. Some servers send nothing until the next keyframe, which can be 10 s away.
	FirstFrameLimit = 15 * time.Second
)

// The usual ends of a connection.
var (
	ErrSilent = errors.New("the feed sent no video")
	ErrLost   = errors.New("the connection was lost")
)

// Watchdog ends a connection that brings no picture. A protocol's own timeout is not enough, since sound resets it.
type Watchdog struct {
	deliver func(media.Frame)
	cancel  context.CancelCauseFunc
	timer   *time.Timer
	heard   atomic.Bool
}

// Watch returns a context that ends with the cause [ErrSilent] unless pictures keep going through the watchdog.
func Watch(ctx context.Context, deliver func(media.Frame)) (context.Context, *Watchdog) {
	ctx, cancel := context.WithCancelCause(ctx)
	w := &Watchdog{deliver: deliver, cancel: cancel}
	w.timer = time.AfterFunc(FirstFrameLimit, func() {
		limit := FirstFrameLimit
		if w.heard.Load() {
			limit = SilenceLimit
		}
		cancel(fmt.Errorf("%w for %v", ErrSilent, limit))
	})
	return ctx, w
}

// Deliver passes a frame on.
func (w *Watchdog) Deliver(frame media.Frame) {
	if frame.IsPicture() {
		w.heard.Store(true)
		w.timer.Reset(SilenceLimit)
	}
	w.deliver(frame)
}

// Stop ends the watch and its context.
func (w *Watchdog) Stop() {
	w.timer.Stop()
	w.cancel(nil)
}
