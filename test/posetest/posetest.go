// Package posetest gives tests what the real tracker sees in a video.
package posetest

import (
	"errors"
	"io"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/internal/inference"
	"signwire/internal/video"
	pb "signwire/proto/signwire/v1"
	"signwire/services/bulletin"
	"signwire/tracker"
)

// Track takes a whole video through a tracker.
func Track(tb testing.TB, follower *tracker.Tracker, path string) (poses []*pb.Pose, backdrops []*pb.Backdrop) {
	tb.Helper()
	file, err := video.OpenFile(tb.Context(), path)
	require.NoError(tb, err)
	defer file.Close()
	for {
		frame, err := file.Next()
		if errors.Is(err, io.EOF) {
			return append(poses, follower.Flush()...), backdrops
		}
		require.NoError(tb, err)
		result, err := follower.Track(frame)
		require.NoError(tb, err)
		poses = append(poses, result.Poses...)
		if result.Backdrop != nil {
			backdrop, err := result.Backdrop.Message()
			require.NoError(tb, err)
			backdrops = append(backdrops, backdrop)
		}
	}
}

// Sentence gives the poses of the drawn figure as it signs a sentence, and the index of the pose in the middle of the
// first word.
func Sentence(tb testing.TB, runtime *inference.Runtime, sentence string) (poses []*pb.Pose, middle int) {
	tb.Helper()
	models, err := tracker.LoadModels(runtime)
	require.NoError(tb, err)
	path := filepath.Join(tb.TempDir(), "bulletin.mp4")
	answer, err := bulletin.Plain(sentence).Render(tb.Context(), path)
	require.NoError(tb, err)
	poses, _ = Track(tb, tracker.New(models, tracker.Options{}), path)
	const frameTime = 40 * time.Millisecond
	return poses, int((answer[0].Start + answer[0].End) / 2 / frameTime)
}
