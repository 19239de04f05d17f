package scene

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A word is in Latin letters. It may hold digits, and hyphens or apostrophes between its parts.
var wordPattern = regexp.MustCompile(`[\p{Latin}\d]+(?:['-][\p{Latin}\d]+)*`)

// A clock is a time of day and little else: "17:26 TAS", "Live 5.26pm AEST".
var clockPattern = regexp.MustCompile(`(?i)^(\pL{2,4}\W*)?(\d?\d:\d\d(:\d\d)?\s*([ap]m)?|\d?\d\.\d\d\s*[ap]m)(\W*\pL{2,4})?$`)

const stopWords = `a about above across after again against all along also although am amid among an and any are around as
at be because been before behind being below beside between both but by can can't could did didn't do does doesn't doing
don't down during each either few for from further had has have having he her here hers herself him himself his how i if
in into is isn't it its itself just may me might more most must my myself near neither no nor not now of off on once only
onto or other our ours out over own per same shall she should since so some such than that the their theirs them themselves
then there these they this those though through to too toward towards under until up upon us very via was wasn't we were
what when where whether which while who whom whose why will with within without won't would yet you your yours`

// What a description says of any picture, of a broadcast, or of the signer's mask.
const fillerWords = `appears background blurred center centre close-up colorful depicted detailed displayed displaying
featuring focus foreground front gray grey image large left likely logo news next photo picture possibly reads rectangle right
says scene screen screenshot seems several shown shows side small square television text top tv various video view visible written`

func listed(list, word string) bool {
	for entry := range strings.FieldsSeq(list) {
		if entry == word {
			return true
		}
	}
	return false
}

// contentWords gives a text's words in lower case, once each, without stop words, numbers or a possessive's ending.
func contentWords(text string) []string {
	var words []string
	shouting := text == strings.ToUpper(text)
	for _, written := range wordPattern.FindAllString(strings.ReplaceAll(text, "’", "'"), -1) {
		word := strings.TrimSuffix(strings.ToLower(written), "'s")
		first, size := utf8.DecodeRuneInString(word)
		acronym := !shouting && (written == "WHO" || written == "US")
		if unicode.IsLetter(first) && size < len(word) && (acronym || !listed(stopWords, word)) && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

// describingWords gives the content words of a description. The vision model misreads text and guesses at
// names, so what it quotes or capitalises is left out.
func describingWords(description string) []string {
	description, _, _ = strings.Cut(description, `"`)
	plain := slices.DeleteFunc(strings.Fields(description), func(word string) bool { return word != strings.ToLower(word) })
	return slices.DeleteFunc(contentWords(strings.Join(plain, " ")), func(word string) bool { return listed(fillerWords, word) })
}

// looksLikeAName says whether a line is two or three words, each a capital and then lower case.
func looksLikeAName(text string) bool {
	words := strings.Fields(text)
	return len(words) >= 2 && len(words) <= 3 && !slices.ContainsFunc(words, func(word string) bool {
		first, _ := utf8.DecodeRuneInString(word)
		return !unicode.IsUpper(first) || word == strings.ToUpper(word)
	})
}
