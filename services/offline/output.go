package offline

import (
	"encoding/json"
	"fmt"
	"io"
	"time"

	"signwire/internal/subtitle"
)

// Format is the form in which captions are written.
type Format string

// The formats that a user can ask for.
const (
	VTT   Format = "vtt"
	SRT   Format = "srt"
	JSONL Format = "jsonl"
)

// An item is a cue, or an object that only JSON Lines carries.
type item struct {
	cue    *subtitle.Cue
	object any
}

// output writes one valid document for all the files of a batch. A subtitle file's times must not go back,
// so there each video follows on from the one before. JSON objects name their file and keep its own times.
type output struct {
	vtt     *subtitle.VTTWriter
	srt     *subtitle.SRTWriter
	objects *json.Encoder
	several bool

	path    string
	number  int
	noted   bool
	offset  time.Duration // where this video starts
	lastEnd time.Duration // of the last cue written
}

func newOutput(out io.Writer, format Format, files int) (o *output, err error) {
	o = &output{several: files > 1}
	switch format {
	case VTT:
		if o.vtt, err = subtitle.NewVTTWriter(out); err != nil {
			return nil, fmt.Errorf("write the captions: %w", err)
		}
	case SRT:
		o.srt = subtitle.NewSRTWriter(out)
	case JSONL:
		o.objects = json.NewEncoder(out)
		o.objects.SetEscapeHTML(false)
	default:
		return nil, fmt.Errorf("format %q is not vtt, srt or jsonl", format)
	}
	return o, nil
}

func (o *output) begin(path string) {
	o.path, o.number, o.noted = path, o.number+1, false
}

// end moves on by a video's length. A last cue that outlasts the video holds the next one's cues back
// until it ends, and leaves the later videos where they are.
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
	if o.several {
		// An id that came again would replace the earlier file's cue.
		cue.ID = fmt.Sprintf("f%d-%s", o.number, cue.ID)
	}
	if o.objects != nil {
		return o.objects.Encode(subtitle.Origin{File: o.path}.Cue(cue))
	}
	shift := max(o.offset, o.lastEnd-cue.Start)
	cue.Start, cue.End = cue.Start+shift, cue.End+shift
	o.lastEnd = cue.End
	if o.srt != nil {
		return o.srt.Write(cue)
	}
	if o.several && !o.noted {
		o.noted = true
		if err := o.vtt.Note(fmt.Sprintf("%s starts at %.3f s", o.path, o.offset.Seconds())); err != nil {
			return err
		}
	}
	return o.vtt.Write(cue)
}
