package hls

import (
	"context"
	"slices"
	"sync"
	"time"

	"signwire/captioner"
)

const (
	listed = 12
	// RFC 8216 wants a segment to outlast its listing by its own length and the playlist's.
	kept = 2*listed + 2
	// That many segments at 40 Mbit/s.
	maxKeptBytes = 256 << 20
	// A player that starts on one segment stalls at its end.
	leastListed = 2
	// Segments are cut for this long after the last request.
	linger = 2 * time.Minute
)

// Output is a [captioner.Output]. It costs nothing while nobody asks for it. It is safe for concurrent use.
type Output struct {
	delay func() time.Duration
	needs []*captioner.Demand

	mutex  sync.Mutex
	cutter cutter
	// Oldest first, with numbers in a row. Only the slice changes, and never what it has held.
	segments []*Segment
	// changed is closed when they change.
	changed chan struct{}
	// Both are nil while nobody asks.
	idle    *time.Timer
	release context.CancelFunc
	closed  bool
}

// New returns the output of a channel with a delay. While there are requests, it wants what it needs: video and AAC.
func New(delay func() time.Duration, needs ...*captioner.Demand) *Output {
	return &Output{delay: delay, needs: needs, changed: make(chan struct{})}
}

// Air takes frames and AAC.
func (o *Output) Air(item captioner.Item) {
	if item.Video == nil && item.Original == nil {
		return
	}
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for _, unit := range soundsOf(item.Original) {
		o.cutter.addSound(unit)
	}
	if o.idle == nil {
		return
	}
	if item.Video != nil && o.cutter.addFrame(item.Video) {
		o.publish(nil)
	}
	for segment := o.cutter.cut(); segment != nil; segment = o.cutter.cut() {
		segment.Delay = o.delay()
		o.publish(newest(append(o.segments, segment)))
	}
}

// newest returns as many of the last segments as are kept.
func newest(segments []*Segment) []*Segment {
	size := 0
	for i, segment := range slices.Backward(segments) {
		size += segment.size
		if len(segments)-i > kept || size > maxKeptBytes {
			return slices.Clone(segments[i+1:])
		}
	}
	return segments
}

// Close lets go of the segments. Requests end with their own contexts.
func (o *Output) Close() {
	o.mutex.Lock()
	o.closed = true
	o.mutex.Unlock()
	o.rest()
}

// Listed returns the segments for a playlist, of which the last is no gap. It waits until there are enough to play, and
// returns nil if ctx is done first.
func (o *Output) Listed(ctx context.Context) []*Segment {
	var window []*Segment
	enough := o.await(ctx, func(segments []*Segment) bool {
		for len(segments) > 0 && segments[len(segments)-1].Gap() {
			segments = segments[:len(segments)-1]
		}
		window = segments[max(0, len(segments)-listed):]
		return len(window) >= leastListed
	})
	if !enough {
		return nil
	}
	return window
}

// Find returns the newest segment that matches, or nil. It first waits, until ctx is done, for the segment of a number,
// which another replica may have listed a moment sooner.
func (o *Output) Find(ctx context.Context, number int64, match func(*Segment) bool) (found *Segment) {
	o.await(ctx, func(segments []*Segment) bool {
		for _, segment := range segments {
			if match(segment) {
				found = segment
			}
		}
		return len(segments) > 0 && segments[len(segments)-1].Number >= number
	})
	return found
}

// await counts as a request, and reports whether the segments met a condition before ctx was done.
func (o *Output) await(ctx context.Context, met func([]*Segment) bool) bool {
	for {
		o.mutex.Lock()
		o.wake()
		segments, changed := o.segments, o.changed
		o.mutex.Unlock()
		if met(segments) {
			return true
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return false
		}
	}
}

func (o *Output) rest() {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.idle == nil {
		return
	}
	o.idle.Stop()
	o.release()
	o.idle, o.release, o.cutter.frames = nil, nil, nil
	o.publish(nil)
}

// The methods below need the mutex held.

func (o *Output) wake() {
	if o.idle != nil {
		o.idle.Reset(linger)
	} else if !o.closed {
		var wanted context.Context
		wanted, o.release = context.WithCancel(context.Background())
		o.idle = time.AfterFunc(linger, o.rest)
		for _, need := range o.needs {
			need.Want(wanted)
		}
	}
}

func (o *Output) publish(segments []*Segment) {
	o.segments = segments
	close(o.changed)
	o.changed = make(chan struct{})
}
