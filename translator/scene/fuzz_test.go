package scene

import (
	"bytes"
	"image"
	"image/jpeg"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzBackdrop(f *testing.F) {
	var seed bytes.Buffer
	require.NoError(f, jpeg.Encode(&seed, image.NewRGBA(image.Rect(0, 0, 2*cellSide+1, cellSide)), nil))
	f.Add(seed.Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		if decoded, err := decodeBackdrop(data); err == nil {
			p := newPicture(decoded)
			require.Len(t, p.cells, p.grid.Dx()*p.grid.Dy())
		}
	})
}

func FuzzWords(f *testing.F) {
	f.Add(`WHO says Perth’s well-known café is "closed" at 17:26`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, word := range append(contentWords(text), describingWords(text)...) {
			require.Equal(t, []string{strings.ToLower(word)}, strings.Fields(word))
		}
	})
}
