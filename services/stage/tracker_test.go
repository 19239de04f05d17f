package stage

import (
	"image"
	"log/slog"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/internal/bus"
	"signwire/internal/video"
	pb "signwire/proto/signwire/v1"
	"signwire/services/telemetry"
	"signwire/services/web"
	"signwire/test/feedtest"
	"signwire/test/testkit"
	"signwire/tracker"
)

func wire(t *testing.T) Wiring {
	t.Helper()
	metrics, log := telemetry.NewMetrics(), slog.New(slog.DiscardHandler)
	connection, err := bus.Embed(bus.Store{}, metrics, log)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, connection.Close()) })
	channel, err := connection.Channel("news")
	require.NoError(t, err)
	return Wiring{Bus: channel, Metrics: metrics, Health: web.NewHealth(connection.Err), Log: log}
}

func receive[T any](t *testing.T, queue <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-queue:
	case <-time.After(feedtest.Patience):
		t.Fatal("nothing came")
	}
	return value
}

func TestTrackerSuspendsPosesBelowTheFloorAndSaysSo(t *testing.T) {
	w := wire(t)
	models, err := tracker.LoadModels(testkit.Runtime(t))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, models.Close()) })
	poses, err := bus.Subscribe[pb.Pose](t.Context(), w.Bus, bus.Pose, poseQueue)
	require.NoError(t, err)
	backdrops, err := bus.Subscribe[pb.Backdrop](t.Context(), w.Bus, bus.Backdrop, poseQueue)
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
			header := frameNumber(n).Header
			service.take(decoded{frame: video.Frame{Time: header.MediaTime.AsDuration(), Image: blank}, header: header, arrival: arrival{received: time.Now()}})
			service.publish(service.core.Flush())
			if service.status.state == state {
				return
			}
			require.Less(t, n, limit)
		}
	}

	playUntil(pb.State_STATE_DEGRADED, 50*time.Millisecond)
	require.NotEmpty(t, receive(t, backdrops).Message.Jpeg)
	playUntil(pb.State_STATE_OVERLOADED, 200*time.Millisecond)
	require.Contains(t, service.status.detail, "captions are suspended")
	suspendedAt := mediaTime(frameNumber(n))
	for range 50 {
		playUntil(pb.State_STATE_OVERLOADED, 200*time.Millisecond)
	}
	easedAt := mediaTime(frameNumber(n))
	playUntil(pb.State_STATE_WORKING, time.Millisecond)

	var cursor bus.Cursor
	for {
		pose := receive(t, poses).Message
		if step := cursor.Advance(pose.Header); mediaTime(pose) > suspendedAt {
			require.Greater(t, mediaTime(pose), easedAt)
			require.Equal(t, bus.Gap, step, "the stages that follow are told of the loss")
			return
		}
	}
}

func TestDecoderFollowsAChangeOfSizeAndOutlivesItsProcess(t *testing.T) {
	w := wire(t)
	source := newDecoder(w, w.reporter(NameTracker))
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
			frame := frameNumber(n)
			frame.Data = data
			source.write(t.Context(), frame, arrival{received: time.Now()})
			for len(source.pictures) > 0 {
				if picture := <-source.pictures; picture.frame.Image.Rect.Dx() == width {
					return true
				}
			}
			return false
		}, feedtest.Patience, 20*time.Millisecond)
	}
	awaitWidth(small, 64)
	awaitWidth(large, 128)

	require.NoError(t, source.process.Close())
	source.reading.Wait()
	for len(source.pictures) > 0 {
		<-source.pictures
	}
	awaitWidth(large, 128)
	require.Equal(t, pb.State_STATE_DOWN, source.status.state, "the fault was reported")
}
