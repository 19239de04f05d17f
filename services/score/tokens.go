package score

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

var (
	// Brackets hold marks and sounds, such as "(?)", "[signing not captioned]" and "(laughs)".
	bracketed = regexp.MustCompile(`\[[^\[\]]*\]|\([^()]*\)`)
	initials  = regexp.MustCompile(`\b(?:[a-z]\.){2,}|\b(?:mr|mrs|ms|dr)\.`)
	// A token is a numeral with its separators, a word with its apostrophes, or a mark that ends a clause.
	tokenPattern = regexp.MustCompile(`\d+(?:,\d{3}\b|[.:]\d+)+|[\pL\pN]+(?:'\pL+)*|[.?!,;:]`)
)

// A clause is the words between two marks of punctuation, in lower case and with contractions written out.
type clause struct {
	words        []string
	endsSentence bool
}

// clausesOf cuts a text at its punctuation. Each word of a fragment ends in an ellipsis, and so is a clause of its own.
func clausesOf(text string) []clause {
	text = bracketed.ReplaceAllString(fold(text), " ")
	text = initials.ReplaceAllStringFunc(text, func(dotted string) string { return strings.ReplaceAll(dotted, ".", "") + " " })
	var clauses []clause
	var words []string
	for _, token := range tokenPattern.FindAllString(text, -1) {
		if !strings.Contains(".?!,;:", token) {
			words = append(words, expand(token)...)
		} else if len(words) > 0 {
			clauses = append(clauses, clause{words: words, endsSentence: strings.Contains(".?!", token)})
			words = nil
		}
	}
	if len(words) > 0 {
		clauses = append(clauses, clause{words: words})
	}
	return clauses
}

// fold drops case, invisible characters, and accents, which fingerspelling lacks. It writes "…" as three stops.
func fold(text string) string {
	text = strings.NewReplacer("’", "'", "‘", "'", "ʼ", "'", "´", "'", "`", "'").Replace(text)
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Mn, unicode.Cf) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(text))
}

// expand writes a contraction out. "'s" is "is", "has" or a possessive, and none of those is a content word.
// "'d" stays as it is, since only the next word tells "had" from "would".
func expand(token string) []string {
	switch token {
	case "can't", "cannot":
		return []string{"can", "not"}
	case "won't":
		return []string{"will", "not"}
	case "shan't":
		return []string{"shall", "not"}
	case "ain't":
		return []string{"is", "not"}
	case "let's":
		return []string{"let", "us"}
	}
	endings := [][2]string{{"n't", "not"}, {"'ll", "will"}, {"'ve", "have"}, {"'re", "are"}, {"'m", "am"}, {"'s", "is"}, {"'d", "'d"}}
	for _, ending := range endings {
		stem, found := strings.CutSuffix(token, ending[0])
		if found && stem != "" {
			return append(expand(stem), ending[1])
		}
	}
	return []string{token}
}
