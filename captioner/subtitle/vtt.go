package subtitle

import (
	"fmt"
	"io"
	"regexp"
	"strings"
)

var (
	blockStart = regexp.MustCompile(`^(NOTE|STYLE|REGION|Region:|WEBVTT|X-TIMESTAMP-MAP)`)
	vttEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
)

// vttEncoder writes WebVTT, which wants cues in order of their start, and each ID once.
type vttEncoder struct {
	out io.Writer
	// The tags that go around a doubtful word.
	before, after string
}

func openVTT(out io.Writer, head head) (encoder, error) {
	e := vttEncoder{out: out}
	if _, err := io.WriteString(out, "WEBVTT\n\n"); err != nil || head.description == "" {
		return e, err
	}
	return e, e.comment(head.description)
}

func (e vttEncoder) write(cue Cue) error {
	lines := cue.markedLines(vttEscapes.Replace, e.before, e.after)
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
	_, err := fmt.Fprintf(e.out, "%s%s\n%s\n\n", id, cue.timing("."), strings.Join(lines, "\n"))
	return err
}

func (e vttEncoder) comment(text string) error {
	_, err := fmt.Fprintf(e.out, "NOTE %s\n\n", oneLine(text))
	return err
}

func (vttEncoder) close() error { return nil }

// oneLine makes text fit for an identifier or a comment, where only an arrow has a meaning.
func oneLine(text string) string {
	return strings.ReplaceAll(strings.Join(visibleLines(text), " "), "-->", "--&gt;")
}
