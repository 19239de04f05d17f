package subtitle

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	pb "signwire/proto/signwire/v1"
)

// Kind says what a cue holds. Each but the first is also the type of its JSON object.
type Kind string

// The kinds of cue.
const (
	// Words were read, or written by an operator.
	Words Kind = ""
	// Uncaptioned says that there was signing, and no caption for it.
	Uncaptioned Kind = "uncaptioned"
	// Gap says that the record has lost cues.
	Gap Kind = "gap"
)

// Cue is one caption.
type Cue struct {
	Kind   Kind
	Origin Origin
	// A later cue with the same ID replaces this one.
	ID         string
	Start, End time.Duration
	// Plain text, with "\n" between its lines. The writers escape it.
	Text       string
	Confidence float32
	Final      bool
	// It holds words that were read, and no whole sentence.
	Fragment bool
	// An operator typed or changed its words; it puts right a cue that went to air wrong.
	Edited, Correction bool
	// How many of a correction's first words only mark it as one. It is 0 in older records, whose mark is one word.
	MarkWords int
	// An operator took it off the screen as wrong.
	Dropped bool
	// For each word of Text, whether it is doubtful. It may be short or empty.
	Doubtful []bool
	// In an export, the times of day at which it starts and at which it went to air.
	UTC, AiredAt time.Time
}

// CueOf gives the part of the captioner's cue that is written out.
func CueOf(cue *pb.Cue) Cue {
	if cue.GetUncaptioned() {
		return Cue{Kind: Uncaptioned, ID: cue.GetId(), Start: cue.GetStart().AsDuration(), End: cue.GetEnd().AsDuration(), Text: UncaptionedNotice, Final: true}
	}
	var doubtful []bool
	for _, line := range cue.GetLines() {
		for _, word := range line.GetWords() {
			for range strings.FieldsFuncSeq(word.GetText(), separates) {
				doubtful = append(doubtful, word.GetDoubtful())
			}
		}
	}
	return Cue{
		ID: cue.GetId(), Start: cue.GetStart().AsDuration(), End: cue.GetEnd().AsDuration(),
		Text: cue.GetText(), Confidence: cue.GetConfidence(), Final: cue.GetFinal(), Fragment: cue.GetFragment(), Doubtful: doubtful,
		Edited: cue.GetEdited(), Correction: cue.GetCorrection(), MarkWords: int(cue.GetMarkWords()), Dropped: cue.GetDropped(),
	}
}

// times gives a cue's start and end as they are written. Every format needs the end to come after the start.
func (c Cue) times() (start, end time.Duration) {
	start = max(c.Start.Round(time.Millisecond), 0)
	return start, max(c.End.Round(time.Millisecond), start+time.Millisecond)
}

// timing gives the line that opens a cue.
func (c Cue) timing(decimalMark string) string {
	start, end := c.times()
	return timestamp(start, decimalMark) + " --> " + timestamp(end, decimalMark)
}

func timestamp(at time.Duration, decimalMark string) string {
	ms := at.Milliseconds()
	return fmt.Sprintf("%02d:%02d:%02d%s%03d", ms/3_600_000, ms/60_000%60, ms/1000%60, decimalMark, ms%1000)
}

func separates(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }

// visibleLines drops blank lines, which would end the cue early, and turns control characters into spaces.
func visibleLines(text string) []string {
	var lines []string
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		words := strings.FieldsFunc(strings.ToValidUTF8(line, "\uFFFD"), separates)
		if len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return lines
}
