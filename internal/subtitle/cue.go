package subtitle

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	pb "signwire/proto/signwire/v1"
)

// Cue is one caption.
type Cue struct {
	// A later cue with the same ID replaces this one.
	ID         string
	Start, End time.Duration
	// Plain text, with "\n" between its lines. The writers escape it.
	Text       string
	Confidence float32
	Final      bool
	// It holds words that were read, and no whole sentence.
	Fragment bool
}

// CueOf gives the part of the captioner's cue that is written out.
func CueOf(cue *pb.Cue) Cue {
	return Cue{
		ID: cue.GetId(), Start: cue.GetStart().AsDuration(), End: cue.GetEnd().AsDuration(),
		Text: cue.GetText(), Confidence: cue.GetConfidence(), Final: cue.GetFinal(), Fragment: cue.GetFragment(),
	}
}

// timing gives the line that opens a cue. Both formats need the end to come after the start.
func (c Cue) timing(decimalMark string) string {
	start := max(c.Start.Round(time.Millisecond), 0)
	end := max(c.End.Round(time.Millisecond), start+time.Millisecond)
	return timestamp(start, decimalMark) + " --> " + timestamp(end, decimalMark)
}

func timestamp(at time.Duration, decimalMark string) string {
	ms := at.Milliseconds()
	return fmt.Sprintf("%02d:%02d:%02d%s%03d", ms/3_600_000, ms/60_000%60, ms/1000%60, decimalMark, ms%1000)
}

// visibleLines drops blank lines, which would end the cue early, and turns control characters into spaces.
func visibleLines(text string) []string {
	var lines []string
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		words := strings.FieldsFunc(strings.ToValidUTF8(line, "\uFFFD"), func(r rune) bool {
			return unicode.IsSpace(r) || unicode.IsControl(r)
		})
		if len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return lines
}
