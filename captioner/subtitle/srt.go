package subtitle

import (
	"fmt"
	"io"
	"regexp"
	"strings"
)

// SRT has no escapes, yet players act on <tags>, &entities;, {\overrides}, \N and arrows. An invisible word joiner
// breaks those up and leaves the text looking as it was.
const wordJoiner = "\u2060"

var entity = regexp.MustCompile(`&(#?\w+;)`)

// SRTWriter writes one SubRip file. It buffers nothing.
type SRTWriter struct {
	out     io.Writer
	escape  *strings.Replacer
	written int
}

// NewSRTWriter starts a file whose cues are numbered from 1.
func NewSRTWriter(out io.Writer) *SRTWriter {
	return &SRTWriter{out: out, escape: strings.NewReplacer(
		"<", "<"+wordJoiner, "{", "{"+wordJoiner, `\`, `\`+wordJoiner, "-->", "--"+wordJoiner+">",
	)}
}

// Write adds a cue, unless it has no text.
func (w *SRTWriter) Write(cue Cue) error {
	lines := visibleLines(cue.Text)
	if len(lines) == 0 {
		return nil
	}
	w.written++
	text := entity.ReplaceAllString(w.escape.Replace(strings.Join(lines, "\n")), "&"+wordJoiner+"$1")
	_, err := fmt.Fprintf(w.out, "%d\n%s\n%s\n\n", w.written, cue.timing(","), text)
	return err
}
