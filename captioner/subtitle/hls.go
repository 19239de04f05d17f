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

// WritePlaylist writes a live media playlist (RFC 8216) that ends with a segment. address gives a segment's URI.
func WritePlaylist(out io.Writer, newest Segment, address func(Segment) string) error {
	oldest := newest - PlaylistLength + 1
	_, err := fmt.Fprintf(out, "#EXTM3U\n#EXT-X-VERSION:3\n#EXT-X-TARGETDURATION:%d\n#EXT-X-MEDIA-SEQUENCE:%d\n", SegmentLength/time.Second, oldest)
	for s := oldest; s <= newest && err == nil; s++ {
		_, err = fmt.Fprintf(out, "#EXT-X-PROGRAM-DATE-TIME:%s\n#EXTINF:%.3f,\n%s\n",
			time.Unix(0, 0).Add(s.start()).UTC().Format(UTCLayout), SegmentLength.Seconds(), address(s))
	}
	return err
}

// Write writes a WebVTT segment, with doubtful words also in italics. It takes the cues of [Schedule], and holds
// each one that is on screen during it, with its whole time. zero is when the 90 kHz clock of the video read zero.
func (s Segment) Write(out io.Writer, cues []Cue, zero time.Time) error {
	start := s.start()
	ticks := (start.Milliseconds() - zero.UnixMilli()) * mpegTicksPerMillisecond & mpegTickMask
	if _, err := fmt.Fprintf(out, "WEBVTT\nX-TIMESTAMP-MAP=LOCAL:%s,MPEGTS:%d\n\n", timestamp(start, "."), ticks); err != nil {
		return err
	}
	file := vttEncoder{out: out, before: "<i>", after: "</i>"}
	for _, cue := range cues {
		if cue.Start < start+SegmentLength && cue.End > start {
			if err := file.write(cue); err != nil {
				return err
			}
		}
	}
	return nil
}
