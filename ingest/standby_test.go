package ingest

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	"signwire/ingest/media"
	pb "signwire/proto/signwire/v1"
)

// sharedSource is never played: the test gives its frames to the output itself.
type sharedSource struct{ Source }

func (sharedSource) String() string { return "feed" }
func (sharedSource) Shared() bool   { return true }

// frameSink keeps the frames that it is sent.
type frameSink struct {
	Sink
	videos []*pb.Video
}

func (s *frameSink) Video(video *pb.Video, _ time.Time) { s.videos = append(s.videos, video) }
func (s *frameSink) Waiting(string)                     {}

func TestAStandbyGoesOnFromTheOwnersLastFrame(t *testing.T) {
	const step, ownerZero = 40 * time.Millisecond, time.Hour
	moving := func(n int) string { return fmt.Sprint(n) }
	for name, c := range map[string]struct {
		// What the owner's and the standby's frames hold. Every 250th is a keyframe.
		owners, own func(n int) string
		// The standby's first frame, the owner's last or -1, the last before the take-over, and the first to be sent.
		connected, last, takenAt, want int
	}{
		"a lost owner":               {moving, moving, 0, 300, 340, 301},
		"without its own keyframe":   {moving, moving, 290, 300, 340, 301},
		"a standby that is behind":   {moving, moving, 0, 300, 297, 301},
		"a still picture":            {func(n int) string { return moving(n % 16) }, func(n int) string { return moving(n % 16) }, 0, 300, 340, 301},
		"connected after the loss":   {moving, moving, 310, 300, 340, 500},
		"two transcoders":            {moving, func(n int) string { return moving(-n) }, 0, 300, 340, 500},
		"an owner that is long gone": {moving, moving, 0, 100, 520, 500},
		"an owner that never was":    {moving, moving, 0, -1, 340, 250},
	} {
		t.Run(name, func(t *testing.T) {
			start, standby, sink := time.Unix(1_000_000, 0), NewStandby(sharedSource{}), &frameSink{}
			arrived := func(n int) time.Time { return start.Add(time.Duration(n) * step) }
			for n := 0; n <= c.last; n++ {
				standby.Saw(&pb.Video{Header: &pb.Header{MediaTime: durationpb.New(ownerZero + time.Duration(n)*step)}, Data: []byte(c.owners(n))}, arrived(n))
			}
			out := newOutput(sharedSource{}, standby.clock, standbySink{standby})
			for n := c.connected; n <= 600; n++ {
				out.Picture(media.Picture{AnnexB: []byte(c.own(n)), Keyframe: n%250 == 0, Time: time.Duration(n) * step, Arrived: arrived(n)})
				if n == c.takenAt {
					require.Empty(t, sink.videos)
					standby.TakeOver(start.Add(-ownerZero), sink)
				}
			}
			require.Len(t, sink.videos, 601-c.want)
			for i, video := range sink.videos {
				n := c.want + i
				require.Equal(t, c.own(n), string(video.GetData()))
				require.Equal(t, ownerZero+time.Duration(n)*step, video.GetHeader().GetMediaTime().AsDuration())
				require.Equal(t, time.Duration(max(c.takenAt+1-n, 0))*step, video.GetHeld().AsDuration())
			}
			require.True(t, start.Add(-ownerZero).Equal(standby.Origin()))
		})
	}
}
