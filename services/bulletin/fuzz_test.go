package bulletin

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzParseSentence(f *testing.F) {
	known, err := signs()
	require.NoError(f, err)
	f.Add("MCRAE love Art")
	f.Add("Perth, K")
	f.Fuzz(func(t *testing.T, text string) {
		words, err := parseSentence(text, known)
		if err != nil {
			return
		}
		require.Len(t, words, len(strings.Fields(text)))
		for _, word := range words {
			require.True(t, known[word.Gloss] != nil || word.Letters != "" && strings.Trim(word.Letters, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == "")
		}
	})
}
