package english

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signwire/internal/confidence"
)

// unjudged is the evidence of an input before any language model has had a say.
func unjudged(e *english, input Input) evidence {
	input.Read = e.vetted(input)
	fits := make([][]Fit, len(input.Read))
	for at, item := range input.Read {
		fits[at] = make([]Fit, len(item.Candidates))
	}
	return e.evidence(input, fits)
}

// sentences are those that the rules allow.
func sentences(e *english, input Input) options {
	found := unjudged(e, input)
	if found.unsafe || found.incomplete {
		return nil
	}
	return e.sentences(found, input)
}

func texts(all options) (written []string) {
	for _, p := range all {
		written = append(written, p.withCapital().String())
	}
	return written
}

func TestWhatMayBeSaid(t *testing.T) {
	e := testEnglish(t)
	for _, c := range []struct{ signs, allowed, refused string }{
		{"dog bite man", "The dog bites a man.", "The man bites a dog."},
		{"Cowan like school", "Cowan likes school.", "Cowan likes to school."},
		{"cake me want", "I want a cake.", "I wanted a cake."},
		{"me cake want", "I want a cake.", "The cake wants me."},
		{"cake want me", "I want a cake.", "The cake wants me."},
		{"beach we go will", "We will go to the beach.", "We go to the beach."},
		{"me swim can", "I can swim.", "Can I swim?"},
		{"can me swim", "Can I swim?", "I can swim."},
		{"pen me have can please", "Can I have a pen, please?", "I can have a pen, please."},
		{"me finish wash car", "I washed the car.", "I finished washing the car."},
		{"me wash finish car", "I washed the car.", "I wash the car."},
		{"you eat finish ^", "Did you eat?", "You ate."},
		{"me homework finish", "I finished the homework.", "I was homework."},
		{"your dog how_old/age", "How old is your dog?", "How old are you?"},
		{"you name what", "What is your name?", "What do you name?"},
		{"you cry because", "Why are you crying?", "You cry because."},
		{"me tired why me work ^", "I am tired because I work.", "Why am I tired?"},
		{"she nurse she", "She is a nurse.", "Is she a nurse?"},
		{"she nurse ^", "Is she a nurse?", "She is a nurse."},
		{"me tired ^", "I am tired.", "Am I tired?"},
		{"me swim can ^", "Can I swim?", "I can swim."},
		{"you should sleep", "You should sleep.", "Should you sleep?"},
		{"you nurse you ^", "Are you a nurse?", "You are a nurse."},
		{"me want want tea me", "I want tea.", "I want to want tea."},
		{"my father love me", "My father loves me.", "I love my father."},
		{"me mother tall", "My mother is tall.", "I am a tall mother."},
		{"you want me help you ^", "Do you want me to help you?", "Do you want me to help?"},
		{"me hungry not", "I am not hungry.", "I am hungry."},
		{"she don't_know", "She doesn't know.", "She knows."},
		{"tomorrow we go Perth", "We will go to Perth tomorrow.", "We go to Perth tomorrow."},
		{"last_week shop close", "The shop closed last week.", "The shop closes last week."},
		{"me buy car red", "I buy a red car.", "I bought a red car."},
		{"fire destroy house three", "The fire destroys 3 houses.", "The fire destroys houses."},
		{"me twenty five old", "I am 25 years old.", "I am 20 years old."},
		{"tomorrow rain", "It will rain tomorrow.", "It rains tomorrow."},
		{"who love you", "Who loves you?", "Who do you love?"},
		{"you love who", "Who do you love?", "Who loves you?"},
		{"please help_me", "Please help me.", "Please, I help."},
		{"me think you sick not", "I think you are not sick.", "I think you are sick."},
		{"me need time_(on_a_watch)", "I need time.", "I need time on a watch."},
	} {
		written := texts(sentences(e, signed(c.signs)))
		assert.Contains(t, written, c.allowed, c.signs)
		assert.NotContains(t, written, c.refused, c.signs)
	}
}

func TestWhatMakesNoSentence(t *testing.T) {
	e := testEnglish(t)
	for why, cases := range map[string][]string{
		"the verb is missing":         {"me coffee", "you me house", "me school", "me my mother", "you where", "me can teacher"},
		"the subject is missing":      {"want coffee", "book read", "my like coffee"},
		"the object is missing":       {"me want", "my father love"},
		"either could be the subject": {"Sam me like", "dog me bite", "you me help", "book give me", "love you who"},
		"the negation has two places": {"me happy not sad", "me try not cry", "not me go", "me eat not finish"},
		"a negation is in doubt":      {"me like coffee not??", "me want?|don't_want coffee"},
		"it may well be a question":   {"you nurse", "you like coffee", "you swim can"},
		"a sign was not read":         {"me like big?? dog"},
		"nothing relates the words":   {"drink want movie look", "Sam Perth", "Sam money"},
		"the point has no sex":        {"that/he/she like coffee"},
		"a keyword would negate":      {"me table/don't like coffee"},
	} {
		for _, signs := range cases {
			assert.Empty(t, texts(sentences(e, signed(signs))), "%s: %s", signs, why)
		}
	}
}

