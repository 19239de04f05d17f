package media

import "time"

// Counter unwraps the timestamps of one clock.
type Counter struct {
	// Its ticks a second, and the size of a timestamp.
	Rate int64
	Bits uint

	begun bool
	last  uint64
	ticks int64
}

// At returns the time of a timestamp that lies within half a wrap of the last.
func (c *Counter) At(timestamp uint64) time.Duration {
	if c.begun {
		c.ticks += int64((timestamp-c.last)<<(64-c.Bits)) >> (64 - c.Bits)
	}
	c.begun, c.last = true, timestamp
	return Ticks(c.ticks, c.Rate)
}

// Ticks is how long some ticks last at a rate, without overflow.
func Ticks(count, rate int64) time.Duration {
	return time.Duration(count/rate)*time.Second + time.Duration(count%rate)*time.Second/time.Duration(rate)
}
