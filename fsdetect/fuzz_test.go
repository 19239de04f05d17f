package fsdetect

import (
	"crypto/sha256"
	"fmt"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/require"
)

func FuzzManifest(f *testing.F) {
	f.Add(fmt.Appendf(nil, `{"format": 1, "alphabet": "ABC", "frame_rate": 25, "lookahead_frames": 8, "sha256": "%x"}`, sha256.Sum256(nil)))
	f.Fuzz(func(t *testing.T, text []byte) {
		if m, _, err := readPack(fstest.MapFS{"manifest.json": {Data: text}, graphName: {}}); err == nil {
			require.GreaterOrEqual(t, m.Lookahead, 0)
			require.LessOrEqual(t, time.Second/time.Duration(m.FrameRate)*time.Duration(m.Lookahead), maxLookahead)
		}
	})
}
