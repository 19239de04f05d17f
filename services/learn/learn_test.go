package learn

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "signwire/proto/signwire/v1"
	"signwire/services/score"
	"signwire/test/testkit"
)

func TestTrackingResumesWithinAVideo(t *testing.T) {
	const length = 45 * time.Second
	video := testkit.TempFile(t, "news.mp4", []byte("video"))
	killed := errors.New("killed")
	killAt, starts := 25*time.Second, []time.Duration(nil)
	cache := PoseCache{Dir: t.TempDir(), Track: func(_ context.Context, _ string, from time.Duration, take func([]*pb.Pose, time.Duration) error) error {
		starts = append(starts, from)
		for at := max(from, 0); at < length; at += time.Second {
			if at == killAt {
				return killed
			}
			require.NoError(t, take([]*pb.Pose{{Header: &pb.Header{MediaTime: durationpb.New(at)}}}, length))
		}
		return nil
	}}
	read := func() error {
		next := time.Duration(0)
		err := cache.each(t.Context(), video, func(float64) {}, func(poses []*pb.Pose) error {
			for _, p := range poses {
				require.Equal(t, next, timeOf(p))
				next += time.Second
			}
			return nil
		})
		assert.True(t, err != nil || next == length)
		return err
	}
	require.ErrorIs(t, read(), killed)
	killAt = -1
	require.NoError(t, read())
	require.NoError(t, read())
	assert.Equal(t, []time.Duration{-warmUp, 20*time.Second - warmUp}, starts)

	torn, err := filepath.Glob(filepath.Join(cache.Dir, "news.mp4-*", "00003.npy"))
	require.NoError(t, err)
	require.NoError(t, os.Truncate(torn[0], 1000))
	require.NoError(t, read())
	require.NoError(t, os.WriteFile(video, []byte("another video"), 0o600))
	require.NoError(t, read())
	assert.Equal(t, []time.Duration{30*time.Second - warmUp, -warmUp}, starts[2:])
}

func TestAnyFigureThatFallsIsWorse(t *testing.T) {
	tally := func(right, aired, exact int) score.Tally {
		return score.Tally{Recall: score.Share{Count: right, Of: 100}, Precision: score.Share{Count: right, Of: aired}, Exact: score.Share{Count: exact}}
	}
	for name, each := range map[string]struct {
		before, after score.Tally
		worse         bool
	}{
		"no change":                   {tally(8, 10, 1), tally(8, 10, 1), false},
		"more, as exactly":            {tally(8, 10, 1), tally(16, 20, 1), false},
		"fewer wrong":                 {tally(8, 10, 1), tally(8, 8, 1), false},
		"more, less exactly":          {tally(8, 10, 1), tally(30, 40, 1), true},
		"fewer right":                 {tally(8, 10, 1), tally(7, 7, 1), true},
		"a whole sentence lost":       {tally(8, 10, 1), tally(9, 11, 0), true},
		"mostly right, from nothing":  {tally(0, 0, 0), tally(3, 4, 0), false},
		"mostly wrong, from nothing":  {tally(0, 0, 0), tally(1, 4, 0), true},
		"mostly wrong, from no right": {tally(0, 2, 0), tally(1, 30, 0), true},
	} {
		assert.Equal(t, each.worse, isWorse(each.before, each.after), name)
	}
}
