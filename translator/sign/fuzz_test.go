package sign

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
)

func FuzzManifest(f *testing.F) {
	f.Add([]byte(`{"format": 1, "frame_rate": 12.5, "frames_behind": 8, "frames_ahead": 4, "sha256": {"model.onnx": "00"}}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		if m, err := readManifest(fstest.MapFS{"manifest.json": {Data: text}}); err == nil {
			require.GreaterOrEqual(t, min(m.Behind, m.Ahead), 0)
			require.LessOrEqual(t, float64(m.Ahead)/m.FrameRate, maxAhead.Seconds())
		}
	})
}

func FuzzEntries(f *testing.F) {
	f.Add([]byte(`[{"gloss": "rain", "language": "auslan", "rarity": 0.1, "embedding": "AYB/"}, {"embedding": "AAAB"}]`))
	f.Fuzz(func(t *testing.T, listing []byte) {
		entries, err := parseEntries(listing, 3)
		if err != nil {
			return
		}
		for _, each := range newIndex(entries, []string{Auslan}).entries {
			require.InDelta(t, 1, Dot(each.embedding, each.embedding), 1e-4)
		}
	})
}
