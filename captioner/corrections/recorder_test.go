package corrections

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"signwire/internal/pose"
	pb "signwire/proto/signwire/v1"
)

func TestOnlyWhatTheOperatorStandsByIsKept(t *testing.T) {
	// A month into the channel's life, at eight in the morning.
	const origin = 30 * 24 * time.Hour
	morning := time.Date(2026, 3, 1, 8, 0, 0, 0, time.UTC)
	folder := t.TempDir()
	recorder, now := NewRecorder(folder), time.Duration(0)
	signUntil := func(second int) {
		for ; now < time.Duration(second)*time.Second; now += 40 * time.Millisecond {
			recorder.Pose(&pb.Pose{Header: &pb.Header{MediaTime: durationpb.New(origin + now), CaptureTime: timestamppb.New(morning.Add(now))}})
		}
	}
	said := func(id string, start, end int) *pb.DeskSentence {
		sentence := &pb.DeskSentence{
			Id: id, Start: durationpb.New(origin + time.Duration(start)*time.Second), End: durationpb.New(origin + time.Duration(end)*time.Second), Text: "Perch", Machine: "Perch",
		}
		require.NoError(t, recorder.Sentence(sentence))
		return sentence
	}
	edit := func(sentence *pb.DeskSentence, text string) error {
		sentence.Edited, sentence.Text = true, text
		return recorder.Sentence(sentence)
	}
	files := func() []string {
		paths, err := filepath.Glob(filepath.Join(folder, "*", "*"))
		require.NoError(t, err)
		return paths
	}

	signUntil(30)
	first, second := said("s1", 5, 8), said("s2", 10, 12)
	require.NoError(t, edit(&pb.DeskSentence{Id: "t1", Typed: true, Start: durationpb.New(origin + 20*time.Second)}, "We are back"))
	require.Empty(t, files())

	require.NoError(t, edit(second, "Rain in Perch."))
	signUntil(200)
	require.NoError(t, edit(second, "Rain in Perth."))
	stem := filepath.Join(folder, "2026-03-01", "080010.000Z")
	require.Equal(t, []string{stem + ".json", stem + ".npy"}, files())
	text, err := os.ReadFile(stem + ".json")
	require.NoError(t, err)
	require.JSONEq(t, `{"format": 1, "text": "Rain in Perth.", "machine": "Perch"}`, string(text))
	poses, err := pose.ReadTableFile(stem + ".npy")
	require.NoError(t, err)
	require.Len(t, poses, 7*25+1, "from half way to the sentence before, until 4 s after")
	require.Equal(t, 40*time.Millisecond, timeOf(poses[1]))

	require.ErrorIs(t, edit(first, "Too late."), errTooLate)
	second.Fate = "dropped"
	require.NoError(t, recorder.Sentence(second))
	require.Empty(t, files())
}

func TestACorrectionFromBeforeARestoreIsNotReportedLost(t *testing.T) {
	recorder := NewRecorder(t.TempDir())
	restored := &pb.DeskSentence{Id: "s1", Edited: true, Text: "Rain in Perth."}
	require.NoError(t, recorder.Recap(restored))
	require.NoError(t, recorder.Sentence(restored), "it airs with the same text")

	restored.Text = "No rain in Perth."
	require.ErrorIs(t, recorder.Recap(restored), errTooLate, "this correction is new, and has no poses")
}
