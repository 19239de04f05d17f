package subtitle

import (
	"fmt"
	"io"
	"strings"
)

// Format is a kind of caption file. Every one is offered by `signwire caption` and by a channel's exports.
type Format struct {
	// Name is also the file's extension.
	Name      string
	MediaType string
	// ForPrograms means that no player shows the file, so its cues need no label and may come in any order.
	ForPrograms bool

	// open writes the file's head. The description may be empty, and is not for viewers.
	open func(out io.Writer, description string) (encoder, error)
}

// encoder writes cues in one format. It buffers nothing.
type encoder interface {
	// write is given only cues that have text.
	write(Cue) error
	// close ends the file.
	close() error
}

// Formats is the table of formats.
func Formats() []Format {
	return []Format{
		{Name: "vtt", MediaType: "text/vtt", open: openVTT},
		{Name: "srt", MediaType: "application/x-subrip", open: openSRT},
		{Name: "ttml", MediaType: "application/ttml+xml", open: openTTML},
		{Name: "jsonl", MediaType: "application/jsonl", open: openJSONL, ForPrograms: true},
	}
}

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
