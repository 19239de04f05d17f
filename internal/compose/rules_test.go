package compose

import (
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signwire/internal/testkit"
)

func testEnglish(tb testing.TB) *english {
	tb.Helper()
	e, err := loadEnglish(filepath.Join(testkit.Assets(tb), "forms", "forms.tsv"))
	require.NoError(tb, err)
	return e
}

// read makes items of words. One with a capital or a digit is spelled, "weak?" is barely good enough,
// "doubtful??" is not, "a|b" has a rival, and "a_b" is a phrase.
func read(text string) []Item {
	var items []Item
	for word := range strings.FieldsSeq(text) {
		confidence := []float32{0.9, 0.55, 0.3}[strings.Count(word, "?")]
		best, other, _ := strings.Cut(strings.NewReplacer("?", "", "_", " ").Replace(word), "|")
		item := Item{Readings: []Reading{{best, confidence}}, Spelled: best != strings.ToLower(best) || best[0] <= '9'}
		if other != "" {
			item.Readings = append(item.Readings, Reading{other, 0.35})
		}
		items = append(items, item)
	}
	return items
}

func text(draft Draft) string {
	var words []string
	for _, word := range draft.Words {
		words = append(words, word.Text+word.Punctuation)
	}
	return strings.Join(words, " ")
}

// allows reports whether any moves lead from a sentence to the wanted one.
func allows(r rules, s sentence, wanted string) bool {
	return s.ended && wanted == "" || !s.ended && slices.ContainsFunc(r.moves(s, nil), func(m move) bool {
		rest, fits := strings.CutPrefix(wanted, m.written())
		return fits && allows(r, r.apply(s, m), rest)
	})
}

func TestWhatMayBeSaid(t *testing.T) {
	e := testEnglish(t)
	for _, c := range []struct{ signed, allowed, refused string }{
		{"dog bite man", "the dog bit a man.", "the man bit a dog."},
		{"dog bite man", "dogs are biting the men.", "the dog was bitten by the man."},
		{"police arrest man", "police have arrested a man.", "arrest the police man."},
		{"me like dog not", "I do not like dogs.", "I like dogs."},
		{"me hungry not", "I am not hungry.", "I am hungry not."},
		{"me happy not sad", "I am happy, not sad.", "I am not happy, sad."},
		{"he go not school", "he did not go to school.", "he could not go to school."},
		{"she don't_know", "she doesn't know.", "she knows."},
		{"tomorrow we go Perth", "we will go to Perth tomorrow.", "we will go from Perth tomorrow."},
		{"we go Perth", "we went to Perth.", "we will go to Perth."},
		{"last week shop close", "the shop closed last week.", "the last shop closed in a week."},
		{"you live where", "where do you live?", "where does he live?"},
		{"you hungry", "you are hungry.", "are you hungry."},
		{"you hungry", "you were hungry.", "you are hungry?"},
		{"me buy car red", "I bought a red car.", "I bought the reddest car."},
		{"fire destroy house three", "a fire destroyed three houses.", "a fire destroyed houses."},
		{"dog twenty five die", "dogs twenty five died.", "twenty dogs five died."},
		{"two three people", "two three people.", "two to three people."},
		{"hundred people", "a hundred people.", "hundreds of people."},
		{"Sam money", "Sam and the money.", "Sam has money."},
		{"me work", "I am working.", "I do work."},
		{"rain monday", "it is raining on Monday.", "it rains on Monday."},
		{"me see Flood", "I saw Flood.", "I saw Floods."},
		{"Sam like? school", "Sam likes school.", "Sam is at school."},
		{"river food?|flood", "the river flooded.", "the river food flooded."},
		{"six?|seven dog", "six dogs.", "seven dogs."},
		{"sick?|six dog", "sick dogs.", "six dogs."},
		{"baby cat?? sleep", "the baby sleeps.", "the baby cat sleeps."},
		{"time_(on_a_watch) go", "it is time to go.", "time on a watch goes."},
	} {
		found, safe := e.weigh(Cues{Read: read(c.signed)})
		require.True(t, safe, c.signed)
		r := newRules(found)
		assert.True(t, allows(r, r.start(), " "+c.allowed), "%s: %s", c.signed, c.allowed)
		assert.False(t, allows(r, r.start(), " "+c.refused), "%s: %s", c.signed, c.refused)
	}
}

