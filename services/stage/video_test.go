package stage

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/test/feedtest"
)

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
		"a standby that repeats":  {live: []int{100, 101, 102, 101, 102, 103}, want: []int{100, 101, 102, 103}},
		"an answer that is ahead": {live: []int{198, 199, 200, 201, 202}, answers: [][]int{{200, 201}}, want: []int{200, 201, 202}},
	} {
		t.Run(name, func(t *testing.T) {
			start := time.Unix(1_000_000, 0)
			// Ingest sends each frame at its media time, and the stage's clock is at now.
			var now time.Time
			var got []int
			follower := videoFollower{
				deliver: func(video *pb.Video, came Arrival) {
					got = append(got, int(video.Header.Sequence))
					require.Equal(t, now, came.Received, "a stamp holds a moment that was measured")
					require.Equal(t, now.Sub(start)-MediaTime(video), came.Behind, "an old frame does not pass for fresh")
				},
				catchUp: func() (answer bus.Delivery[[]*pb.Video]) {
					now = now.Add(150 * time.Millisecond)
					for _, n := range c.answers[0] {
						answer.Message, answer.Received = append(answer.Message, feedtest.Frame(n)), now
					}
					c.answers = c.answers[1:]
					return answer
				},
			}
			for _, n := range c.live {
				now = start.Add(MediaTime(feedtest.Frame(n)))
				follower.take(feedtest.Frame(n), now)
			}
			require.Equal(t, c.want, got)
		})
	}
}

func TestFollowerOutlivesAFrameFromTheFuture(t *testing.T) {
	var got []uint64
	follower := videoFollower{
		deliver: func(video *pb.Video, _ Arrival) { got = append(got, video.Header.Sequence) },
		catchUp: func() (none bus.Delivery[[]*pb.Video]) { return none },
	}
	start := time.Unix(1_000_000, 0)
	follower.take(feedtest.Frame(1e9), start)
	for n := 1; n <= 101; n++ {
		follower.take(feedtest.Frame(n), start.Add(MediaTime(feedtest.Frame(n))))
	}
	require.Equal(t, []uint64{1e9, 100, 101}, got)
}
