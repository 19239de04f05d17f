package learn

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestNamesAreToldFromOrdinaryWords(t *testing.T) {
	for sentence, want := range map[string][]string{
		"Today Zoë O'Neil's team won in Bath.": {"ZOE", "ONEIL", "ZOEONEIL", "BATH"},
		"WE DIDN'T REACH WAGGA ON MONDAY.":     {"WAGGA"},
		"Then I'll go. They said: \"Stay.\"":   nil,
		"The NRL met Greater Western Sydney.":  {"NRL", "GREATER", "WESTERN", "SYDNEY", "GREATERWESTERNSYDNEY", "GWS"},
		"In Perth, Broome and 北京.":             {"PERTH", "BROOME"},
	} {
		var got []string
		for _, name := range namesIn(sentence, plainEnglish().IsOrdinary) {
			got = append(got, name.Letters)
		}
		assert.Equal(t, want, got, sentence)
	}
}

func TestAReadingIsOnlyANameThatItWhollySpells(t *testing.T) {
	names := namesIn("From Perth to Melbourne.", plainEnglish().IsOrdinary)
	for _, each := range []struct{ read, want []string }{
		{[]string{"MELBORNE"}, []string{"Melbourne"}},
		{[]string{"MEL", "BOUNE"}, []string{"Melbourne"}},
		{[]string{"PERT", "NELBOURNE"}, []string{"Perth", "Melbourne"}},
		{[]string{"MELB"}, nil},
		{[]string{"MELBOU"}, nil},
		{[]string{"PE"}, nil},
		{[]string{"SYDNEY"}, nil},
	} {
		var read []spelling
		for i, letters := range each.read {
			start := time.Duration(i) * 2 * time.Second
			read = append(read, spelling{Span: Span{start, start + 1800*time.Millisecond}, letters: letters})
		}
		var got []string
		for _, match := range matchNames(names, read) {
			got = append(got, match.Text)
		}
		assert.Equal(t, each.want, got, each.read)
	}
}

func TestSubtitlesAreJoinedIntoSentences(t *testing.T) {
	at := func(start, end int, text string) Sentence {
		return Sentence{Span: Span{time.Duration(start) * time.Second, time.Duration(end) * time.Second}, Text: text}
	}
	got := JoinSubtitles([]Sentence{
		at(2, 4, "Rain is due\nin Perth."), at(0, 2, "ANCHOR: Rain is due"), at(4, 5, "[music]"), at(5, 6, "dog"), at(6, 7, "cat"),
		at(8, 9, "It ends here"), at(15, 16, "and\nstarts again."), at(16, 18, "starts again.\nSo do I."),
	})
	assert.Equal(t, []Sentence{
		at(0, 4, "Rain is due in Perth."), at(5, 6, "dog"), at(6, 7, "cat"), at(8, 9, "It ends here"),
		at(15, 16, "and starts again."), at(16, 18, "So do I."),
	}, got)
}
