package translator

import (
	"testing"
	"time"

	"signwire/translator/spelled"

	"github.com/stretchr/testify/require"
)

func at(word string, confidence float32) signed {
	return signed{word, 1000 * ms, 1800 * ms, confidence}
}

func TestOneMovementIsCaptionedOnce(t *testing.T) {
	for name, c := range map[string]struct {
		script []signed
		want   string
	}{
		"a word beats a sign that is as sure":    {[]signed{at("PERTH", 0.8), at("police", 0.8)}, "Perth"},
		"two sure letters beat a doubtful sign":  {[]signed{at("PM", 0.9), at("police", 0.4)}, "PM"},
		"two doubtful letters lose to a sign":    {[]signed{at("PM", 0.6), at("work", 0.9)}, "So work."},
		"a lone letter loses to a sign":          {[]signed{at("B", 0.7), at("work", 0.9)}, "So work."},
		"a doubtful word loses to a sure sign":   {[]signed{at("PERTH", 0.1), at("work", 0.95)}, "So work."},
		"neighbours that touch are no rivals":    {[]signed{at("PERTH", 0.9), {"work", 1700 * ms, 2300 * ms, 0.9}}, "So Perth work."},
		"two short signs beat one long one":      {[]signed{at("police", 0.9), {"you", 1000 * ms, 1400 * ms, 0.7}, {"work", 1400 * ms, 1800 * ms, 0.7}}, "So you work."},
		"the way between two signs is no sign":   {[]signed{at("you", 0.9), {"police", 1800 * ms, 1960 * ms, 0.1}, {"work", 2000 * ms, 2500 * ms, 0.9}}, "So you work."},
		"the end of a word is no sign":           {[]signed{at("PERTH", 0.9), {"police", 1700 * ms, 2000 * ms, 0.9}}, "Perth"},
		"a sign that is repeated is said once":   {[]signed{at("work", 0.6), {"work", 1900 * ms, 2500 * ms, 0.9}}, "So work."},
		"the end of a sign is no sign of itself": {[]signed{at("work", 0.9), {"police/work", 1800 * ms, 2200 * ms, 0.3}}, "So work."},
	} {
		t.Run(name, func(t *testing.T) {
			require.Equal(t, []string{c.want}, newShow(t, 6*time.Second, c.script...).finals())
		})
	}
}

func TestBoundariesThatAgreeOnAWordPoolTheirEvidence(t *testing.T) {
	confidenceWith := func(rival string) float32 {
		s := newShow(t, 4*time.Second, at("work", 0.8), signed{rival, 1040 * ms, 1840 * ms, 0.79}).until(never)
		require.Len(t, s.Words, 1)
		return s.Words[0].GetConfidence()
	}
	require.InDelta(t, 0.79, confidenceWith("work"), 0.02)
	require.InDelta(t, 0.41, confidenceWith("police"), 0.02)
}

func TestSignsBuiltOnLettersGiveTheirWord(t *testing.T) {
	for want, script := range map[string][]signed{
		"father":     {at("FF", 0.9)},
		"mother":     {at("MMM", 0.7), at("mother", 0.3)},
		"So father.": {at("F", 0.6), at("father", 0.8)},
		"February":   {at("FEB", 0.8)},
	} {
		require.Equal(t, []string{want}, newShow(t, 6*time.Second, script...).finals())
	}
	s := newShow(t, 6*time.Second, at("JAN", 0.9))
	s.translator.resolver = spelled.NewResolver(s.translator.lexicon, glossaryOf(t, "Jan"))
	require.Equal(t, []string{"Jan"}, s.finals(), "the channel's own name comes first")
}

func TestDoubtfulScrapsOfLettersDoNotAir(t *testing.T) {
	require.Equal(t, []string{""}, newShow(t, 6*time.Second, at("XEX", 0.7)).finals(), "the final withdraws the partials")
	require.NotContains(t, newShow(t, 6*time.Second, at("MM", 0.7)).finals(), "mother", "it may be Monday")
	require.Equal(t, []string{"XEX"}, newShow(t, 6*time.Second, at("XEX", 0.9)).finals())
}

