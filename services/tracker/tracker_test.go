package tracker

import (
	"image"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/internal/bus"
	"signwire/internal/video"
	pb "signwire/proto/signwire/v1"
	"signwire/services/pipeline"
	"signwire/services/stage"
	"signwire/test/feedtest"
	"signwire/test/stagetest"
	"signwire/test/testkit"
	"signwire/tracker"
)

func TestTrackerSuspendsPosesBelowTheFloorAndSaysSo(t *testing.T) {
	w := stagetest.Wire(t)
	models, err := tracker.LoadModels(testkit.Runtime(t))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, models.Close()) })
	poses, err := bus.Subscribe[pb.Pose](t.Context(), w.Bus, bus.Pose, stage.PoseQueue)
	require.NoError(t, err)
	backdrops, err := bus.Subscribe[pb.Backdrop](t.Context(), w.Bus, bus.Backdrop, stage.PoseQueue)
	require.NoError(t, err)

	service, n := newTracking(w, models, tracker.Options{}), 0
	blank := image.NewYCbCr(image.Rect(0, 0, 64, 64), image.YCbCrSubsampleRatio420)
	// The pacer is told what each frame costs, often enough to outweigh what it really cost.
	playUntil := func(state pb.State, cost time.Duration) {
		for limit := n + 1000; ; {
			for range 40 {
				service.pacer.Took(cost)
			}
			n++
			header := feedtest.Frame(n).Header
			service.take(decoded{frame: video.Frame{Time: header.MediaTime.AsDuration(), Image: blank}, header: header, Arrival: stage.Arrival{Received: time.Now()}})
			service.publish(service.core.Flush())
			if service.status.Status().GetState() == state {
				return
			}
			require.Less(t, n, limit)
		}
	}

	playUntil(pb.State_STATE_DEGRADED, 50*time.Millisecond)
	require.NotEmpty(t, feedtest.Receive(t, backdrops).Message.Jpeg)
	playUntil(pb.State_STATE_OVERLOADED, 200*time.Millisecond)
	require.Contains(t, service.status.Status().GetDetail(), "captions are suspended")
	suspendedAt := stage.MediaTime(feedtest.Frame(n))
	for range 50 {
		playUntil(pb.State_STATE_OVERLOADED, 200*time.Millisecond)
	}
	easedAt := stage.MediaTime(feedtest.Frame(n))
	playUntil(pb.State_STATE_WORKING, time.Millisecond)

	var cursor bus.Cursor
	for {
		pose := feedtest.Receive(t, poses).Message
		if step := cursor.Advance(pose.Header); stage.MediaTime(pose) > suspendedAt {
			require.Greater(t, stage.MediaTime(pose), easedAt)
			require.Equal(t, bus.Gap, step, "the stages that follow are told of the loss")
			return
		}
	}
}

func TestDecoderFollowsAChangeOfSizeAndOutlivesItsProcess(t *testing.T) {
	w := stagetest.Wire(t)
	source := newDecoder(w, w.Reporter(pipeline.Tracker))
	defer source.close()
	keyframe := func(size string) []byte {
		data, err := os.ReadFile(testkit.FFmpeg(t, "frame.h264", "-f", "lavfi", "-i", "testsrc2=s="+size, "-frames:v", "1", "-bf", "0"))
		require.NoError(t, err)
		return data
	}
	small, large, n := keyframe("64x48"), keyframe("128x96"), 0
	// ffmpeg may hold its first frame back.
	awaitWidth := func(data []byte, width int) {
		require.Eventually(t, func() bool {
			n += 100
			frame := feedtest.Frame(n)
			frame.Data = data
			source.write(t.Context(), frame, stage.Arrival{Received: time.Now()})
			for len(source.pictures) > 0 {
				if picture := <-source.pictures; picture.frame.Image.Rect.Dx() == width {
					return true
				}
			}
			return false
		}, testkit.Patience, 20*time.Millisecond)
	}
	awaitWidth(small, 64)
	awaitWidth(large, 128)

	require.NoError(t, source.process.Close())
	source.readers.Wait()
	for len(source.pictures) > 0 {
		<-source.pictures
	}
	awaitWidth(large, 128)
	require.Equal(t, pb.State_STATE_DOWN, source.status.Status().GetState(), "the fault was reported")
}
