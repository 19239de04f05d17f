package stage

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "signwire/proto/signwire/v1"
)

// frameNumber makes frame n of a feed of 25 a second that has a keyframe every 100.
func frameNumber(n int) *pb.Video {
	return &pb.Video{Header: &pb.Header{Sequence: uint64(n), MediaTime: durationpb.New(time.Duration(n) * 40 * time.Millisecond)}, Keyframe: n%100 == 0}
}

func TestFollowerGivesOnlyFramesThatCanBeDecoded(t *testing.T) {
	for name, c := range map[string]struct {
		live    []int
		answers [][]int
		want    []int
	}{
		"no loss":                 {live: []int{100, 101, 102}, want: []int{100, 101, 102}},
		"a late start":            {live: []int{102, 103, 104}, answers: [][]int{{100, 101, 102, 103}}, want: []int{100, 101, 102, 103, 104}},
		"a loss is filled":        {live: []int{100, 103, 104}, answers: [][]int{{100, 101, 102, 103}}, want: []int{100, 101, 102, 103, 104}},
		"a loss over a keyframe":  {live: []int{100, 201, 202}, answers: [][]int{{200, 201}}, want: []int{100, 200, 201, 202}},
		"no answer":               {live: []int{100, 102, 103, 200}, answers: [][]int{nil}, want: []int{100, 200}},
		"an answer that is ahead": {live: []int{198, 199, 200, 201, 202}, answers: [][]int{{200, 201}}, want: []int{200, 201, 202}},
	} {
		t.Run(name, func(t *testing.T) {
			start := time.Unix(1_000_000, 0)
			var got []int
			follower := videoFollower{
				deliver: func(video *pb.Video, received time.Time) {
					got = append(got, int(video.Header.Sequence))
					require.LessOrEqual(t, received.Sub(start), mediaTime(video), "an old frame does not pass for fresh")
				},
				catchUp: func() (videos []*pb.Video) {
					for _, n := range c.answers[0] {
						videos = append(videos, frameNumber(n))
					}
					c.answers = c.answers[1:]
					return videos
				},
			}
			for _, n := range c.live {
				follower.take(frameNumber(n), start.Add(mediaTime(frameNumber(n))))
			}
			require.Equal(t, c.want, got)
		})
	}
}