func TestALoneLetterAirsOnlyWhereItIsCalledFor(t *testing.T) {
	letter := signed{"B", 2000 * ms, 2400 * ms, 0.9}
	for name, c := range map[string]struct {
		script   []signed
		glossary string
		want     []string
	}{
		"alone":           {script: []signed{letter}},
		"doubled":         {script: []signed{at("BB", 0.9)}},
		"after a sign":    {script: []signed{at("work", 0.9), letter}, want: []string{"work?"}},
		"as a label":      {script: []signed{at("plan", 0.9), letter}, want: []string{"So plan B."}},
		"as an initial":   {script: []signed{letter, {"SMITH", 2600 * ms, 4000 * ms, 0.9}}, want: []string{"B Smith"}},
		"in the glossary": {script: []signed{letter}, glossary: "B", want: []string{"B"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShow(t, 7*time.Second, c.script...)
			s.translator.resolver = spelled.NewResolver(s.translator.lexicon, glossaryOf(t, c.glossary))
			require.Equal(t, c.want, s.finals())
			require.Contains(t, s.Words[0].GetSpelling().GetLetters(), "B", "it is still reported")
			require.InDelta(t, 0.9, s.Words[0].GetConfidence(), 1e-6)
		})
	}
}

func TestContextOnlyChoosesAmongWhatWasSeen(t *testing.T) {
	seenBeside := func(words ...string) *show {
		s := newShow(t, 4*time.Second, at("work/police", 0.15))
		s.translator.Scene(sceneAt(0, 0, words...))
		return s.until(never)
	}
	require.Equal(t, "work", seenBeside("flood").Words[0].GetText())
	named := seenBeside("police")
	require.Equal(t, "police", named.Words[0].GetText())
	require.Empty(t, named.finals())
}

func TestASignAcrossAForcedCutIsReadOnce(t *testing.T) {
	// The longest length cuts the sentence between the start of the sign and that of the word.
	s := newShow(t, 12*time.Second, signed{"RAIN", 100 * ms, 7800 * ms, 0.9}, signed{"police", 7900 * ms, 8700 * ms, 0.9},
		signed{"PERTH", 8100 * ms, 9500 * ms, 0.9}, signed{"work", 8100 * ms, 8700 * ms, 0.1})
	require.Equal(t, []string{"rain", "Perth"}, s.finals())
}

func TestTheCalibrationIsToldOfTheRestOfTheSentence(t *testing.T) {
	s := newShow(t, 6*time.Second, signed{"you", 500 * ms, 900 * ms, 0.9}, at("work", 0.3), signed{"here", 1900 * ms, 2400 * ms, 0.7}).until(never)
	require.Equal(t, 2, s.spotter.evidence.Neighbours)
	require.InDelta(t, 0.6, s.spotter.evidence.Company, 1e-3)
}

func TestNumberSignsAfterASpellingAreItsDigits(t *testing.T) {
	after := func(sign string, start time.Duration, sure float32) signed {
		return signed{sign, start, start + 400*ms, sure}
	}
	word := func(letters string) signed { return signed{letters, 500 * ms, 1500 * ms, 0.9} }
	for name, c := range map[string]struct {
		script         []signed
		glossary, want string
	}{
		"a letter and a digit": {script: []signed{word("A"), after("four", 1700*ms, 0.9)}, want: "A4"},
		"one number sign":      {script: []signed{word("COVID"), after("nineteen", 1700*ms, 0.9)}, want: "COVID19"},
		"two digits":           {script: []signed{word("COVID"), after("one", 1700*ms, 0.9), after("nine", 2200*ms, 0.9)}, want: "COVID19"},
		"a doubtful number":    {script: []signed{word("COVID"), after("nineteen", 1700*ms, 0.3)}, want: "COVID"},
		"that is expected":     {script: []signed{word("COVID"), after("work/nineteen", 1700*ms, 0.3)}, glossary: "COVID-19", want: "COVID-19"},
		"another number":       {script: []signed{word("COVID"), after("ninety", 1700*ms, 0.3)}, glossary: "COVID-19", want: "COVID"},
		"after a name":         {script: []signed{word("PERTH"), after("four", 1700*ms, 0.9)}, want: "So Perth four."},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShow(t, 7*time.Second, c.script...)
			s.translator.resolver = spelled.NewResolver(s.translator.lexicon, glossaryOf(t, c.glossary))
			require.Equal(t, []string{c.want}, s.finals())
		})
	}
}
