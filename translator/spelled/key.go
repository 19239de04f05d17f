package spelled

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const (
	// A key is written in A-Z and 0-9.
	symbolCount = 36
	// The longest key that is searched for. Australia's longest place name has 26 letters.
	longestKey = 48
)

// keyOf gives text as it would be fingerspelled: "O'Connor-Lévy" is OCONNORLEVY.
func keyOf(text string) string {
	return strings.Map(func(r rune) rune {
		r = unicode.ToUpper(r)
		if (r >= 'A' && r <= 'Z') || (r >= '0' && r <= '9') {
			return r
		}
		return -1
	}, norm.NFKD.String(text))
}

// symbolOf numbers the characters of a key.
func symbolOf(char byte) int {
	if char >= 'A' {
		return int(char - 'A')
	}
	return 26 + int(char-'0')
}

// wordsOf splits a phrase and drops the punctuation around its words.
func wordsOf(phrase string) []string {
	var words []string
	for field := range strings.FieldsFuncSeq(phrase, func(r rune) bool { return unicode.IsSpace(r) || r == '/' }) {
		word := strings.TrimFunc(field, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		if keyOf(word) != "" {
			words = append(words, word)
		}
	}
	return words
}
