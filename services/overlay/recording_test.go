package overlay_test

import (
	"errors"
	"image"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	"signwire/internal/pose"
	"signwire/internal/video"
	pb "signwire/proto/signwire/v1"
	"signwire/services/overlay"
	"signwire/test/testkit"
)

func header(frame int) *pb.Header {
	return &pb.Header{MediaTime: durationpb.New(time.Duration(frame) * 40 * time.Millisecond)}
}

func black(t *testing.T, format string, more ...string) string {
	t.Helper()
	return testkit.FFmpeg(t, "in.mkv", slices.Concat([]string{"-f", "lavfi", "-i", "color=black:" + format + ",format=yuv444p"}, more, []string{"-c:v", "ffv1"})...)
}

// drawnIn reports, for each frame of a black video, whether anything is drawn in a part of it.
func drawnIn(t *testing.T, path string, part image.Rectangle) []bool {
	t.Helper()
	file, err := video.OpenFile(t.Context(), path)
	require.NoError(t, err)
	defer func() { require.NoError(t, file.Close()) }()
	var drawn []bool
	for {
		frame, err := file.Next()
		if errors.Is(err, io.EOF) {
			return drawn
		}
		require.NoError(t, err)
		var brightest uint8
		for y := part.Min.Y; y < part.Max.Y; y++ {
			brightest = max(brightest, slices.Max(frame.Image.Y[frame.Image.YOffset(part.Min.X, y):][:part.Dx()]))
		}
		drawn = append(drawn, brightest > 100)
	}
}

// during is true from one frame up to another, out of 75.
func during(from, to int) []bool {
	frames := make([]bool, 75)
	for i := from; i < to; i++ {
		frames[i] = true
	}
	return frames
}

func TestEachThingIsDrawnOnItsOwnFrames(t *testing.T) {
	hand := slices.Repeat([]float32{0.75, 0.5, 0, 1}, pose.HandPoints)
	recording := overlay.NewRecording()
	for frame := range 75 {
		p := &pb.Pose{Header: header(frame)}
		if frame < 10 {
			p.Others = []*pb.Person{{Id: 2, Box: &pb.Box{Left: 0.1, Top: 0.2, Right: 0.3, Bottom: 0.6}}}
		}
		if frame >= 5 && frame < 30 {
			p.Signer = &pb.Person{Id: 1, Box: &pb.Box{Left: 0.6, Top: 0.2, Right: 0.9, Bottom: 0.9}}
		}
		if frame >= 8 && frame < 12 {
			p.LeftHand = hand
		}
		recording.AddPose(p)
	}
	recording.AddReading(&pb.Reading{Header: header(15), Spellings: []*pb.Spelling{{Letters: "BO", Confidence: 0.9}}})
	recording.AddReading(&pb.Reading{Header: header(20), Spellings: []*pb.Spelling{{Letters: "BOB", Confidence: 0.9, Final: true}}})

	out := filepath.Join(t.TempDir(), "-out.mp4")
	require.NoError(t, recording.Write(t.Context(), black(t, "s=400x300:r=25:d=3"), out))
	require.Equal(t, during(0, 10), drawnIn(t, out, image.Rect(38, 100, 42, 110)), "the other person")
	require.Equal(t, during(5, 30), drawnIn(t, out, image.Rect(358, 200, 362, 210)), "the signer")
	require.Equal(t, during(8, 12), drawnIn(t, out, image.Rect(297, 147, 303, 153)), "the hand")
	require.Equal(t, during(15, 58), drawnIn(t, out, image.Rect(0, 240, 200, 300)), "the letters")
}

func TestOddVideoKeepsItsLengthAndSound(t *testing.T) {
	wild := float32(math.NaN())
	recording := overlay.NewRecording()
	for frame := range 25 {
		recording.AddPose(&pb.Pose{Header: header(frame), Body: slices.Repeat([]float32{wild, 1e9, 0, 1}, pose.BodyPoints), RightHand: []float32{1}})
	}
	out := filepath.Join(t.TempDir(), "out.mp4")
	require.NoError(t, recording.Write(t.Context(), black(t, "s=66x34:r=50:d=1", "-f", "lavfi", "-i", "sine=d=1", "-vf", "scale=65:33,setsar=1"), out))

	streams, err := exec.CommandContext(t.Context(), "ffprobe", "-v", "error", "-show_entries", "stream=codec_type", "-of", "csv=p=0", out).Output()
	require.NoError(t, err)
	require.Equal(t, "video\naudio\n", string(streams))
	require.Len(t, drawnIn(t, out, image.Rect(0, 0, 1, 1)), 25)
}

func TestTheSourceIsNeverReplaced(t *testing.T) {
	source := black(t, "s=64x64:d=0.2")
	link := filepath.Join(t.TempDir(), "link.mp4")
	require.NoError(t, os.Symlink(source, link))
	require.ErrorContains(t, overlay.NewRecording().Write(t.Context(), link, source), "would replace the video itself")
}
