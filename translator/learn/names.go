package learn

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"signwire/translator/spelled"
)

const shortestName = 3

var (
	writtenWord = regexp.MustCompile(`[\pL\pN]+(?:['’.-][\pL\pN]+)*`)
	possessive  = regexp.MustCompile(`(?i)['’]s$`)
	contraction = regexp.MustCompile(`(?i)n['’]t$|['’](m|d|re|ve|ll)$`)
)

// Name is something that a signer may spell.
type Name struct {
	// Text is how it is written, and Letters how it is spelled.
	Text, Letters string
	// Initials are too short and too many to be matched loosely.
	Initials bool
}

// namesIn gives the words that have a capital where English needs none or are no ordinary word, the runs of those words,
// and the runs' initials.
func namesIn(sentence string, isOrdinary func(word string) bool) []Name {
	cased := sentence != strings.ToUpper(sentence)
	var names []Name
	var run []string
	endRun := func() {
		if len(run) > 1 {
			text, initials := strings.Join(run, " "), ""
			for _, word := range run {
				initials += spelled.Letters(word)[:1]
			}
			names = append(names, Name{Text: text, Letters: spelled.Letters(text)}, Name{Text: text, Letters: initials, Initials: true})
		}
		run = nil
	}
	before := 0
	for _, at := range writtenWord.FindAllStringIndex(sentence, -1) {
		between, word := sentence[before:at[0]], possessive.ReplaceAllString(sentence[at[0]:at[1]], "")
		opens := before == 0 || strings.ContainsAny(between, `.?!:"“`)
		before = at[1]
		capital := strings.LastIndexFunc(word, unicode.IsUpper)
		named := cased && (capital > 0 || capital == 0 && !opens) || !isOrdinary(word)
		named = named && word != "I" && !contraction.MatchString(word) && spelled.Letters(word) != "" && strings.ContainsFunc(word, unicode.IsLetter)
		if !named || strings.TrimSpace(between) != "" {
			endRun()
		}
		if named {
			run = append(run, word)
			names = append(names, Name{Text: word, Letters: spelled.Letters(word)})
		}
	}
	endRun()
	return slices.DeleteFunc(names, func(name Name) bool { return len(name.Letters) < shortestName })
}
