package subtitle

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Fit respells a text for a character set, which must hold at least the English letters, the digits and common
// punctuation. A character that has no likeness there becomes a question mark, so that its loss can be seen.
func Fit(text string, has func(rune) bool) string {
	lacks := func(r rune) bool { return !has(r) }
	var fitted strings.Builder
	for _, r := range norm.NFC.String(text) {
		spelled := string(r)
		if lacks(r) {
			spelled = likeness(r)
		}
		if strings.ContainsFunc(spelled, lacks) {
			spelled = "?"
		}
		fitted.WriteString(spelled)
	}
	return fitted.String()
}

// likenesses holds the respellings that Unicode's decompositions do not give. Each key is a set of characters.
var likenesses = map[string]string{
	"‘’‚′ʼʻ`´": "'", "“”„″«»": `"`, "‐‑‒–—―−_~": "-", "[{": "(", "]}": ")", `\|⁄`: "/", "•·": ".", "×": "x",
	"€": "EUR", "£": "GBP", "¢": "c", "°": " deg ", "½": " 1/2", "¼": " 1/4", "¾": " 3/4",
	"ß": "ss", "æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE", "ø": "o", "Ø": "O",
	"đð": "d", "ĐÐ": "D", "ł": "l", "Ł": "L", "ŋ": "ng", "Ŋ": "Ng", "þ": "th", "Þ": "Th", "ı": "i",
}

// likeness gives the plainest spelling of a character, which is empty for one that only changes another.
func likeness(r rune) string {
	for set, plain := range likenesses {
		if strings.ContainsRune(set, r) {
			return plain
		}
	}
	return strings.Map(func(part rune) rune {
		if unicode.In(part, unicode.M, unicode.Cf) {
			return -1
		}
		return part
	}, norm.NFKD.String(string(r)))
}

// Wrap keeps lines as they are if each has room in some columns, and otherwise gives them to [Flow].
func Wrap(lines []string, columns int) []string {
	if slices.ContainsFunc(lines, func(line string) bool { return utf8.RuneCountInString(line) > columns }) {
		return Flow(strings.Join(lines, " "), columns)
	}
	return lines
}

// Flow fills rows from the left, so that more words at the end of a text change no row but the last.
// A word that is longer than a row is hyphenated.
func Flow(text string, columns int) []string {
	var rows []string
	for word := range strings.FieldsSeq(text) {
		rest, last := []rune(word), len(rows)-1
		if last >= 0 && utf8.RuneCountInString(rows[last])+1+len(rest) <= columns {
			rows[last] += " " + word
			continue
		}
		for len(rest) > columns {
			// The next row gets enough to keep a mark of doubt whole.
			cut := min(columns-1, len(rest)-len(DoubtMark+"..."))
			rows = append(rows, string(rest[:cut])+"-")
			rest = rest[cut:]
		}
		rows = append(rows, string(rest))
	}
	return rows
}