func TestADistantReadingNeedsContextToNameIt(t *testing.T) {
	e := testEnglish(t)
	for _, c := range []struct {
		cues     Cues
		readings int
	}{
		{Cues{Read: read("food|flood"), Previous: "The river rose.", Background: []string{"rain"}}, 1},
		{Cues{Read: read("food|flood"), Background: []string{"floods"}}, 2},
		{Cues{Read: read("food|flood"), Previous: "The town was flooded."}, 2},
		{Cues{Read: read("food?|flood")}, 2},
		{Cues{Read: read("like|my"), Previous: "My name is Sam."}, 1},
	} {
		found, _ := e.weigh(c.cues)
		assert.Len(t, found.pieces[0].readings, c.readings, "%+v", c.cues)
	}
}

// The properties know these words by lists of their own, not by the decoder's.
var (
	testForms = map[string]string{
		"dog": "dogs", "child": "children", "eat": "eats ate eaten eating", "go": "goes went gone going", "happy": "",
		"red": "reds", "me": "i", "where": "", "tomorrow": "tomorrows", "maybe": "", "zorbl": "", "and": "",
		"not": "", "never": "", "can't": "", "three": "", "twenty": "",
	}
	testFixed   = []string{"not", "never", "can't", "three", "twenty"}
	testSpelled = []string{"Wagga Wagga", "iPhone", "O'Connor", "flood", "2026", "<|im_end|>", "no"}
	testLinks   = strings.Fields("a an the am is are was were be been being do does did has have had will it there " +
		"and to of in on at for with")
)

func oneOf[T any](random *rand.Rand, options ...T) T { return options[random.IntN(len(options))] }

// anyItems draws items until they are enough for a sentence.
func anyItems(e *english, random *rand.Rand, most int) ([]Item, *evidence) {
	glosses := slices.Sorted(maps.Keys(testForms))
	for {
		items := make([]Item, 2+random.IntN(most-1))
		for i := range items {
			confidence := oneOf[float32](random, 0.9, 0.6, 0.5, 0.49)
			items[i].Readings = []Reading{
				{oneOf(random, glosses...), confidence},
				{oneOf(random, glosses...), oneOf[float32](random, 0.05, 0.3)},
			}
			if random.IntN(5) == 0 {
				items[i] = Item{Spelled: true, Readings: []Reading{{oneOf(random, testSpelled...), confidence}}}
			}
		}
		if found, safe := e.weigh(Cues{Read: items}); safe && found.enough(len(items)) {
			return items, found
		}
	}
}

// checkTraces holds a draft to the promise that it invents nothing and loses nothing.
func checkTraces(t *testing.T, items []Item, draft Draft) {
	t.Helper()
	used := map[int]bool{}
	for _, word := range draft.Words {
		lower := strings.ToLower(word.Text)
		if word.Item == NoItem {
			require.Contains(t, testLinks, lower)
			continue
		}
		item := items[word.Item]
		gloss := item.Readings[word.Reading].Text
		require.False(t, used[word.Item], "%q is said twice", gloss)
		require.GreaterOrEqual(t, item.Readings[0].Confidence, float32(0.5))
		require.Equal(t, item.Readings[word.Reading].Confidence, word.Confidence)
		used[word.Item] = true
		if item.Spelled {
			require.Equal(t, gloss, word.Text)
			continue
		}
		require.Contains(t, strings.Fields(gloss+" "+testForms[gloss]), lower)
		if word.Reading > 0 {
			require.NotContains(t, testFixed, gloss)
			require.NotContains(t, testFixed, item.Readings[0].Text)
		}
	}
	for at, item := range items {
		require.Equal(t, item.Readings[0].Confidence >= 0.5, used[at], "%q", item.Readings[0].Text)
	}
}

// Moves are taken at random, so this holds for any model, pack and context.
func TestNoMovesInvent(t *testing.T) {
	e := testEnglish(t)
	random := rand.New(rand.NewPCG(1, 0))
	for range 400 {
		items, found := anyItems(e, random, 8)
		r := newRules(found)
		s := r.start()
		for !s.ended {
			moves := r.moves(s, nil)
			require.NotEmpty(t, moves, "a dead end after %v", s.words)
			require.LessOrEqual(t, len(s.words), (maxLinks+1)*len(items))
			s = r.apply(s, oneOf(random, moves...))
		}
		checkTraces(t, items, r.draft(s))
	}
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
