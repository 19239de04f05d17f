package ingest

import "time"

const (
	// A source's time may run this much further than the wall clock between two frames before it counts as a jump.
	largestLeap = time.Second
	// Media time that has fallen this far behind the wall clock moves up to it.
	largestLag = 10 * time.Second
	// The least that media time moves across a jump.
	smallestStep = time.Millisecond
	// Sound that is this far behind the picture is no use to a viewer.
	latestSound = 3 * time.Second
)

// Clock turns a source's timestamps into media time, which only moves forward. Media time follows the source's
// own pace while that is believable, and otherwise the wall clock, so that an outage is a gap.
type Clock struct {
	origin time.Time

	following bool
	source    time.Duration
	media     time.Duration
	arrived   time.Time
	// The earliest media time that sound can still take: the end of the last, or the last jump.
	heard time.Duration
}

// NewClock continues the media time that was zero at origin. With a zero origin it starts at the first frame.
func NewClock(origin time.Time) *Clock {
	return &Clock{origin: origin, media: -smallestStep}
}

// Origin is the moment from which a successor should count. It moves earlier when a source runs fast.
func (c *Clock) Origin() time.Time { return c.origin }

// Restart says that the next timestamp is unrelated to the last.
func (c *Clock) Restart() { c.following = false }

// Time returns a frame's media time, in whole microseconds. Frames must come in display order.
func (c *Clock) Time(source time.Duration, arrived time.Time) time.Duration {
	if c.origin.IsZero() {
		c.origin = arrived
	}
	// A frame that is shown after B-frames came before them.
	if arrived.Before(c.arrived) {
		arrived = c.arrived
	}
	source = source.Round(time.Microsecond)
	wall, step := arrived.Sub(c.origin).Round(time.Microsecond), source-c.source
	if c.following && step > 0 && step <= arrived.Sub(c.arrived)+largestLeap && c.media+step >= wall-largestLag {
		c.media += step
	} else {
		c.media = max(wall, c.media+smallestStep)
		c.heard = max(c.heard, c.media)
	}
	if c.media > wall {
		c.origin = arrived.Add(-c.media)
	}
	c.following, c.source, c.arrived = true, source, arrived
	return c.media
}

// near returns the media time of a moment near the last frame.
func (c *Clock) near(source time.Duration) time.Duration {
	return c.media + source.Round(time.Microsecond) - c.source
}

// soundTime returns the media time of a sound near the last frame, unless that time is taken or long past.
func (c *Clock) soundTime(source, length time.Duration) (time.Duration, bool) {
	media := c.near(source)
	if !c.following || media < max(c.heard-smallestStep, c.media-latestSound, 0) {
		return 0, false
	}
	c.heard = media + length
	return media, true
}
