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

// signed makes cues of words. One with a capital or a digit is spelled, "weak?" is barely good enough, "doubtful??"
// is not, "a|b" has a rival, "a/b" has a second keyword, and "a_b" is a phrase. A lone "^" raises the brows.
func signed(text string) Cues {
	var cues Cues
	for word := range strings.FieldsSeq(text) {
		if word == "^" {
			cues.Question = true
			continue
		}
		confidence := []float32{0.9, 0.55, 0.2}[strings.Count(word, "?")]
		best, rival, _ := strings.Cut(strings.NewReplacer("?", "", "_", " ").Replace(word), "|")
		keywords := strings.Split(best, "/")
		item := Item{
			Readings: []Reading{{Text: keywords[0], Keywords: keywords[1:], Confidence: confidence}},
			Spelled:  keywords[0] != strings.ToLower(keywords[0]) || isNumeral(best),
		}
		if rival != "" {
			item.Readings = append(item.Readings, Reading{Text: rival, Confidence: 0.35})
		}
		cues.Read = append(cues.Read, item)
	}
	return cues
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
