package spelled

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzLexicon(f *testing.F) {
	f.Add("Edith\t3.1\tg\ncowan\t2\tfp\nO'Connor-Lévy\t0\t\n?\t9\tws\n", "Edith Cowan")
	f.Fuzz(func(t *testing.T, rows, phrase string) {
		lexicon, err := parseLexicon(lexiconHeader + "\n" + rows)
		if err != nil {
			return
		}
		for _, listed := range lexicon.words.entries {
			found, _ := lexicon.words.find(listed.key)
			require.Equal(t, listed, found)
			require.Less(t, math.Abs(float64(listed.cost)), math.MaxFloat32)
		}
		for _, word := range append(wordsOf(phrase), phrase) {
			lexicon.fullName(keyOf(word))
			require.LessOrEqual(t, lexicon.unlisted.probability(keyOf(word)), 1.0)
		}
	})
}
