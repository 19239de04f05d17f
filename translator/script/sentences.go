package script

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	// A direction is for the studio, and is not signed.
	direction = regexp.MustCompile(`\[[^\[\]]*\]|\([^()]*\)|\{[^{}]*\}|<[^<>]*>`)
	// A lead is a bullet, an item's number, a time or a speaker's name in capitals.
	lead = regexp.MustCompile(`^(\s*([-–—*•#>]+|\d{1,3}[.)]\s|\d{1,2}(:\d\d){1,3}\s|\p{Lu}[\p{Lu}\d .'/-]{0,30}:))+`)
)

// titles end in a full stop that ends no sentence.
const titles = " mr mrs ms dr prof st mt sen "

// split cuts a text into sentences. A line's end also ends one, unless the text plainly runs on.
func split(text string) (sentences []string) {
	var open []string
	end := func() {
		if len(open) > 0 {
			sentences = append(sentences, strings.Join(open, " "))
		}
		open = nil
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	for line := range strings.Lines(text) {
		fields := strings.Fields(lead.ReplaceAllString(direction.ReplaceAllString(line, " "), ""))
		if len(fields) == 0 || len(open) > 0 && !runsOn(open, fields) {
			end()
		}
		for _, field := range fields {
			open = append(open, field)
			if endsSentence(field) {
				end()
			}
		}
	}
	end()
	return sentences
}

// runsOn says that a line goes on with the open sentence. An autocue's lines are all in capitals, and break anywhere.
func runsOn(open, line []string) bool {
	first, _ := utf8.DecodeRuneInString(line[0])
	return unicode.IsLower(first) || strings.HasSuffix(open[len(open)-1], ",") || !hasLower(open[len(open)-1]) && !slices.ContainsFunc(line, hasLower)
}

func hasLower(text string) bool { return strings.ContainsFunc(text, unicode.IsLower) }

func endsSentence(field string) bool {
	field = strings.TrimRight(field, `"'”’`)
	word, stopped := strings.CutSuffix(field, ".")
	if !stopped {
		return strings.HasSuffix(field, "?") || strings.HasSuffix(field, "!")
	}
	isInitial := utf8.RuneCountInString(word) == 1 && !hasLower(word) && word != "I" && unicode.IsLetter([]rune(word)[0])
	return !isInitial && !strings.Contains(titles, " "+strings.ToLower(word)+" ")
}
