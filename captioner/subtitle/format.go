package subtitle

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
)

// Format is a kind of caption file. Every one is offered by `signwire caption` and by a channel's exports.
type Format struct {
	// Name is also the file's extension.
	Name      string
	MediaType string
	// ForPrograms means that no player shows the file, so its cues need no label and may come in any order.
	ForPrograms bool
	// Binary means that the file is not text.
	Binary bool

	// How its timecodes count frames.
	rate frameRate
	// open writes the file's head.
	open func(io.Writer, head) (encoder, error)
	head head
}

// head is what a file says of itself.
type head struct {
	// It may be empty, and is not for viewers.
	description string
	// The time that the video's first frame has in the file.
	start time.Duration
	made  time.Time
}

// encoder writes cues in one format.
type encoder interface {
	// write is given only cues that have text.
	write(Cue) error
	// close ends the file.
	close() error
}

// Formats is the table of formats.
func Formats() []Format {
	return []Format{
		{Name: "vtt", MediaType: "text/vtt; charset=utf-8", rate: pal, open: openVTT},
		{Name: "srt", MediaType: "application/x-subrip; charset=utf-8", rate: pal, open: openSRT},
		{Name: "ttml", MediaType: "application/ttml+xml; charset=utf-8", rate: pal, open: openTTML},
		{Name: "stl", MediaType: "application/octet-stream", rate: pal, open: openSTL, Binary: true},
		{Name: "scc", MediaType: "text/plain; charset=utf-8", rate: ntsc, open: openSCC},
		{Name: "jsonl", MediaType: "application/jsonl; charset=utf-8", open: openJSONL, ForPrograms: true},
	}
}

// Stamped returns the format for a file that is made at a moment, and whose video starts at a timecode such as
// 10:00:00:00. An empty timecode is zero.
func (f Format) Stamped(timecode string, made time.Time) (Format, error) {
	f.head.made = made
	if timecode == "" {
		return f, nil
	}
	if f.ForPrograms {
		return f, errors.New("a timecode is for subtitle files, and " + f.Name + " counts seconds from zero")
	}
	frame, err := f.rate.parse(timecode)
	f.head.start = f.rate.time(frame)
	return f, err
}

// Start is the time that the video's first frame has in the file, as HH:MM:SS.mmm.
func (f Format) Start() string { return timestamp(f.head.start, ".") }

// FormatNames lists the formats for a message or a line of help.
func FormatNames() string {
	var names []string
	for _, format := range Formats() {
		names = append(names, format.Name)
	}
	return strings.Join(names, ", ")
}

// UnmarshalText finds a format by its name.
func (f *Format) UnmarshalText(name []byte) error {
	for _, format := range Formats() {
		if format.Name == string(name) {
			*f = format
			return nil
		}
	}
	return fmt.Errorf("the format must be one of %s, not %.40q", FormatNames(), name)
}
