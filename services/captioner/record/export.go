// Package record makes caption files of the cues that a channel has stored.
//
// export.go writes a period as one file, of the cues that finals.go picks out, with the marks of gaps.go where the
// record was damaged. clean.go applies corrections and mends to them. recent.go keeps the last minutes' cues, from
// which HLS segments are cut, and transcript.go the last hour's, for the player.
package record

import (
	"context"
	"io"
	"sync"
	"time"

	"signwire/captioner/subtitle"
	"signwire/internal/bus"
)

// Record is one channel's. It is safe for concurrent use.
type Record struct {
	bus        bus.Channel
	recent     recentCues
	transcript transcript
	mending    sync.Mutex
}

// New reads nothing yet.
func New(subjects bus.Channel) *Record { return &Record{bus: subjects} }

// Export says which file to write.
type Export struct {
	Format   subtitle.Format
	From, To time.Time
	// The file's times count from here. With the zero time they are media time.
	Zero time.Time
	// Cues up to this moment are left out.
	PrivateUntil time.Time
	// Corrections and mends replace what they mended, and dropped captions are left out.
	Clean bool
}

// Export writes the final cues of a period as a finished file, while it reads them.
func (r *Record) Export(ctx context.Context, out io.Writer, asked Export) error {
	file := exportFile{Export: asked, out: out, channel: r.bus.Name()}
	marker := gapMarker{gaps: r.Gaps(asked.From, asked.To), from: asked.From, to: asked.To, write: file.add}
	if len(marker.gaps) > 0 {
		marker.zero, _ = r.bus.Origin(ctx) // Without it, a file that has no cue counts from its gap.
	}
	var err error
	if asked.Clean {
		err = r.cleanCues(ctx, asked.From, asked.To, asked.PrivateUntil, marker.add)
	} else {
		err = r.finalCues(ctx, asked.From, asked.To, func(cue subtitle.Aired) error {
			if cue.Private(asked.PrivateUntil) {
				return nil
			}
			return marker.add(cue)
		})
	}
	if err != nil {
		return err
	}
	if err := marker.finish(); err != nil {
		return err
	}
	return file.finish()
}

// exportFile writes one export. It begins at the first cue, because its head gives the UTC of that cue's clock.
type exportFile struct {
	Export
	out     io.Writer
	channel string

	writer *subtitle.Writer
	// Where the last cue ended, in media time and in the file.
	lastMediaEnd, lastEnd time.Duration
}

func (f *exportFile) add(aired subtitle.Aired) error {
	cue, zero := aired.Cue, aired.Zero
	start, end := aired.Period()
	cue.Origin, cue.UTC, cue.AiredAt = subtitle.Origin{Channel: f.channel}, start, aired.At
	if !f.Zero.IsZero() {
		zero = f.Zero
		cue.Start, cue.End = start.Sub(zero), end.Sub(zero)
		// Each cue has its own measure of the clock, which follows a source's drift. Its jitter must make no overlap.
		if aired.Start >= f.lastMediaEnd {
			cue.Start = max(cue.Start, f.lastEnd)
		}
		// A notice may lie under captions, and the writer fits it between them.
		if cue.Kind != subtitle.Uncaptioned {
			f.lastMediaEnd, f.lastEnd = aired.End, cue.End
		}
	}
	if err := f.begin(zero); err != nil {
		return err
	}
	return f.writer.Write(cue)
}

func (f *exportFile) finish() error {
	if err := f.begin(time.Time{}); err != nil {
		return err
	}
	return f.writer.Close()
}

// begin writes the file's head, unless that has been done.
func (f *exportFile) begin(zero time.Time) (err error) {
	if f.writer != nil {
		return nil
	}
	var description string
	if !zero.IsZero() {
		description = "Automatic captions. " + f.Format.Start() + " is " + zero.UTC().Format(subtitle.UTCLayout)
	}
	f.writer, err = f.Format.NewWriter(f.out, description)
	return err
}
