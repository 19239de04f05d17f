package learn

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Subtitles without full stops are cut at a gap of longestGap, and at longestSentence. Both are allowances.
const (
	longestGap      = time.Second
	longestSentence = 12 * time.Second
)

var (
	endOfSentence = regexp.MustCompile(`[.?!]["'’”)\]]*$`)
	// Brackets hold sounds, and capitals before a colon say who speaks. Neither is signed.
	notSpoken = regexp.MustCompile(`\[[^\[\]]*\]|\([^()]*\)|(?m:^[A-Z][A-Z .'-]{1,30}: )`)
)

// JoinSubtitles joins subtitles into sentences, since Auslan's order can move a word from one subtitle to the next.
func JoinSubtitles(subtitles []Sentence) []Sentence {
	var sentences []Sentence
	var shown []string
	for _, next := range slices.SortedStableFunc(slices.Values(subtitles), byStart) {
		rows := strings.Split(notSpoken.ReplaceAllString(next.Text, ""), "\n")
		next.Text = strings.Join(strings.Fields(strings.Join(freshRows(rows, shown), " ")), " ")
		shown = rows
		if next.Text == "" {
			continue
		}
		if last := len(sentences) - 1; last >= 0 && goesOn(sentences[last], next) {
			sentences[last].Text += " " + next.Text
			sentences[last].End = max(sentences[last].End, next.End)
		} else {
			sentences = append(sentences, next)
		}
	}
	return sentences
}

func byStart(a, b Sentence) int { return cmp.Compare(a.Start, b.Start) }

// goesOn needs a sign that the sentence is unfinished, since subtitles that list words have no full stops either.
func goesOn(open, next Sentence) bool {
	isProse := open.Text != strings.ToLower(open.Text) && open.Text != strings.ToUpper(open.Text) && strings.Contains(open.Text, " ")
	return isProse && !endOfSentence.MatchString(open.Text) && next.Start-open.End <= longestGap && next.End-open.Start <= longestSentence
}

// freshRows leaves out the rows that live subtitles show again as they roll up.
func freshRows(rows, shown []string) []string {
	for count := min(len(rows)-1, len(shown)); count > 0; count-- {
		if slices.Equal(rows[:count], shown[len(shown)-count:]) {
			return rows[count:]
		}
	}
	return rows
}
