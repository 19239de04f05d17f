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

var (
	entity     = regexp.MustCompile(`&(#?\w+;)`)
	srtEscapes = strings.NewReplacer("<", "<"+wordJoiner, "{", "{"+wordJoiner, `\`, `\`+wordJoiner, "-->", "--"+wordJoiner+">")
)

// srtEncoder writes SubRip, with cues numbered from 1.
type srtEncoder struct {
	out     io.Writer
	written int
}

func openSRT(out io.Writer, _ head) (encoder, error) { return &srtEncoder{out: out}, nil }

func (e *srtEncoder) write(cue Cue) error {
	e.written++
	_, err := fmt.Fprintf(e.out, "%d\n%s\n%s\n\n", e.written, cue.timing(","), strings.Join(cue.markedLines(escapeSRT, "", ""), "\n"))
	return err
}

func (*srtEncoder) close() error { return nil }

func escapeSRT(text string) string {
	return entity.ReplaceAllString(srtEscapes.Replace(text), "&"+wordJoiner+"$1")
}
