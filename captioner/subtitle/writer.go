package subtitle

import (
	"io"
	"math"
	"time"
)

const (
	// A label of its own needs this much free time before a cue, and takes no more than labelLength.
	minLabelLength, labelLength = time.Second, 3 * time.Second
	// The label comes again at the first pause after this long, for viewers who join late.
	labelInterval = 5 * time.Minute
	// What the captions around it leave of a notice is not shown if it is shorter than this, since it would only flash.
	minNoticeLength = 300 * time.Millisecond

	endOfTime = time.Duration(math.MaxInt64)
)

// Writer writes one caption file, and makes it tell viewers what the player tells them. It labels the captions as
// automatic, and fits notices of uncaptioned signing between them. A file that is given no cue holds none.
type Writer struct {
	encoder     encoder
	forPrograms bool
	// It is added to every time.
	start time.Duration

	// Where the last cue that was written ends.
	end time.Duration
	// When the label is due again, or 0 before the first.
	nextLabel time.Duration
	// A notice waits here until it is known which captions lie over it.
	notice Cue
}

// NewWriter writes a file's head. The description may be empty. It goes where players do not show it, if the format
// has such a place.
func (f Format) NewWriter(out io.Writer, description string) (*Writer, error) {
	f.head.description = description
	encoder, err := f.open(out, f.head)
	if err != nil {
		return nil, err
	}
	return &Writer{encoder: encoder, forPrograms: f.ForPrograms, start: f.head.start}, nil
}

// Write adds a cue, unless it has no text. Cues must come in order of their start.
func (w *Writer) Write(cue Cue) error {
	switch {
	case len(visibleLines(cue.Text)) == 0:
		return nil
	case w.forPrograms:
		return w.encoder.write(cue)
	case cue.Kind == Uncaptioned && cue.Start < w.notice.End:
		w.notice.End = max(w.notice.End, cue.End)
		return nil
	}
	if err := w.writeNotice(cue.Start); err != nil {
		return err
	}
	if cue.Kind == Uncaptioned {
		w.notice = cue
		return nil
	}
	return w.writeLabelled(cue)
}

// Comment adds a remark that players do not show, if the format has such remarks.
func (w *Writer) Comment(text string) error {
	commenter, hasComments := w.encoder.(interface{ comment(string) error })
	if err := w.writeNotice(endOfTime); err != nil || !hasComments {
		return err
	}
	return commenter.comment(text)
}

// Close ends the file, which may not be valid until then.
func (w *Writer) Close() error {
	if err := w.writeNotice(endOfTime); err != nil {
		return err
	}
	return w.encoder.close()
}

// writeNotice writes the part of the waiting notice that lies between the last cue and a time.
func (w *Writer) writeNotice(until time.Duration) error {
	part := Cue{Kind: Uncaptioned, Text: w.notice.Text, Start: max(w.notice.Start, w.end), End: min(w.notice.End, until)}
	if part.End-part.Start < minNoticeLength {
		return nil
	}
	return w.writeLabelled(part)
}

// writeLabelled writes a cue, after the label if that is due. The first label cannot wait for a pause, so where
// there is none it becomes the cue's top line.
func (w *Writer) writeLabelled(cue Cue) error {
	switch {
	case cue.Kind == Gap:
	case cue.Start >= w.nextLabel && cue.Start-w.end >= minLabelLength:
		w.nextLabel = cue.Start + labelInterval
		label := Cue{Start: max(w.end, cue.Start-labelLength), End: cue.Start, Text: AutomaticLabel}
		if err := w.shifted(label); err != nil {
			return err
		}
	case w.nextLabel == 0:
		w.nextLabel = max(cue.Start, 0) + labelInterval
		cue = cue.labelled()
	}
	w.end = max(w.end, cue.End)
	return w.shifted(cue)
}

func (w *Writer) shifted(cue Cue) error {
	cue.Start, cue.End = max(cue.Start, 0)+w.start, cue.End+w.start
	return w.encoder.write(cue)
}

// AsWritten returns what a subtitle file would hold of some cues: those, the labels, and the notices between them.
func AsWritten(cues []Cue) []Cue {
	var written cueList
	writer := Writer{encoder: &written}
	for _, cue := range cues {
		_ = writer.Write(cue) // A list never fails.
	}
	_ = writer.Close()
	return written
}

type cueList []Cue

func (l *cueList) write(cue Cue) error {
	*l = append(*l, cue)
	return nil
}

func (*cueList) close() error { return nil }
