package score

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	smallNumbers = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen " +
		"sixteen seventeen eighteen nineteen"
	smallOrdinals = "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth " +
		"fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth"
	tens        = "twenty thirty forty fifty sixty seventy eighty ninety"
	tenOrdinals = "twentieth thirtieth fortieth fiftieth sixtieth seventieth eightieth ninetieth"
)

var numeral = regexp.MustCompile(`^(\d[\d,]*(?:\.\d+)?)(st|nd|rd|th)?$`)

// A numberWord is one token of a number.
type numberWord struct {
	value float64
	// A scale, such as "hundred", multiplies what comes before it.
	scale, ordinal, digits bool
}

func parseNumberWord(token string) (numberWord, bool) {
	if parts := numeral.FindStringSubmatch(token); parts != nil {
		value, err := strconv.ParseFloat(strings.ReplaceAll(parts[1], ",", ""), 64)
		return numberWord{value: value, ordinal: parts[2] != "", digits: true}, err == nil
	}
	if scale, found := map[string]float64{"hundred": 1e2, "thousand": 1e3, "million": 1e6, "billion": 1e9}[token]; found {
		return numberWord{value: scale, scale: true}, true
	}
	for _, series := range []struct {
		words       string
		first, step int
		ordinal     bool
	}{{smallNumbers, 0, 1, false}, {smallOrdinals, 0, 1, true}, {tens, 20, 10, false}, {tenOrdinals, 20, 10, true}} {
		if at := slices.Index(strings.Fields(series.words), token); at >= 0 {
			return numberWord{value: float64(series.first + at*series.step), ordinal: series.ordinal}, true
		}
	}
	return numberWord{}, false
}

// leadingNumber reads the number that some words open with, such as "two hundred and five" or "2 million".
// It returns a key that every way of writing that number shares, and how many words it took, which is 0 for no number.
func leadingNumber(words []string) (key string, length int) {
	// The group is the part of the number since its last "thousand" or "million".
	var total, group float64
	var last numberWord
	for at, token := range words {
		if token == "and" && last.scale && at == length {
			continue
		}
		next, isNumber := parseNumberWord(token)
		if !isNumber || length > 0 && !continues(last, next, group, at > length) {
			break
		}
		if next.scale && length == 0 {
			group = 1
		}
		switch {
		case !next.scale:
			group += next.value
		case next.value == 100:
			group *= next.value
		default:
			total += group * next.value
			group = 0
		}
		last, length = next, at+1
	}
	key = strconv.FormatFloat(total+group, 'g', 15, 64)
	if last.ordinal {
		key += "th"
	}
	return key, length
}

// continues reports whether a word belongs to the number before it: "twenty five" is one number, and "five twenty" two.
func continues(last, next numberWord, group float64, afterAnd bool) bool {
	switch {
	case last.ordinal || next.digits:
		return false
	case next.scale:
		return !afterAnd && group > 0 && group < next.value
	case last.scale:
		return true
	default:
		return !last.digits && last.value >= 20 && next.value > 0 && next.value < 10
	}
}
