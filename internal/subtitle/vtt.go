package subtitle

import (
	"fmt"
	"io"
	"strings"
)

// VTTWriter writes one WebVTT file. It buffers nothing.
type VTTWriter struct {
	out    io.Writer
	escape *strings.Replacer
}

// NewVTTWriter writes the file's header, which alone is a valid file.
func NewVTTWriter(out io.Writer) (*VTTWriter, error) {
	if _, err := io.WriteString(out, "WEBVTT\n\n"); err != nil {
		return nil, err
	}
	return &VTTWriter{out: out, escape: strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")}, nil
}

// Write adds a cue, unless it has no text. WebVTT wants cues in order of their start, and each ID once.
func (w *VTTWriter) Write(cue Cue) error {
	lines := visibleLines(cue.Text)
	if len(lines) == 0 {
		return nil
	}
	id := oneLine(cue.ID)
	if id != "" {
		id += "\n"
	}
	_, err := fmt.Fprintf(w.out, "%s%s\n%s\n\n", id, cue.timing("."), w.escape.Replace(strings.Join(lines, "\n")))
	return err
}

// Note adds a comment, which players do not show.
func (w *VTTWriter) Note(text string) error {
	_, err := fmt.Fprintf(w.out, "NOTE %s\n\n", oneLine(text))
	return err
}

// oneLine makes text fit for an identifier or a comment, where only an arrow has a meaning.
func oneLine(text string) string {
	return strings.ReplaceAll(strings.Join(visibleLines(text), " "), "-->", "--&gt;")
}
