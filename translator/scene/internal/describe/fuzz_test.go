package describe

import (
	"image"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzManifest(f *testing.F) {
	f.Add([]byte(`{"format": 1, "side": 4, "steps": ["tower-0.onnx"]}`))
	f.Add([]byte(`{"format": 1, "side": -4}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		// A large side would only be slow.
		if m, err := parseManifest(data); err == nil && m.Side < 64 {
			require.Len(t, (&Model{side: m.Side}).levels(image.NewRGBA(image.Rect(0, 0, 2, 2))).Data, 3*m.Side*m.Side)
		}
	})
}
