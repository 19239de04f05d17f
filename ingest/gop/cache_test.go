package gop

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	pb "signwire/proto/signwire/v1"
	"signwire/test/feedtest"
)

func TestCacheAlwaysStartsAtAKeyframe(t *testing.T) {
	var cache Cache
	key, delta, huge := &pb.Video{Keyframe: true}, &pb.Video{}, &pb.Video{Data: make([]byte, maxBytes+1)}
	var lengths []int
	for _, video := range []*pb.Video{delta, key, delta, key, delta, huge, delta, key} {
		cache.Add(video, 0)
		lengths = append(lengths, len(cache.Frames()))
	}
	require.Equal(t, []int{0, 1, 2, 1, 2, 0, 0, 1}, lengths)
}

func TestCacheKeepsWhatADelayedPictureNeedsInPages(t *testing.T) {
	var cache Cache
	data := make([]byte, pageBytes/150)
	for n := range 1050 {
		video := feedtest.Frame(n)
		video.Data = data
		cache.Add(video, 10*time.Second)
	}
	span := func(from time.Duration) [2]uint64 {
		page := cache.Page(from)
		return [2]uint64{page[0].Header.Sequence, page[len(page)-1].Header.Sequence}
	}
	require.Equal(t, [2]uint64{700, 799}, span(0))
	require.Equal(t, [2]uint64{800, 899}, span(33*time.Second))
	require.Equal(t, [2]uint64{900, 1049}, span(36*time.Second))
	require.Empty(t, cache.Page(time.Minute))

	cache.Add(feedtest.Frame(0), 10*time.Second)
	require.Len(t, cache.Page(0), 1, "a clock that starts again ends the history")
}
