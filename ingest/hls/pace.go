package hls

import (
	"cmp"
	"context"
	"slices"
	"time"

	"signwire/ingest"
	"signwire/ingest/media"
)

const (
	// A longer step between two pictures is not waited out, and neither is one back.
	largestStep = time.Second
	usualFrame  = 40 * time.Millisecond
	// After a longer wait for a segment, the pictures go on from there and do not race.
	longestCatchUp = 500 * time.Millisecond
	// Sound from a playlist of its own is given this far ahead of the picture, and is left out if it is this far behind.
	soundLead, soundLag = 200 * time.Millisecond, time.Second
)

// pacer gives out the frames of segments as a live feed would.
type pacer struct {
	deliver func(media.Frame)
	// The variant's name, as in [media.Frame.Stream].
	name string
	// When the last picture was due, and its period and time.
	due     time.Time
	period  int
	decoded time.Duration
	// What is added to the times of this period so that they follow on from the last, and with that the highest time.
	shift, highest time.Duration

	// Whether the sound has a playlist of its own, its segments, and what is left of the last.
	soundApart bool
	sounds     <-chan segment
	sound      segment
}

// play blocks until the segment's last picture is due, or ctx is done.
func (p *pacer) play(ctx context.Context, next segment) {
	first := slices.IndexFunc(next.frames, media.Frame.IsPicture)
	if first >= 0 && (next.period != p.period || p.due.IsZero() || decodedAt(next.frames[first]) < p.decoded) {
		p.shift = p.highest + usualFrame - next.frames[first].Time
	}
	for _, frame := range next.frames {
		switch {
		case frame.IsPicture():
			if !ingest.Sleep(ctx, time.Until(p.schedule(frame, next.period))) {
				return
			}
			frame.Stream = cmp.Or(p.name, frame.Stream)
			p.highest = max(p.highest, frame.Time+p.shift)
			p.give(frame)
			p.giveSounds()
		case !frame.Sound || !p.soundApart:
			p.give(frame)
		}
	}
}

func (p *pacer) schedule(picture media.Frame, period int) time.Time {
	step := decodedAt(picture) - p.decoded
	if step < 0 || step > largestStep || period != p.period {
		step = usualFrame
	}
	p.due, p.period, p.decoded = p.due.Add(step), period, decodedAt(picture)
	if time.Since(p.due) > longestCatchUp {
		p.due = time.Now()
	}
	return p.due
}

// giveSounds never waits for a segment of sound.
func (p *pacer) giveSounds() {
	for {
		if len(p.sound.frames) == 0 {
			select {
			case p.sound = <-p.sounds:
				continue
			default:
				return
			}
		}
		frame := p.sound.frames[0]
		if p.sound.period > p.period || p.sound.period == p.period && frame.Time > p.decoded+soundLead {
			return
		}
		p.sound.frames = p.sound.frames[1:]
		if frame.Sound && p.sound.period == p.period && frame.Time > p.decoded-soundLag {
			p.give(frame)
		}
	}
}

func (p *pacer) give(frame media.Frame) {
	frame.Time, frame.Arrived = frame.Time+p.shift, time.Now()
	p.deliver(frame)
}
