package offline

import (
	"encoding/json"
	"fmt"
	"io"
	"time"

	"signwire/captioner/subtitle"
)

// An item is a cue, or an object that only JSON Lines carries.
type item struct {
	cue    *subtitle.Cue
	object any
}

func (i item) hasWords() bool { return i.cue != nil && i.cue.Kind == subtitle.Words }

// output writes one valid document for all the files of a batch. A subtitle file's times must not go back,
// so there each video follows on from the one before. JSON objects name their file and keep its own times.
type output struct {
	cues *subtitle.Writer
	// Nil unless the format is for programs.
	objects *json.Encoder
	files   int

	path    string
	number  int
	noted   bool
	offset  time.Duration // where this video starts
	lastEnd time.Duration // of the last cue written
	// One video's cues wait here until it is known when the next cue starts. heldFrom is where that video starts.
	held     []subtitle.Cue
	heldFrom time.Duration
}

func newOutput(out io.Writer, format subtitle.Format, files int) (*output, error) {
	cues, err := format.NewWriter(out, "")
	if err != nil {
		return nil, fmt.Errorf("write the captions: %w", err)
	}
	o := &output{cues: cues, files: files}
	if format.ForPrograms {
		o.objects = subtitle.NewObjectEncoder(out)
	}
	return o, nil
}

func (o *output) begin(path string) {
	o.path, o.number, o.noted = path, o.number+1, false
}

// end moves on by a video's length.
func (o *output) end(length time.Duration) {
	o.offset += length
}

func (o *output) write(next item) error {
	if next.cue == nil {
		if o.objects == nil {
			return nil
		}
		return o.objects.Encode(next.object)
	}
	cue := *next.cue
	if o.files > 1 {
		// An id that came again would replace the earlier file's cue.
		cue.ID = fmt.Sprintf("f%d-%s", o.number, cue.ID)
	}
	if o.objects != nil {
		cue.Origin = subtitle.Origin{File: o.path}
		return o.cues.Write(cue)
	}
	cue.Start, cue.End = cue.Start+o.offset, cue.End+o.offset
	if !o.noted {
		o.noted = true
		if err := o.open(cue.Start); err != nil {
			return err
		}
	}
	o.held = append(o.held, cue)
	if o.number == o.files {
		return o.flush()
	}
	return nil
}

// open makes way for a video's first cue.
func (o *output) open(start time.Duration) error {
	endBy(o.held, max(o.heldFrom, o.lastEnd), start)
	o.heldFrom = o.offset
	if err := o.flush(); err != nil || o.files == 1 {
		return err
	}
	return o.cues.Comment(fmt.Sprintf("%s starts at %.3f s", o.path, o.offset.Seconds()))
}

// endBy shortens the cues that would still show at a limit, so that the next video's cues stay on its signing.
// The last cue that starts in time shares what is left with those after it. If none does, they start at earliest.
func endBy(cues []subtitle.Cue, earliest, limit time.Duration) {
	if len(cues) == 0 || cues[len(cues)-1].End <= limit {
		return
	}
	for len(cues) > 1 && cues[1].Start < limit {
		cues = cues[1:]
	}
	from, to := cues[0].Start, cues[len(cues)-1].End
	start := from
	if start >= limit {
		start = earliest
	}
	scaled := func(at time.Duration) time.Duration {
		return start + time.Duration(float64(at-from)/float64(to-from)*float64(limit-start))
	}
	for i, cue := range cues {
		cues[i].Start, cues[i].End = scaled(cue.Start), scaled(cue.End)
	}
}

// flush writes the cues that are held.
func (o *output) flush() error {
	held := o.held
	o.held = nil
	for _, cue := range held {
		if err := o.cues.Write(cue); err != nil {
			return err
		}
		o.lastEnd = cue.End
	}
	return nil
}

// close ends the document.
func (o *output) close() error {
	if err := o.flush(); err != nil {
		return err
	}
	return o.cues.Close()
}
