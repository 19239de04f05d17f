package gop

import (
	"testing"

	"github.com/stretchr/testify/require"

	pb "signwire/proto/signwire/v1"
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
