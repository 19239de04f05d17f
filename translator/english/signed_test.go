package english

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/test/testkit"
)

func testEnglish(tb testing.TB) *english {
	tb.Helper()
	e, err := loadEnglish(testkit.Assets(tb))
	require.NoError(tb, err)
	return e
}

// signed makes an input of words. One with a capital or a digit is spelled, "weak?" is barely good enough, "doubtful??"
// is not, "a|b" has a rival, "a/b" has a second keyword, and "a_b" is a phrase. A lone "^" raises the brows.
func signed(text string) Input {
	var input Input
	for word := range strings.FieldsSeq(text) {
		if word == "^" {
			input.Question = true
			continue
		}
		confidence := []float32{0.9, 0.55, 0.2}[strings.Count(word, "?")]
		best, rival, _ := strings.Cut(strings.NewReplacer("?", "", "_", " ").Replace(word), "|")
		keywords := strings.Split(best, "/")
		item := Item{
			Candidates: []Candidate{{Text: keywords[0], Keywords: keywords[1:], Confidence: confidence}},
			Spelled:    keywords[0] != strings.ToLower(keywords[0]) || isNumeral(best),
		}
		if rival != "" {
			item.Candidates = append(item.Candidates, Candidate{Text: rival, Confidence: 0.35})
		}
		input.Read = append(input.Read, item)
	}
	return input
}

// text writes a draft, and a fragment in square brackets.
func text(draft Draft) string {
	var words []string
	for _, word := range draft.Words {
		words = append(words, word.Text+word.Punctuation)
	}
	if draft.Fragment {
		return "[" + strings.Join(words, " ") + "]"
	}
	return strings.Join(words, " ")
}
