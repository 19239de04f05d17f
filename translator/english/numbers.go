package english

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

const (
	hundred  = 100
	thousand = 1000
	million  = thousand * thousand
	// From here up a numeral has commas. Under it, it may be a year.
	firstWithCommas = 10 * thousand
)

// numberWord is the value of a word such as "six", "twenty-one" or "thousand".
func numberWord(word string) (int, bool) {
	small := strings.Fields("zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen " +
		"fifteen sixteen seventeen eighteen nineteen")
	tens := strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety")
	if value := slices.Index(small, word); value >= 0 {
		return value, true
	}
	first, second, joined := strings.Cut(word, "-")
	if at, units := slices.Index(tens, first), slices.Index(small[:10], second); at >= 0 && (!joined || units > 0) {
		return 20 + 10*at + max(units, 0), true
	}
	value, found := map[string]int{"hundred": hundred, "thousand": thousand, "million": million}[word]
	return value, found
}

// numberSign splits a sign such as "seven years old" into the values of its leading number words, and the rest.
// The sign "one hundred" is also the "hundred" of "three hundred".
func numberSign(text string) (values []int, rest string) {
	words := strings.Fields(text)
	for len(words) > 0 {
		value, found := numberWord(words[0])
		if !found {
			break
		}
		values = append(values, value)
		words = words[1:]
	}
	if len(values) == 2 && values[0] == 1 && values[1] >= hundred {
		values = values[1:]
	}
	return values, strings.Join(words, " ")
}

// Numeral writes the one number that some signs make, such as "19" for "nineteen" or for "one" and "nine".
func Numeral(signs ...string) (text string, whole bool) {
	var all []int
	for _, sign := range signs {
		values, rest := numberSign(sign)
		if len(values) == 0 || rest != "" {
			return "", false
		}
		all = append(all, values...)
	}
	return numeral(all)
}

// numeral writes the one number that some values make, if they do.
func numeral(values []int) (string, bool) {
	if slices.Max(values) <= 9 {
		var digits []byte
		for _, digit := range values {
			digits = strconv.AppendInt(digits, int64(digit), 10)
		}
		return string(digits), true
	}
	value, whole := valueOf(values, million)
	switch {
	case value >= million && value%million == 0:
		return strconv.Itoa(value/million) + " million", whole
	case value >= firstWithCommas:
		return message.NewPrinter(language.English).Sprint(value), whole
	}
	return strconv.Itoa(value), whole
}

// valueOf reads a number whose largest part may be a scale: so many of that, and then the rest.
func valueOf(values []int, scale int) (value int, whole bool) {
	if scale < hundred {
		return valueUnderHundred(values)
	}
	smaller := map[int]int{million: thousand, thousand: hundred}[scale]
	at := slices.Index(values, scale)
	if at < 0 {
		return valueOf(values, smaller)
	}
	count, countWhole := valueOf(values[:at], smaller)
	rest, restWhole := valueOf(values[at+1:], smaller)
	if at == 0 {
		count = 1
	}
	return count*scale + rest, countWhole && restWhole && count > 0 && rest < scale
}

func valueUnderHundred(values []int) (value int, whole bool) {
	switch {
	case len(values) == 0:
		return 0, true
	case len(values) == 1:
		return values[0], values[0] < hundred
	case len(values) > 2 || values[1] > 9:
		return 0, false
	case values[0] <= 9:
		return 10*values[0] + values[1], true
	}
	return values[0] + values[1], values[0] >= 20 && values[0] < hundred && values[0]%10 == 0 && values[1] > 0
}

// joinNumbers makes a numeral of each run of number signs, which is as sure as the weakest of them.
func joinNumbers(terms []term) []term {
	var joined []term
	// The values of the last term, while the next sign may add to them.
	var open []int
	for at, t := range terms {
		values, rest := numberSign(t.keywords[0])
		text, whole := "", false
		if len(values) > 0 && !t.spelled {
			text, whole = numeral(values)
		}
		if !whole {
			joined, open = append(joined, t), nil
			continue
		}
		longer := slices.Concat(open, values)
		if longerText, fits := numeral(longer); fits && len(open) > 0 && terms[at-1].item == t.item-1 {
			first := joined[len(joined)-1]
			joined = joined[:len(joined)-1]
			t.item, t.candidate, t.confidence = first.item, first.candidate, min(first.confidence, t.confidence)
			values, text = longer, longerText
		}
		t.keywords, t.likeliest = []string{strings.TrimSpace(text + " " + rest)}, 0
		joined, open = append(joined, t), values
		if rest != "" {
			open = nil
		}
	}
	return joined
}
