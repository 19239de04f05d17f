package bulletin

import (
	"bytes"
	"image/jpeg"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEachLetterHasAPictureOfItsOwn(t *testing.T) {
	pictures, different := Letters(), map[string]bool{}
	for letter := 'A'; letter <= 'Z'; letter++ {
		_, err := jpeg.Decode(bytes.NewReader(pictures[string(letter)]))
		require.NoError(t, err, string(letter))
		different[string(pictures[string(letter)])] = true
	}
	require.Len(t, different, 26)
}
