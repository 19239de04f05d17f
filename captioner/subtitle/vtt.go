package subtitle

import (
	"fmt"
	"io"
	"regexp"
	"strings"
)

var blockStart = regexp.MustCompile(`^(NOTE|STYLE|REGION|Region:|WEBVTT|X-TIMESTAMP-MAP)`)

// VTTWriter writes one WebVTT file. It buffers nothing.
type VTTWriter struct {
	out    io.Writer
	escape *strings.Replacer
	// What goes around a doubtful word.
	before, after string
}

// NewVTTWriter writes the file's header, which alone is a valid file.
func NewVTTWriter(out io.Writer) (*VTTWriter, error) { return newVTTWriter(out, "") }

func newVTTWriter(out io.Writer, header string) (*VTTWriter, error) {
	if _, err := io.WriteString(out, "WEBVTT\n"+header+"\n"); err != nil {
		return nil, err
	}
	return &VTTWriter{out: out, escape: strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")}, nil
}

// Write adds a cue, unless it has no text. WebVTT wants cues in order of their start, and each ID once.
func (w *VTTWriter) Write(cue Cue) error {
	lines := cue.markedLines(w.escape.Replace, w.before, w.after)
	if len(lines) == 0 {
		return nil
	}
	for i, line := range lines {
		// Some readers take such a line for the start of a block, even inside a cue. A span changes nothing on screen.
		if blockStart.MatchString(line) {
			lines[i] = "<c>" + line + "</c>"
		}
	}
	id := oneLine(cue.ID)
	if id != "" {
		id += "\n"
	}
	_, err := fmt.Fprintf(w.out, "%s%s\n%s\n\n", id, cue.timing("."), strings.Join(lines, "\n"))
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
