package rtsp

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bluenviron/gortsplib/v4/pkg/base"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"signwire/test/testkit"
)

func TestCounterUnwrapsBothWays(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := counter{rate: 1000, bits: rapid.SampledFrom([]uint{32, 33}).Draw(t, "bits")}
		start, ticks := rapid.Int64Range(0, 1<<c.bits-1).Draw(t, "start"), int64(0)
		for range 20 {
			require.Equal(t, time.Duration(ticks)*time.Millisecond, c.at(uint64(start+ticks)&(1<<c.bits-1)))
			ticks += rapid.Int64Range(-1<<31+1, 1<<31-1).Draw(t, "step")
		}
	})
}

func TestAlignerPrefersReportsThatCanBeTrue(t *testing.T) {
	const ms, second = time.Millisecond, 1 << 32
	start := time.Unix(1_000_000, 0)
	var a aligner
	// The sound's clock reads an hour more than the picture's, and the sound takes 200 ms longer to come.
	play := func(at, jitter time.Duration) time.Duration {
		a.video.observe(Frame{Time: at, Arrived: start.Add(at)})
		placed, ok := a.place(Frame{Time: time.Hour + at, Arrived: start.Add(at + 200*ms + jitter)})
		require.True(t, ok)
		return placed - at
	}
	_, ok := new(aligner).place(Frame{Arrived: start})
	require.False(t, ok, "there is no picture yet")
	require.Equal(t, 200*ms, play(0, 0), "without reports, what comes together belongs together")
	require.Equal(t, 200*ms, play(6000*ms, 500*ms), "a late packet moves nothing")

	a.video.report(100*second, 7*time.Second)
	a.sound.report(101*second, time.Hour+8*time.Second)
	require.Zero(t, play(8000*ms, 0))
	a.sound.report(500*second, time.Hour+9*time.Second)
	require.Equal(t, 200*ms, play(9000*ms, 0), "this sender's tracks have different wall clocks")
}

func transportFile(tb testing.TB) []byte {
	tb.Helper()
	data, err := os.ReadFile(testkit.FFmpeg(tb, "a.ts", strings.Fields(
		"-f lavfi -i testsrc2=s=160x120 -f lavfi -i sine -t 0.4 -pix_fmt yuv420p -c:v libx264 -bf 0 -crf 5 -c:a aac -mpegts_flags latm")...))
	require.NoError(tb, err)
	return data
}

func unpack(data []byte) (pictures, sounds []Frame) {
	var r transportReader
	r.add(Frame{Units: [][]byte{data}}, func(frame Frame) {
		if frame.Sound {
			sounds = append(sounds, frame)
		} else {
			pictures = append(pictures, frame)
		}
	})
	return pictures, sounds
}

func TestTransportStreamLosesOnlyThePictureThatIsCut(t *testing.T) {
	data := transportFile(t)
	whole, sounds := unpack(data)
	require.Len(t, whole, 9, "the last picture ends only when another starts")
	require.NotEmpty(t, sounds)

	const within = 6 * transportPacketSize // the first picture
	repeated, _ := unpack(slices.Concat(data[:within+transportPacketSize], data[within:]))
	require.Equal(t, whole, repeated)

	cut, _ := unpack(slices.Concat(data[:within], data[within+transportPacketSize:]))
	require.Len(t, cut, 8)
	require.True(t, cut[0].Damaged)
	require.Equal(t, whole[1].Units, cut[0].Units)
}

func TestAProgrammeWithAPictureIsChosenAndNamed(t *testing.T) {
	data, err := os.ReadFile(testkit.FFmpeg(t, "three.ts", strings.Fields("-f lavfi -i sine -f lavfi -i testsrc2=s=64x48 -t 0.4 "+
		"-map 0 -map 1 -map 1 -c:v:0 mpeg2video -c:v:1 libx264 -program program_num=4:st=0 -program program_num=5:st=1 -program program_num=6:st=2")...))
	require.NoError(t, err)
	for wanted, want := range map[int]string{
		0: "mpeg2video, video stream 1 of 2 (programme 5)", 2: "h264, video stream 2 of 2 (programme 6)", 3: "there is no video stream 3: the feed has 2",
	} {
		r, got := transportReader{multiplex: multiplex{wanted: wanted}}, map[string]bool{}
		r.add(Frame{Units: [][]byte{data}}, func(frame Frame) { got[string(frame.Codec)+", "+frame.Stream] = true })
		if r.multiplex.refusal != nil {
			got[r.multiplex.refusal.Error()] = true
		}
		require.Equal(t, map[string]bool{want: true}, got)
	}
}

func FuzzTransportReader(f *testing.F) {
	data := transportFile(f)
	f.Add(data[:8*transportPacketSize])
	f.Add(slices.Concat(data[:3*transportPacketSize], data[len(data)-24*transportPacketSize:]))
	f.Fuzz(func(t *testing.T, data []byte) {
		pictures, sounds := unpack(data)
		for _, frame := range append(pictures, sounds...) {
			require.NotEmpty(t, frame.Codec)
			require.NotEmpty(t, frame.Units)
		}
	})
}

func FuzzMendDescription(f *testing.F) {
	f.Add("v=0\r\no=- 0 0 IN IP4 127.0.0.1\r\ns=-\r\nt=0 0\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\na=fmtp:96 sprop-parameter-sets=!,!\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		response := base.Response{Body: []byte(text)}
		mendDescription(&response)
		require.Equal(t, text == "", len(response.Body) == 0)
	})
}
