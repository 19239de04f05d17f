package broadcast

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/captioner"
	pb "signwire/proto/signwire/v1"
	"signwire/test/feedtest"
)

// notebook is a container that keeps the numbers of its frames.
type notebook struct{ frames []int }

func (*notebook) caption(captioner.Item)        {}
func (*notebook) writeOther(*pb.Original) error { return nil }

func (n *notebook) writePicture(p picture) error {
	n.frames = append(n.frames, int(p.shown/(40*time.Millisecond)))
	return nil
}

func frameItem(n int) captioner.Item {
	video := feedtest.Frame(n)
	video.Data = []byte{0, 0, 1, 0x65}
	return captioner.Item{Video: video}
}

func TestADestinationThatIsBehindSkipsToAKeyframeThatIsNot(t *testing.T) {
	ctx, fail := context.WithCancelCause(t.Context())
	l, now := newLink(fail), time.Now()
	for _, n := range []int{99, 100, 101} {
		l.add(frameItem(n), now.Add(-time.Minute))
	}
	for _, n := range []int{199, 200, 201} {
		l.add(frameItem(n), now)
	}
	var out notebook
	skipped := 0
	require.NoError(t, l.carry(ctx, &out, func(done progress) {
		skipped += done.skipped
		if len(l.media) == 0 {
			fail(nil)
		}
	}))
	require.Equal(t, []int{200, 201}, out.frames)
	require.Equal(t, 4, skipped)
}

func TestAFullQueueEndsTheConnectionAndBlocksNobody(t *testing.T) {
	ctx, fail := context.WithCancelCause(t.Context())
	l := newLink(fail)
	for n := range linkQueue + 1 {
		require.NoError(t, ctx.Err())
		l.add(frameItem(n), time.Time{})
	}
	require.ErrorIs(t, context.Cause(ctx), errTooSlow)
}

func TestAfterALossTheSourcesOwnPictureWaitsForAKeyframe(t *testing.T) {
	d := newDestination("udp://127.0.0.1:9", 802)
	var admitted []int
	for _, n := range []int{99, 100, 101, 103, 104, 200, 201} {
		video := feedtest.Frame(n)
		video.OriginalCodec = codecMPEG2
		require.False(t, d.admit(captioner.Item{Video: video}, time.Now()))
		own := &pb.Original{Header: video.Header, Track: pb.Original_TRACK_PICTURE, Codec: codecMPEG2, Keyframe: video.Keyframe}
		if d.admit(captioner.Item{Original: own}, time.Now()) {
			admitted = append(admitted, n)
		}
	}
	require.Equal(t, []int{100, 101, 200, 201}, admitted)
}
