package media

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzAccessUnits(f *testing.F) {
	const sps, pps = "\x67\x42\xc0\x1e\xd9\x00\xa0\x2f\xf9\x70\x11\x00\x00\x03\x00\x01\x00\x00\x03\x00\x32\x0f\x16\x2e\x48", "\x68\xcb\x83\xcb\x20"
	f.Add([]byte(sps + "|" + pps + "|\x65\x88\x84||\x06\x06\x01|\x41\x9a||" + pps + "|\x41\x9a"))
	f.Fuzz(func(t *testing.T, data []byte) {
		var stream H264Stream
		for frame := range bytes.SplitSeq(data, []byte("||")) {
			if unit := stream.Next(bytes.Split(frame, []byte("|"))); unit.Keyframe || unit.RecoveryPoint {
				require.Equal(t, stream.SPS, unit.Units[0])
				require.True(t, isPPS(unit.Units[1]))
			}
			require.LessOrEqual(t, len(stream.pps), maxPictureSets)
		}
	})
}