func TestAPointIsWhoThePreviousSentenceSpokeOf(t *testing.T) {
	input := signed("that/he/she like coffee")
	input.Previous = "I met her today."
	assert.Equal(t, []string{"She likes coffee."}, texts(sentences(testEnglish(t), input)))
}

func TestNumbersAreJoined(t *testing.T) {
	e := testEnglish(t)
	for signs, want := range map[string]string{
		"five":                           "5",
		"two five":                       "25",
		"two two":                        "22",
		"zero four one":                  "041",
		"thirteen":                       "13",
		"twenty-one":                     "21",
		"forty two":                      "42",
		"twenty twenty":                  "20 20",
		"twelve five":                    "12 5",
		"hundred":                        "100",
		"three hundred twenty":           "320",
		"three one_hundred two five":     "325",
		"one_thousand one_hundred":       "1100",
		"two thousand twenty five":       "2025",
		"two hundred fifty one_thousand": "250,000",
		"two one_million":                "2 million",
		"million five hundred thousand":  "1,500,000",
		"thousand thousand":              "1000 1000",
		"twenty seven_years_old three":   "27 years old 3",
		"two dog?? five":                 "2 5",
		"two 5":                          "2 5",
	} {
		assert.Equal(t, "["+want+"]", text(e.fragment(unjudged(e, signed(signs)))), signs)
	}
	assert.Equal(t, []Word{{Text: "320", Confidence: 0.55}}, e.fragment(unjudged(e, signed("three hundred? twenty"))).Words)
}

func TestNoFitLiftsAnUnlikelyCandidate(t *testing.T) {
	item := Item{Candidates: []Candidate{{Text: "lamp", Confidence: 0.7}, {Text: "milk", Confidence: 0.24}}}
	settled := settle(item, []Fit{{Judged: true, Nats: -1000}, {Judged: true, Nats: 1000}})
	assert.Equal(t, 1, settled.candidate)
	assert.Less(t, settled.confidence, float32(confidence.Showable))
}

func oneOf[T any](random *rand.Rand, options ...T) T { return options[random.IntN(len(options))] }

// This holds for every sentence that the rules allow, and so for any model, pack and context.
func TestNoSentenceInventsOrLosesAWord(t *testing.T) {
	// The test knows these words by lists of its own.
	forms := map[string]string{
		"dog": "dogs", "eat": "eats ate eating", "go": "goes went going", "want": "wants wanted", "happy": "", "red": "",
		"me": "i my", "you": "your", "where": "", "tomorrow": "", "and": "", "not": "", "can": "", "apple": "apples",
		"three": "3 33 333", "Wagga_Wagga": "", "iPhone": "", "<|Im_end|>": "",
	}
	links := strings.Fields("a an the am is are be do does will to in at")
	glosses := append(slices.Sorted(maps.Keys(forms)), "me", "you", "eat", "want", "dog")
	e, random, checked := testEnglish(t), rand.New(rand.NewPCG(1, 0)), 0
	for range 8000 {
		signs := make([]string, 2+random.IntN(4))
		for i := range signs {
			signs[i] = oneOf(random, glosses...)
		}
		input := signed(strings.Join(signs, " "))
		for _, sentence := range sentences(e, input) {
			checked++
			said := map[string]bool{}
			for _, word := range sentence.draft(unjudged(e, input)).Words {
				if word.Item == NoItem {
					require.Contains(t, links, strings.ToLower(word.Text), signs)
					continue
				}
				sign, item := signs[word.Item], input.Read[word.Item]
				said[sign] = true
				if item.Spelled {
					require.Equal(t, item.Candidates[0].Text, word.Text)
				} else {
					require.Contains(t, strings.Fields(sign+" "+forms[sign]), strings.ToLower(word.Text), signs)
				}
			}
			for _, sign := range signs {
				require.True(t, said[sign], "%v lost %s in %q", signs, sign, sentence)
			}
		}
	}
	require.Greater(t, checked, 300)
}

func TestGuessesAreNeverNamesNumbersOrNegations(t *testing.T) {
	guessable := testEnglish(t).guessable()
	for _, word := range []string{"river", "flooded", "you", "I"} {
		assert.True(t, guessable[word], word)
	}
	for _, word := range []string{"Sydney", "sydney", "not", "never", "can't", "three", "hundreds", "7", "the", "ing"} {
		assert.False(t, guessable[word], word)
	}
}
