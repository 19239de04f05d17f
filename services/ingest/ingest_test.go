package ingest

import (
	"cmp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/ingest"
	"signwire/ingest/sources"
	"signwire/internal/bus"
	"signwire/internal/video"
	pb "signwire/proto/signwire/v1"
	"signwire/services/stage"
	"signwire/test/feedtest"
	"signwire/test/rtsptest"
	"signwire/test/stagetest"
)

func startIngest(t *testing.T, w stage.Wiring, feed rtsptest.Feed) {
	t.Helper()
	source, err := sources.Open(t.Context(), "rtsp://"+rtsptest.Serve(t, feed, rtsptest.Options{})+"/news", ingest.Options{})
	require.NoError(t, err)
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		if err := Run(t.Context(), w, source, false); err != nil {
			t.Error(err)
		}
	})
}

func TestKeyframeAboveThePayloadLimitPlaysWithItsSound(t *testing.T) {
	t.Parallel()
	w := stagetest.Wire(t)
	videos, err := bus.Subscribe[pb.Video](t.Context(), w.Bus, bus.Video, stage.VideoQueue)
	require.NoError(t, err)
	audios, err := bus.Subscribe[pb.Audio](t.Context(), w.Bus, bus.Audio, stage.VideoQueue)
	require.NoError(t, err)
	startIngest(t, w, rtsptest.Encode(t, strings.Fields("-f lavfi -i color=gray:s=1280x720,noise=alls=100 -f lavfi -i sine -t 0.8 "+
		"-pix_fmt yuv420p -c:v libx264 -preset ultrafast -qp 4 -c:a mp2")...))

	keyframe := feedtest.Receive(t, videos).Message
	require.Greater(t, len(keyframe.Data), 1<<20)
	decoder, err := video.NewDecoder(t.Context())
	require.NoError(t, err)
	defer decoder.Close()
	require.NoError(t, decoder.Write(keyframe.Data, stage.MediaTime(keyframe)))
	decoder.End()
	frame, err := decoder.Next()
	require.NoError(t, err)
	require.Equal(t, 1280, frame.Image.Rect.Dx())

	audio := feedtest.Receive(t, audios).Message
	require.Equal(t, "news", audio.Header.Channel)
	require.NotEmpty(t, audio.Data)
	require.GreaterOrEqual(t, stage.MediaTime(audio), stage.MediaTime(keyframe))
}

func TestFeedThatGoesSilentIsReportedAsDownUntilItIsBack(t *testing.T) {
	t.Parallel()
	w := stagetest.Wire(t)
	statuses, err := bus.Subscribe[pb.Status](t.Context(), w.Bus, bus.Status, stage.VideoQueue)
	require.NoError(t, err)
	startIngest(t, w, rtsptest.Encode(t, strings.Fields("-f lavfi -i testsrc2=s=160x90 -t 0.4 -pix_fmt yuv420p -c:v libx264 -bf 0")...))
	await := func(state pb.State) *pb.Status {
		for range 300 {
			if status := feedtest.Receive(t, statuses).Message; status.State == state {
				return status
			}
		}
		t.Fatalf("ingest never said %v", state)
		return nil
	}
	await(pb.State_STATE_WORKING)
	require.Contains(t, await(pb.State_STATE_DOWN).Detail, "video")
	await(pb.State_STATE_WORKING)
}

func TestCostlyOriginalsAreSentOnlyOnceTheyAreWanted(t *testing.T) {
	t.Parallel()
	w := stagetest.Wire(t)
	originals, err := bus.Subscribe[pb.Original](t.Context(), w.Bus, bus.Original, 1024)
	require.NoError(t, err)
	startIngest(t, w, rtsptest.Encode(t, strings.Fields("-f lavfi -i testsrc2=s=160x90 -f lavfi -i sine -t 20 -g 10 -c:v mpeg2video -c:a mp2")...))
	for range 30 {
		require.Equal(t, pb.Original_TRACK_SOUND, feedtest.Receive(t, originals).Message.Track)
	}

	var wanting sync.WaitGroup
	t.Cleanup(wanting.Wait)
	wanting.Go(func() { w.Bus.KeepWanting(t.Context(), func() (picture, aac bool) { return true, true }) })
	first := map[pb.Original_Track]*pb.Original{}
	for i := 0; i < 3000 && len(first) < 3; i++ {
		next := feedtest.Receive(t, originals).Message
		first[next.Track] = cmp.Or(first[next.Track], next)
	}
	require.True(t, first[pb.Original_TRACK_PICTURE].GetKeyframe())
	require.Equal(t, "aac", first[pb.Original_TRACK_MADE_AAC].GetCodec())
}
