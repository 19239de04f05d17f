package translator

import (
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"signwire/internal/confidence"
	"signwire/translator/english"
)

// These are estimates, since the data has no spelling with digits.
const (
	// A number sign is a part of the spelling before it when it starts within digitGap.
	digitGap      = 600 * time.Millisecond
	maxDigitSigns = 4
	// expectedCodeOdds is how many times likelier a number is when it completes a code that the context names.
	expectedCodeOdds = 20
)

// A number is one way to read the signs after a spelling.
type number struct {
	signs  []string
	chance float64
}

// joinDigits makes one word of a spelling and the number signs straight after it, as in COVID19 or A4.
func (t *Translator) joinDigits(items []*item) []*item {
	for at := 0; at+1 < len(items); at++ {
		if letters := items[at]; letters.isSign() || !letters.finished() || !letters.wellRead() || letters.GetText() == "" {
			continue
		}
		if code, signs := t.codeAt(items[at:]); code != nil {
			items = slices.Replace(items, at, at+1+signs, code)
		}
	}
	return items
}

// codeAt gives the longest code that opens some items and is good enough to show, and the number of signs in it.
func (t *Translator) codeAt(items []*item) (code *item, signs int) {
	letters := items[0]
	numbers := []number{{chance: 1}}
	for count := 1; count < len(items) && count <= maxDigitSigns; count++ {
		last := items[count]
		if !last.isSign() || last.start-items[count-1].end > digitGap {
			break
		}
		numbers = followedBy(numbers, last)
		best := confidence.Showable
		for _, each := range numbers {
			digits, whole := english.Numeral(each.signs...)
			if !whole || strings.ContainsAny(digits, " ,") {
				continue
			}
			text, expected := t.resolver.Code(letters.Word, digits)
			chance := each.chance
			if expected {
				chance = expectedCodeOdds * chance / (expectedCodeOdds*chance + 1 - chance)
			}
			if text != "" && chance >= best {
				best = chance
				code, signs = withDigits(letters, last, text, digits, chance), count
			}
		}
	}
	return code, signs
}

// followedBy lengthens each number by each number that a sign may be.
func followedBy(numbers []number, sign *item) (longer []number) {
	for _, candidate := range sign.candidates {
		if _, isNumber := english.Numeral(candidate.Text); !isNumber {
			continue
		}
		for _, before := range numbers {
			signs := append(slices.Clip(before.signs), candidate.Text)
			longer = append(longer, number{signs, before.chance * float64(candidate.Confidence)})
		}
	}
	return longer
}

func withDigits(letters, last *item, text, digits string, chance float64) *item {
	word := proto.CloneOf(letters.Word)
	word.Text = text
	word.Alternatives = nil
	word.Confidence = min(word.GetConfidence(), float32(chance))
	word.Spelling.Letters += digits
	word.Spelling.End = durationpb.New(last.end)
	return &item{Word: word, start: letters.start, end: last.end}
}
