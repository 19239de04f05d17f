package rtpmedia

import (
	"time"

	"signwire/ingest/media"
)

const (
	// Arrival times are compared over one to two such spans, which lets the two clocks drift.
	arrivalSpan = 5 * time.Second
	// No network delays one track by this much more than the other. Beyond it, a clock has jumped or a report lies.
	largestSkew = 2 * time.Second
	// Moving the sound is heard, and an error this small is not seen.
	smallestMove = 30 * time.Millisecond
)

// origin estimates when a track's clock read zero: by its sender's reports, and by when its frames arrive.
type origin struct {
	// On the sender's wall clock. Zero without a report.
	reported time.Time
	// On ours, from the least delayed frame of this span and of the one before.
	earliest, earliestBefore time.Time
	spanBegan                time.Time
}

func (o *origin) observe(frame media.Frame) {
	zero := frame.Arrived.Add(-frame.Time)
	switch {
	case zero.Sub(o.arrived()).Abs() > largestSkew:
		o.earliest, o.earliestBefore, o.spanBegan = zero, zero, frame.Arrived
	case frame.Arrived.Sub(o.spanBegan) > arrivalSpan:
		o.earliest, o.earliestBefore, o.spanBegan = zero, o.earliest, frame.Arrived
	case zero.Before(o.earliest):
		o.earliest = zero
	}
}

func (o *origin) arrived() time.Time {
	if o.earliestBefore.Before(o.earliest) {
		return o.earliestBefore
	}
	return o.earliest
}

// report takes an RTCP sender report's NTP time (RFC 3550, 6.4.1) and the track's time at that moment.
// Only differences matter, so the epoch is left as it is.
func (o *origin) report(ntp uint64, at time.Duration) {
	o.reported = time.Unix(int64(ntp>>32), int64((ntp&(1<<32-1))*1e9>>32)).Add(-at)
}

// aligner puts the sound on the picture's clock. Each RTP stream starts from a random timestamp, and only sender
// reports relate them. Until both have one, sound and picture that arrive together are taken to belong together.
type aligner struct {
	video, sound origin
	offset       time.Duration
}

// place returns a sound's time on the picture's clock, once there is a picture.
func (a *aligner) place(sound media.Frame) (time.Duration, bool) {
	a.sound.observe(sound)
	if a.video.earliest.IsZero() {
		return 0, false
	}
	offset := a.sound.arrived().Sub(a.video.arrived())
	if !a.sound.reported.IsZero() && !a.video.reported.IsZero() {
		if reported := a.sound.reported.Sub(a.video.reported); (reported - offset).Abs() < largestSkew {
			offset = reported
		}
	}
	if (offset - a.offset).Abs() > smallestMove {
		a.offset = offset
	}
	return sound.Time + a.offset, true
}
