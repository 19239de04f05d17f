package captioner

import (
	"strings"
	"time"
	"unicode/utf8"

	"signwire/captioner/subtitle"
	"signwire/internal/confidence"
	"signwire/internal/visible"
	pb "signwire/proto/signwire/v1"
)

// word is a piece of text without spaces, with the time during which it was signed.
type word struct {
	text       string
	confidence float32
	span
}

// markWidth is the room that a subtitle file needs for a word's mark of doubt.
func markWidth(sureness float32) int {
	if sureness < confidence.Sure {
		return len(subtitle.DoubtMark)
	}
	return 0
}

type span struct{ from, to time.Duration }

// shownWords returns the words of a sentence that are sure enough to show, each short enough for a line.
func shownWords(sentence *pb.Sentence) []word {
	spans := spansOf(sentence)
	var words []word
	for i, read := range sentence.GetWords() {
		if shown := read.GetConfidence() >= confidence.Showable; !shown {
			continue
		}
		// One spelling can resolve to several words, as an acronym does.
		for text := range strings.FieldsSeq(marked(read, sentence.GetFragment())) {
			for _, piece := range hyphenate(text, lineLength-markWidth(read.GetConfidence())) {
				words = append(words, word{text: piece, confidence: read.GetConfidence(), span: spans[i]})
			}
		}
	}
	return words
}

// marked keeps words that were only read from passing for a sentence.
func marked(read *pb.Word, fragment bool) string {
	text := strings.TrimSpace(visible.Text(read.GetText()))
	if text != "" && read.GetSign().GetHeadshake() {
		text += headshakeMark
	}
	if text != "" && fragment {
		text += fragmentMark
	}
	return text
}

// spansOf says when each word was signed. English that adds words, or changes their order, shares the time out evenly.
func spansOf(sentence *pb.Sentence) []span {
	spans, asSigned := make([]span, len(sentence.GetWords())), true
	for i, read := range sentence.GetWords() {
		from, to := startOf(read), endOf(read)
		spans[i] = span{from.AsDuration(), to.AsDuration()}
		asSigned = asSigned && to != nil && (i == 0 || spans[i-1].from <= spans[i].from)
	}
	if !asSigned {
		start, count := sentence.GetStart().AsDuration(), time.Duration(len(spans))
		length := max(sentence.GetEnd().AsDuration()-start, 0)
		for i := range spans {
			spans[i] = span{start + length*time.Duration(i)/count, start + length*time.Duration(i+1)/count}
		}
	}
	return spans
}

// hyphenate cuts a word that is longer than a width.
func hyphenate(text string, width int) []string {
	var pieces []string
	rest := []rune(text)
	for len(rest) > width {
		pieces = append(pieces, string(rest[:width-1])+"-")
		rest = rest[width-1:]
	}
	return append(pieces, string(rest))
}

// breakLines fills lines from the left, so that a line never changes once the next has begun.
func breakLines(words []word) [][]word {
	var lines [][]word
	for len(words) > 0 {
		count := wordsThatFit(words)
		if count < len(words) {
			count = naturalBreak(words[:count])
		}
		lines, words = append(lines, words[:count]), words[count:]
	}
	return lines
}

func wordsThatFit(words []word) int {
	length := -1
	for i, w := range words {
		length += 1 + utf8.RuneCountInString(w.text) + markWidth(w.confidence)
		if length > lineLength {
			return i
		}
	}
	return len(words)
}

// naturalBreak says how many words of a full line to keep. It gives up at most half of them, to end at
// punctuation, or failing that to keep a word such as "the" with the word that it belongs to.
func naturalBreak(line []word) int {
	fewest := (len(line) + 1) / 2
	for count := len(line); count >= fewest; count-- {
		if text := line[count-1].text; strings.ContainsAny(text[len(text)-1:], ".,;:?!") {
			return count
		}
	}
	for count := len(line); count >= fewest; count-- {
		if !leadsOn(line[count-1].text) {
			return count
		}
	}
	return len(line)
}

func leadsOn(text string) bool {
	switch strings.ToLower(text) {
	case "a", "an", "the", "and", "but", "or", "at", "by", "for", "from", "in", "of", "on", "to", "with",
		"my", "your", "his", "its", "our", "their", "mr", "mrs", "ms", "dr":
		return true
	}
	return false
}
