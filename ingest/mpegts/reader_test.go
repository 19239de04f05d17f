package mpegts

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/ingest/media"
	"signwire/test/testkit"
)

func transportFile(tb testing.TB) []byte {
	tb.Helper()
	data, err := os.ReadFile(testkit.FFmpeg(tb, "a.ts", strings.Fields(
		"-f lavfi -i testsrc2=s=160x120 -f lavfi -i sine -t 0.4 -pix_fmt yuv420p -c:v libx264 -bf 0 -crf 5 -c:a aac -mpegts_flags latm")...))
	require.NoError(tb, err)
	return data
}

func unpack(data []byte) (pictures, sounds []media.Frame) {
	NewReader(0, func(frame media.Frame) {
		if frame.Sound {
			sounds = append(sounds, frame)
		} else {
			pictures = append(pictures, frame)
		}
	}).Add(data, time.Time{})
	return pictures, sounds
}

func TestTransportStreamLosesOnlyThePictureThatIsCut(t *testing.T) {
	data := transportFile(t)
	whole, sounds := unpack(data)
	require.Len(t, whole, 9, "the last picture ends only when another starts")
	require.NotEmpty(t, sounds)

	const within = 6 * transportPacketSize // the first picture
	repeated, _ := unpack(slices.Concat(data[:within+transportPacketSize], data[within:]))
	require.Equal(t, whole, repeated)

	cut, _ := unpack(slices.Concat(data[:within], data[within+transportPacketSize:]))
	require.Len(t, cut, 8)
	require.True(t, cut[0].Damaged)
	require.Equal(t, whole[1].Units, cut[0].Units)
}

func TestAProgrammeWithAPictureIsChosenAndNamed(t *testing.T) {
	data, err := os.ReadFile(testkit.FFmpeg(t, "three.ts", strings.Fields("-f lavfi -i sine -f lavfi -i testsrc2=s=64x48 -t 0.4 "+
		"-map 0 -map 1 -map 1 -c:v:0 mpeg2video -c:v:1 libx264 -program program_num=4:st=0 -program program_num=5:st=1 -program program_num=6:st=2")...))
	require.NoError(t, err)
	for wanted, want := range map[int]string{
		0: "mpeg2video, video stream 1 of 2 (programme 5)", 2: "h264, video stream 2 of 2 (programme 6)", 3: "there is no video stream 3: the feed has 2",
	} {
		got := map[string]bool{}
		r := NewReader(wanted, func(frame media.Frame) { got[string(frame.Codec)+", "+frame.Stream] = true })
		r.Add(data, time.Time{})
		if r.Refusal() != nil {
			got[r.Refusal().Error()] = true
		}
		require.Equal(t, map[string]bool{want: true}, got)
	}
}

func FuzzTransportReader(f *testing.F) {
	data := transportFile(f)
	f.Add(data[:8*transportPacketSize])
	f.Add(slices.Concat(data[:3*transportPacketSize], data[len(data)-24*transportPacketSize:]))
	f.Fuzz(func(t *testing.T, data []byte) {
		pictures, sounds := unpack(data)
		for _, frame := range append(pictures, sounds...) {
			require.Equal(t, frame.Data, frame.Codec == "")
			require.NotEmpty(t, frame.Units)
		}
	})
}
