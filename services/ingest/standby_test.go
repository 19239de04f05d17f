package ingest

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signwire/ingest"
	"signwire/ingest/rtsp"
	"signwire/ingest/sources"
	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/pipeline"
	"signwire/services/stage"
	"signwire/test/feedtest"
	"signwire/test/stagetest"
	"signwire/test/testkit"
)

func TestAStandbyIngestLosesNoFrameAndNeedsNoKeyframe(t *testing.T) {
	t.Parallel()
	w := stagetest.Wire(t)
	// Its only keyframe is the first, for longer than the test waits.
	loop, err := rtsp.ServeLoop(testkit.FFmpeg(t, "feed.mp4", strings.Fields(
		"-f lavfi -i testsrc2=s=32x32:r=25 -t 160 -pix_fmt yuv420p -c:v libx264 -preset ultrafast -bf 0 -g 9999 -sc_threshold 0")...), "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(loop.Close)
	source := func(ctx context.Context) (ingest.Source, error) {
		return sources.Open(ctx, loop.URL(), ingest.Options{})
	}
	videos, err := bus.Subscribe[pb.Video](t.Context(), w.Bus, bus.Video, 4096)
	require.NoError(t, err)

	lose, _ := stagetest.Own(t, w, pipeline.Ingest, 1, NewIngester(source, false).Run)
	last := feedtest.Receive(t, videos).Message
	second := NewIngester(source, false)
	t.Cleanup(background(t.Context(), func(ctx context.Context) { assert.NoError(t, second.StandBy(ctx, w)) }))
	require.Eventually(t, second.warm, testkit.Patience, 10*time.Millisecond)
	lose()
	stagetest.Own(t, w, pipeline.Ingest, 2, second.Run)

	for fresh := 0; fresh < 10; {
		next := feedtest.Receive(t, videos).Message
		if next.GetHeader().GetLease() == 2 {
			fresh++
		}
		if next.GetHeader().GetSequence() > last.GetHeader().GetSequence() {
			require.Equal(t, last.GetHeader().GetSequence()+1, next.GetHeader().GetSequence())
			require.Equal(t, 40*time.Millisecond, stage.MediaTime(next)-stage.MediaTime(last))
			require.False(t, next.GetKeyframe())
			last = next
		}
	}
	answer, err := w.Bus.CatchUp(t.Context())
	require.NoError(t, err)
	require.GreaterOrEqual(t, len(answer.Message), int(last.GetHeader().GetSequence()), "a catch-up starts at the keyframe that the first owner sent")
}

func (i *Ingester) warm() bool {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	return i.waiting != nil && i.waiting.InStep()
}
