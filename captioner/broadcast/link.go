package broadcast

import (
	"context"
	"errors"
	"time"

	"signwire/captioner"
)

const (
	// Over half a minute of items. A destination that is behind skips long before its queue fills.
	linkQueue = 8192
	// A destination that is this far behind skips to a keyframe that is not.
	longestLag = 3 * time.Second
	// How often a connection says how it stands.
	checkInterval = 500 * time.Millisecond
)

var errTooSlow = errors.New("the destination is too slow for the programme: check the network, or lower the source's bit rate")

// link carries items from the programme to one connection. Captions have a queue of their own, so that they never wait
// behind pictures. A nil link takes nothing.
type link struct {
	media    chan queued
	captions chan captioner.Item
	fail     func(error)
}

type queued struct {
	item captioner.Item
	due  time.Time
}

func newLink(fail func(error)) *link {
	return &link{media: make(chan queued, linkQueue), captions: make(chan captioner.Item, linkQueue/8), fail: fail}
}

func (l *link) add(item captioner.Item, due time.Time) {
	if l == nil {
		return
	}
	select {
	case l.media <- queued{item, due}:
	default:
		l.fail(errTooSlow)
	}
}

// addCaption ends a connection that would miss a cue, which may be one that takes words off the screen.
func (l *link) addCaption(item captioner.Item) {
	if l == nil {
		return
	}
	select {
	case l.captions <- item:
	default:
		l.fail(errTooSlow)
	}
}

// progress is what a connection has done since it was last asked.
type progress struct{ pictures, skipped int }

// carry writes items as they fall due, until ctx is done or a write fails. It calls check at intervals.
func (l *link) carry(ctx context.Context, out container, check func(progress)) error {
	ticker := time.NewTicker(checkInterval)
	defer ticker.Stop()
	var done progress
	skipping := false
	for {
		select {
		case next := <-l.media:
			if !sleep(ctx, time.Until(next.due)) {
				return nil
			}
			late := time.Since(next.due)
			skipping = late > longestLag || skipping && (!isKeyframe(next.item) || late > longestLag/2)
			if isPicture(next.item) && skipping {
				done.skipped++
			} else if isPicture(next.item) {
				done.pictures++
			}
			if skipping {
				continue
			}
			if err := l.write(out, next.item); err != nil {
				return err
			}
		case <-ticker.C:
			l.passCaptions(out)
			check(done)
			done = progress{}
		case <-ctx.Done():
			return nil
		}
	}
}

func (l *link) write(out container, item captioner.Item) error {
	l.passCaptions(out)
	if !isPicture(item) {
		return out.writeOther(item.Original)
	}
	p, err := pictureOf(item)
	if err != nil {
		return err
	}
	return out.writePicture(p)
}

func (l *link) passCaptions(out container) {
	for range len(l.captions) {
		out.caption(<-l.captions)
	}
}

// sleep reports whether the time passed before ctx was done.
func sleep(ctx context.Context, duration time.Duration) bool {
	if duration <= 0 {
		return ctx.Err() == nil
	}
	select {
	case <-time.After(duration):
		return true
	case <-ctx.Done():
		return false
	}
}
