package captioner

import (
	"context"
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"signwire/captioner"
	pb "signwire/proto/signwire/v1"
	"signwire/services/stage"
)

const (
	// The longest delay at 35 Mbit/s.
	delayLineBytes = 256 << 20
	// A frame or sound this long past its time is one that a shorter delay has cut out.
	overdue = time.Second
	// Once the picture has stood still this long, the captions' time goes on without it.
	longestStall = time.Second
	// How soon a change of delay is noticed.
	delayCheck = 100 * time.Millisecond
)

// delayed is a frame or its tick, a packet of sound, a piece of the source's own streams, or a stage's status, which
// speaks of the picture that came with it.
type delayed struct {
	came     time.Time
	video    *pb.Video
	audio    *pb.Audio
	original *pb.Original
	status   *pb.Status
}

func (d delayed) size() int {
	size := len(d.video.GetData()) + len(d.audio.GetData())
	for _, unit := range d.original.GetUnits() {
		size += len(unit)
	}
	return size
}

// delayLine gives things out in the order and the rhythm in which they came. With no delay, it gives each out
// before add returns. It is safe for concurrent use.
type delayLine struct {
	delay func() time.Duration
	// Neither may block.
	out  func(delayed)
	lost func(delayed)
	wake chan struct{}

	mutex   sync.Mutex
	waiting []delayed
	bytes   int
	// Frames were lost, and the next cannot be decoded unless it is a keyframe.
	broken bool
	// The last frame in and the last out, and when that left.
	live, aired *pb.Header
	airedAt     time.Time
	// When media time was zero, if that is known.
	origin time.Time
}

func newDelayLine(delay func() time.Duration, out, lost func(delayed)) *delayLine {
	return &delayLine{delay: delay, out: out, lost: lost, wake: make(chan struct{}, 1)}
}

func (l *delayLine) add(next delayed, now time.Time) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	full := l.bytes+next.size() > delayLineBytes
	if next.video != nil {
		if stage.MediaTime(next.video) < l.live.GetMediaTime().AsDuration() {
			// The channel's clock has started again, and captions by the new one must not meet pictures by the old.
			l.waiting, l.bytes, l.aired, l.broken, full = nil, 0, nil, true, false
		}
		l.live, l.broken = next.video.GetHeader(), full || l.broken && !next.video.GetKeyframe()
		full = l.broken
	}
	if full {
		l.lost(next)
		return
	}
	// A frame that was missed and has been caught up on does not wait behind the sound and statuses that came meanwhile.
	place := len(l.waiting)
	for next.video != nil && place > 0 && l.waiting[place-1].video == nil && l.waiting[place-1].came.After(next.came) {
		place--
	}
	l.waiting, l.bytes = slices.Insert(l.waiting, place, next), l.bytes+next.size()
	l.release(now)
	if len(l.waiting) == 1 || place == 0 && len(l.waiting) > 0 {
		select {
		case l.wake <- struct{}{}:
		default:
		}
	}
}

func (l *delayLine) run(ctx context.Context) {
	timer := time.NewTimer(delayCheck)
	defer timer.Stop()
	for {
		select {
		case <-timer.C:
		case <-l.wake:
		case <-ctx.Done():
			return
		}
		l.mutex.Lock()
		timer.Reset(min(l.release(time.Now()), delayCheck))
		l.mutex.Unlock()
	}
}

// release gives out what is due, and says how long until more is. The caller holds the mutex.
func (l *delayLine) release(now time.Time) time.Duration {
	cameBy := now.Add(-l.delay())
	count := slices.IndexFunc(l.waiting, func(d delayed) bool { return d.came.After(cameBy) })
	if count < 0 {
		count = len(l.waiting)
	}
	due, cutBefore := l.waiting[:count], 0
	if count > 1 && due[0].came.Before(cameBy.Add(-overdue)) {
		for i, d := range due {
			if d.video.GetKeyframe() {
				cutBefore = i
			}
		}
	}
	for i, d := range due {
		l.bytes -= d.size()
		if d.video != nil && i < cutBefore || (d.audio != nil || d.original != nil) && d.came.Before(cameBy.Add(-overdue)) {
			l.lost(d)
			continue
		}
		if d.video != nil {
			l.aired, l.airedAt = d.video.GetHeader(), now
		}
		l.out(d)
	}
	clear(due)
	l.waiting = l.waiting[count:]
	if len(l.waiting) == 0 {
		return delayCheck
	}
	return l.waiting[0].came.Sub(cameBy)
}

func (l *delayLine) size() int {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.bytes
}

// startFrom gives the channel's origin, by which the clock runs until a frame comes.
func (l *delayLine) startFrom(origin time.Time) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.origin = origin
}

// clock says where the two pictures are, and gives a header that ties media time to the time of day.
func (l *delayLine) clock(now time.Time) (captioner.Clock, *pb.Header) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	// After a change of delay, captions must not get ahead of the picture.
	l.release(now)
	clock := captioner.Clock{Live: l.live.GetMediaTime().AsDuration(), Air: l.aired.GetMediaTime().AsDuration()}
	if l.live == nil {
		var elapsed time.Duration
		if !l.origin.IsZero() {
			elapsed = max(now.Sub(l.origin), 0)
		}
		clock.Air = elapsed - l.delay()
		return clock, &pb.Header{MediaTime: durationpb.New(elapsed), CaptureTime: timestamppb.New(now)}
	}
	next := slices.IndexFunc(l.waiting, func(d delayed) bool { return d.video != nil })
	switch stalled := now.Sub(l.airedAt); {
	case l.aired == nil && next >= 0:
		clock.Air = stage.MediaTime(l.waiting[next].video) - max(l.waiting[next].came.Add(l.delay()).Sub(now), 1)
	case l.aired == nil:
		clock.Air = -l.delay()
	case next < 0 && stalled > longestStall:
		clock.Air += stalled - longestStall
	}
	return clock, l.live
}
