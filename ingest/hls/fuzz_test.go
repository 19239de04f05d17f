package hls

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/ingest/media"
	"signwire/test/testkit"
)

func FuzzSegment(f *testing.F) {
	movie := testkit.ReadFile(f, testkit.FFmpeg(f, "a.mp4", strings.Fields(
		"-f lavfi -i testsrc2=s=32x32 -f lavfi -i sine -t 0.12 -pix_fmt yuv420p -movflags empty_moov+delay_moov+default_base_moof+skip_trailer+frag_keyframe")...))
	fragment := bytes.Index(movie, []byte("moof")) - 4
	frames, err := newUnpacker(0).unpack(movie[:fragment], movie[fragment:])
	require.NoError(f, err)
	require.NotEmpty(f, frames)
	f.Add(movie[:fragment], movie[fragment:])
	f.Add([]byte{}, []byte("ID3\x04\x00\x00\x00\x00\x00\x35com.apple.streaming.transportStreamTimestamp\x0012345678\xff\xf1\x4c\x80\x01\x7f\xfcabcd"))
	f.Fuzz(func(t *testing.T, header, data []byte) {
		frames, _ := newUnpacker(0).unpack(header, data)
		for i, frame := range frames {
			require.False(t, frame.IsPicture() && !frame.TooLarge && len(frame.Units) == 0)
			require.False(t, slices.ContainsFunc(frames[:i], func(before media.Frame) bool { return decodedAt(before) > decodedAt(frame) }))
		}
	})
}
