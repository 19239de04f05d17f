package hls

import (
	"fmt"
	"time"
)

// Segment is a stretch of a programme. It never changes.
type Segment struct {
	// Its media sequence number.
	Number int64
	// In media time, which is also what its timestamps give.
	Start, End time.Duration
	// When its start reached signwire.
	Date time.Time
	// The channel's delay when it aired.
	Delay time.Duration
	// Bytes gives its file, which is made at the first call. It is nil for a gap, which stands for an outage.
	Bytes func() ([]byte, error)

	format format
	size   int
}

// Length is how long the segment plays.
func (s *Segment) Length() time.Duration { return s.End - s.Start }

// Gap reports whether the segment holds nothing.
func (s *Segment) Gap() bool { return s.Bytes == nil }

// Name has the date in it, so that no cache mistakes it for a segment from before the channel's clock started again.
func (s *Segment) Name() string { return fmt.Sprintf("%d-%d", s.Number, s.Date.UnixMilli()) }

// HeaderName is the same for all segments that share an initialisation section.
func (s *Segment) HeaderName() string { return s.format.name() }

// Header gives the initialisation section.
func (s *Segment) Header() ([]byte, error) { return s.format.header() }
