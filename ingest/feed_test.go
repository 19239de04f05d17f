package ingest

import (
	"bufio"
	"bytes"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
	"github.com/stretchr/testify/require"

	"signwire/internal/feedtest"
	"signwire/internal/rtsp"
	"signwire/internal/testkit"
)

func encoded(tb testing.TB, name, arguments string) []byte {
	tb.Helper()
	data, err := os.ReadFile(testkit.FFmpeg(tb, name, pattern(arguments)...))
	require.NoError(tb, err)
	return data
}

// plainFrames is a second of H.264 with a keyframe every ten frames, and parameter sets only in the first.
func plainFrames(t *testing.T) []rtsp.Frame {
	t.Helper()
	var frames []rtsp.Frame
	_ = readFLV(bufio.NewReader(bytes.NewReader(encoded(t, "a.flv", "-t 1 -c:v libx264 -bf 0"))), func(p picture) {
		var units h264.AnnexB
		require.NoError(t, units.Unmarshal(p.annexB))
		if p.keyframe && len(frames) > 0 {
			units = units[2:]
		}
		frames = append(frames, rtsp.Frame{Codec: rtsp.H264, Units: units, Time: p.time})
	})
	require.Len(t, frames, 25)
	return frames
}

func routerTo(t *testing.T) (*router, chan picture) {
	t.Helper()
	pictures := make(chan picture, 1000)
	r := &router{deliver: func(p picture) { pictures <- p }}
	t.Cleanup(r.stopTranscoder)
	return r, pictures
}

func TestLossRecoversAtTheNextKeyframeWithItsParameters(t *testing.T) {
	frames := plainFrames(t)
	frames[3].Damaged = true
	r, pictures := routerTo(t)
	for _, frame := range frames {
		require.NoError(t, r.route(t.Context(), frame))
	}
	require.Len(t, pictures, 3+15)
	<-pictures
	<-pictures
	<-pictures
	resumed := <-pictures
	require.Equal(t, 400*time.Millisecond, resumed.time)
	require.True(t, bytes.HasPrefix(resumed.annexB, annexB(frames[0].Units[:2])))
}

func TestReorderingThatTheSPSDoesNotAdmitIsTranscoded(t *testing.T) {
	frames := plainFrames(t)
	frames[1].Time, frames[2].Time = frames[2].Time, frames[1].Time
	r, _ := routerTo(t)
	for _, frame := range frames {
		require.NoError(t, r.route(t.Context(), frame))
	}
	require.NotNil(t, r.transcoder)
}

func TestTransportStreamInsideRTPIsTranscoded(t *testing.T) {
	r, pictures := routerTo(t)
	for packets := range slices.Chunk(encoded(t, "a.ts", "-t 4 -c:v mpeg2video"), 7*188) {
		require.NoError(t, r.route(t.Context(), rtsp.Frame{Codec: rtsp.MPEGTS, Units: [][]byte{packets}}))
	}
	require.Eventually(t, func() bool { return len(pictures) > 50 }, feedtest.Patience, 10*time.Millisecond)
	require.True(t, (<-pictures).keyframe)
}

func FuzzReadFLV(f *testing.F) {
	f.Add(encoded(f, "a.flv", "-t 0.2 -s 16x16 -c:v libx264 -bf 0"))
	f.Fuzz(func(t *testing.T, data []byte) {
		require.Error(t, readFLV(bufio.NewReader(bytes.NewReader(data)), func(p picture) { require.NotEmpty(t, p.annexB) }))
	})
}
