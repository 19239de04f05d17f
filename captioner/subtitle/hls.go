package subtitle

import (
	"fmt"
	"io"
	"time"
)

const (
	// SegmentLength is that of every segment.
	SegmentLength = 2 * time.Second
	// PlaylistLength is how many segments a playlist lists.
	PlaylistLength = 30

	// UTCLayout writes a time in UTC to the millisecond.
	UTCLayout = "2006-01-02T15:04:05.000Z"

	mpegTicksPerMillisecond = 90
	mpegTickMask            = 1<<33 - 1
)

// Segment numbers a piece of UTC, counting from 1970, so that every process cuts alike and a restart changes
// nothing. It is also the segment's media sequence number.
type Segment int64

// SegmentAt returns the segment that holds a moment.
func SegmentAt(moment time.Time) Segment {
	return Segment(moment.UnixMilli() / SegmentLength.Milliseconds())
}

func (s Segment) start() time.Duration { return time.Duration(s) * SegmentLength }

// Start is when the segment begins.
func (s Segment) Start() time.Time { return time.Unix(0, 0).Add(s.start()) }

// Stretch gives the segment's place in a video whose 90 kHz clock read zero at a moment.
func (s Segment) Stretch(zero time.Time) Stretch {
	return Stretch{Start: s.start(), Length: SegmentLength, Timestamp: (s.start().Milliseconds() - zero.UnixMilli()) * mpegTicksPerMillisecond}
}

// Write writes the segment's [Stretch].
func (s Segment) Write(out io.Writer, cues []Cue, zero time.Time) error {
	return s.Stretch(zero).Write(out, cues)
}

// Stretch is what one WebVTT segment covers.
type Stretch struct {
	// In the time of its cues.
	Start, Length time.Duration
	// The video's timestamp at its start, in ticks of 90 kHz.
	Timestamp int64
}

// Timestamp gives the ticks of 90 kHz in some whole milliseconds.
func Timestamp(at time.Duration) int64 { return at.Milliseconds() * mpegTicksPerMillisecond }

// Write writes a WebVTT segment, with doubtful words also in italics. It takes the cues of [Schedule], and holds
// each one that is on screen during it, with its whole time.
func (s Stretch) Write(out io.Writer, cues []Cue) error {
	if _, err := fmt.Fprintf(out, "WEBVTT\nX-TIMESTAMP-MAP=LOCAL:%s,MPEGTS:%d\n\n", timestamp(s.Start, "."), s.Timestamp&mpegTickMask); err != nil {
		return err
	}
	file := vttEncoder{out: out, before: "<i>", after: "</i>"}
	for _, cue := range cues {
		if cue.Start < s.Start+s.Length && cue.End > s.Start {
			if err := file.write(cue); err != nil {
				return err
			}
		}
	}
	return nil
}
