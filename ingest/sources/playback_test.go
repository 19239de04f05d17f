package sources

import (
	"bytes"
	"context"
	"encoding/binary"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
	"github.com/bluenviron/mediacommon/v2/pkg/formats/mpegts"
	"github.com/bluenviron/mediacommon/v2/pkg/formats/mpegts/codecs"
	"github.com/stretchr/testify/require"

	"signwire/ingest/media"
	"signwire/internal/video"
	pb "signwire/proto/signwire/v1"
	"signwire/test/rtsptest"
	"signwire/test/testkit"
)

const (
	frameTime = 40 * time.Millisecond
	// The first pause before a source is tried again.
	firstRetry = 250 * time.Millisecond
	// H.264's number for the High profile.
	profileHigh = 100

	plain     = "-c:v libx264 -bf 0"
	reordered = "-c:v libx264 -x264-params b-adapt=0"
	// On a busy machine, the threads of these two cannot keep to real time.
	hevc = "-c:v libx265 -preset ultrafast -x265-params log-level=none:pools=none:frame-threads=1"
	vp8  = "-c:v libvpx -deadline realtime -threads 1"
)

func encode(t *testing.T, arguments string) rtsptest.Feed {
	t.Helper()
	return rtsptest.Encode(t, pattern(arguments)...)
}

func encoded(tb testing.TB, name string, arguments []string) []byte {
	tb.Helper()
	data, err := os.ReadFile(testkit.FFmpeg(tb, name, arguments...))
	require.NoError(tb, err)
	return data
}

func timeOf(message interface{ GetHeader() *pb.Header }) time.Duration {
	return message.GetHeader().GetMediaTime().AsDuration()
}

// shown is a decoded frame.
type shown struct {
	size [2]int
	// The brightness of its first pixel.
	luma byte
}

func spsOf(t *testing.T, keyframe *pb.Video) *h264.SPS {
	t.Helper()
	require.True(t, keyframe.Keyframe)
	units := bytes.Split(keyframe.Data, []byte{0, 0, 0, 1})[1:]
	var sps h264.SPS
	require.NoError(t, sps.Unmarshal(units[0]))
	return &sps
}

// decode requires that a browser could play the frames, and that each gives a picture at its own time.
func decode(t *testing.T, videos []*pb.Video) (frames []shown) {
	t.Helper()
	var stream media.H264Stream
	require.True(t, stream.Next(media.SplitAnnexB(videos[0].Data)).Keyframe)
	require.Empty(t, stream.Obstacle)
	ctx, cancel := context.WithTimeout(t.Context(), testkit.Patience)
	defer cancel()
	decoder, err := video.NewDecoder(ctx)
	require.NoError(t, err)
	var writing sync.WaitGroup
	defer writing.Wait()
	defer decoder.Close()
	writing.Go(func() {
		for _, v := range videos {
			_ = decoder.Write(v.Data, timeOf(v))
		}
		decoder.End()
	})
	for _, v := range videos {
		frame, err := decoder.Next()
		require.NoError(t, err)
		require.Equal(t, timeOf(v), frame.Time)
		frames = append(frames, shown{[2]int{frame.Image.Rect.Dx(), frame.Image.Rect.Dy()}, frame.Image.Y[0]})
	}
	return frames
}

func stepsOf(videos []*pb.Video) (steps []time.Duration) {
	for i := range videos[1:] {
		steps = append(steps, timeOf(videos[i+1])-timeOf(videos[i]))
	}
	return steps
}

// requirePlayable checks that the frames are 25 a second of the given size, and returns their H.264 profile.
func requirePlayable(t *testing.T, videos []*pb.Video, width, height int) uint8 {
	t.Helper()
	for _, frame := range decode(t, videos) {
		require.Equal(t, [2]int{width, height}, frame.size)
	}
	require.Equal(t, slices.Repeat([]time.Duration{frameTime}, len(videos)-1), stepsOf(videos))
	return spsOf(t, videos[0]).ProfileIdc
}

// The clapper is black and silent but for a flash and a beep, which start together 1.2 s into each 2 s.
const (
	flashes = "-f lavfi -i color=black:s=160x90:r=25,drawbox=c=white:t=fill:enable='between(mod(n,50),30,34)' "
	beeps   = "-f lavfi -i aevalsrc='0.5*sin(2000*PI*t)*between(mod(t,2),1.2,1.4)':s=48000 "
)

func clapper(arguments string) []string {
	return strings.Fields(flashes + beeps + "-pix_fmt yuv420p -g 10 " + arguments)
}

func (k take) flashes(t *testing.T) (starts []time.Duration) {
	t.Helper()
	frames := decode(t, k.videos)
	for i := 1; i < len(frames); i++ {
		if frames[i].luma > 128 && frames[i-1].luma < 128 {
			starts = append(starts, timeOf(k.videos[i]))
		}
	}
	return starts
}

// beeps decodes the sound with ffmpeg, from a container that another library writes.
func (k take) beeps(t *testing.T) (starts []time.Duration) {
	t.Helper()
	const packetLength, packetSamples, loud, quietBetween = 20 * time.Millisecond, 960, 2000, 4800
	var stream bytes.Buffer
	track := &mpegts.Track{Codec: &codecs.Opus{ChannelCount: 2}} //nolint:staticcheck // Its successor needs a descriptor.
	writer := &mpegts.Writer{W: &stream, Tracks: []*mpegts.Track{track}}
	require.NoError(t, writer.Initialize())
	for i, audio := range k.audios {
		require.Equal(t, packetLength, media.OpusLength(audio.Data))
		if i > 0 {
			require.GreaterOrEqual(t, timeOf(audio)-timeOf(k.audios[i-1]), packetLength-time.Millisecond, "sound only moves forward")
		}
		require.NoError(t, writer.WriteOpus(track, int64(i)*1800, [][]byte{audio.Data}))
	}
	command := exec.CommandContext(t.Context(), "ffmpeg", strings.Fields("-v error -f mpegts -i pipe:0 -ac 1 -f s16le pipe:1")...)
	command.Stdin = &stream
	pcm, err := command.Output()
	require.NoError(t, err)
	require.Len(t, pcm, 2*packetSamples*len(k.audios))
	for n, last := 0, 0; n < len(pcm)/2; n++ {
		if int16(binary.LittleEndian.Uint16(pcm[2*n:])) > loud {
			if n-last > quietBetween {
				starts = append(starts, timeOf(k.audios[n/packetSamples])+media.OpusSamples(int64(n%packetSamples)))
			}
			last = n
		}
	}
	return starts
}

// requireInStep requires a beep within one frame of the last flash.
func (k take) requireInStep(t *testing.T) {
	t.Helper()
	flashes, beeps := k.flashes(t), k.beeps(t)
	require.NotEmpty(t, flashes)
	flash := flashes[len(flashes)-1]
	i := slices.IndexFunc(beeps, func(beep time.Duration) bool { return (beep - flash).Abs() < frameTime })
	require.GreaterOrEqual(t, i, 0, "flashes at %v, and beeps at %v", flashes, beeps)
	t.Logf("the sound is %v after the picture", beeps[i]-flash)
}
