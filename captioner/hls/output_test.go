package hls

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/mpeg4audio"
	"github.com/bluenviron/mediacommon/v2/pkg/formats/fmp4"
	"github.com/bluenviron/mediacommon/v2/pkg/formats/mpegts"
	"github.com/bluenviron/mediacommon/v2/pkg/formats/mpegts/codecs"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"
	"pgregory.net/rapid"

	"signwire/captioner"
	pb "signwire/proto/signwire/v1"
	"signwire/test/testkit"
)

// The channel has been on air for so long that 33 bits no longer hold its timestamps.
const onAirFor = 100_000 * slot

var origin = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// TestMain fixes the seed of the property tests, unless -rapid.seed gives another.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // The flag is rapid's own, and takes any number.
	m.Run()
}

func headerAt(at time.Duration) *pb.Header {
	return &pb.Header{MediaTime: durationpb.New(at), CaptureTime: timestamppb.New(origin.Add(at))}
}

// programme gives 20 s of picture at 25 frames a second, with a keyframe every 2 s, and a tone that comes after it.
func programme(t *testing.T) (items []captioner.Item) {
	t.Helper()
	file := testkit.FFmpeg(t, "card.ts", strings.Fields(
		"-f lavfi -i testsrc=s=64x48:r=25:d=20 -f lavfi -i sine=d=20 -pix_fmt yuv420p -c:v libx264 -preset ultrafast -g 50 -c:a aac -muxdelay 0.7")...)
	reader := mpegts.Reader{R: bytes.NewReader(testkit.ReadFile(t, file))}
	require.NoError(t, reader.Initialize())
	var zero int64
	at := func(timestamp int64) *pb.Header {
		return headerAt(onAirFor + time.Duration(timestamp-zero)*time.Second/pictureClock)
	}
	reader.OnDataH264(reader.Tracks()[0], func(shown, _ int64, units [][]byte) error {
		if len(items) == 0 {
			zero = shown
		}
		data, err := h264.AnnexB(units).Marshal()
		items = append(items, captioner.Item{Video: &pb.Video{Header: at(shown), Data: data, Keyframe: h264.IsRandomAccess(units)}})
		return err
	})
	reader.OnDataMPEG4Audio(reader.Tracks()[1], func(start int64, units [][]byte) error {
		config, err := reader.Tracks()[1].Codec.(*codecs.MPEG4Audio).Marshal()
		items = append(items, captioner.Item{Original: &pb.Original{Header: at(start), Codec: "aac", Config: config, Units: units}})
		return err
	})
	for {
		if reader.Read() != nil {
			return items
		}
	}
}

func timeOf(item captioner.Item) time.Duration {
	if item.Video != nil {
		return mediaTime(item.Video) - onAirFor
	}
	return item.Original.GetHeader().GetMediaTime().AsDuration() - onAirFor
}

func listedNow(o *Output) []*Segment {
	done, cancel := context.WithCancel(context.Background())
	cancel()
	return o.Listed(done)
}

// aired gives an output the items, and makes its first request before the one at an index.
func aired(t *testing.T, items []captioner.Item, asked int) *Output {
	t.Helper()
	o := New(func() time.Duration { return 0 })
	t.Cleanup(o.Close)
	for i, item := range items {
		if i == asked {
			require.Nil(t, listedNow(o))
		}
		o.Air(item)
	}
	return o
}

func fileOf(t require.TestingT, segment *Segment) []byte {
	file, err := segment.Bytes()
	require.NoError(t, err)
	return file
}

// decoded has ffmpeg decode some segments, and gives what it said of their frames and their loudness.
func decoded(t *testing.T, segments []*Segment) (frames, loudest float64) {
	t.Helper()
	whole, err := segments[0].Header()
	require.NoError(t, err)
	for _, segment := range segments {
		if !segment.Gap() {
			whole = append(whole, fileOf(t, segment)...)
		}
	}
	said, err := exec.CommandContext(t.Context(), "ffmpeg", "-nostdin", "-xerror", "-stats_period", "60", "-i", testkit.TempFile(t, "whole.mp4", whole),
		"-af", "volumedetect", "-fps_mode", "passthrough", "-f", "null", "-").CombinedOutput()
	require.NoError(t, err, string(said))
	require.NotRegexp(t, `\[(aac|h264) @`, string(said))
	return testkit.NumberAfter(string(said[bytes.LastIndex(said, []byte("frame=")):]), "frame="), testkit.NumberAfter(string(said), "max_volume:")
}

// requireUnbrokenSound holds each segment's sound to start where the last one's ended.
func requireUnbrokenSound(t *testing.T, segments []*Segment) {
	t.Helper()
	var end uint64
	for i, segment := range segments {
		var parts fmp4.Parts
		require.NoError(t, parts.Unmarshal(fileOf(t, segment)))
		track := parts[0].Tracks[1]
		if i > 0 {
			require.InDelta(t, end, track.BaseTime, 2, "segment %d", i)
		}
		end = track.BaseTime + unitSamples*uint64(len(track.Samples))
	}
}

func TestSegments(t *testing.T) {
	t.Parallel()
	items := programme(t)
	whole := listedNow(aired(t, items, 0))

	t.Run("hold every frame and unbroken sound", func(t *testing.T) {
		frames, loudest := decoded(t, whole)
		require.InDelta(t, 18*25, frames, 0)
		require.Greater(t, loudest, -20.0)
		requireUnbrokenSound(t, whole)
		require.Regexp(t, `BANDWIDTH=\d{5,6},CODECS="avc1\.42c0..,mp4a\.40\.2",RESOLUTION=64x48,SUBTITLES="auslan"\nv\n`, string(Master(whole, "v", "s")))
	})
	t.Run("are the same on a replica that is asked later", func(t *testing.T) {
		later := listedNow(aired(t, items, len(items)/3))
		require.Less(t, len(later), len(whole))
		for i, segment := range later {
			same := whole[len(whole)-len(later)+i]
			require.Equal(t, []string{same.Name(), same.HeaderName()}, []string{segment.Name(), segment.HeaderName()})
			require.Equal(t, fileOf(t, same), fileOf(t, segment))
		}
	})
	t.Run("are silent for a feed without sound", func(t *testing.T) {
		mute := listedNow(aired(t, slices.DeleteFunc(slices.Clone(items), func(item captioner.Item) bool { return item.Video == nil }), 0))
		_, loudest := decoded(t, mute)
		require.Less(t, loudest, -90.0)
		requireUnbrokenSound(t, mute)
	})
	t.Run("keep their numbers through an outage", func(t *testing.T) {
		broken := listedNow(aired(t, slices.DeleteFunc(slices.Clone(items), func(item captioner.Item) bool {
			return timeOf(item) >= 5*time.Second && timeOf(item) < 14*time.Second
		}), 0))
		require.Len(t, broken, len(whole))
		require.True(t, slices.ContainsFunc(broken, (*Segment).Gap))
		require.Equal(t, fileOf(t, whole[len(whole)-1]), fileOf(t, broken[len(whole)-1]))
		frames, _ := decoded(t, broken)
		require.InDelta(t, 9*25, frames, 0)
	})
	t.Run("take no frame twice, and start afresh with the clock", func(t *testing.T) {
		o := aired(t, slices.Concat(items, items[len(items)-30:]), 0)
		require.Len(t, listedNow(o), len(whole))
		o.Air(captioner.Item{Video: &pb.Video{Header: &pb.Header{CaptureTime: timestamppb.New(origin.Add(2 * onAirFor))}}})
		require.Nil(t, listedNow(o))
	})
	t.Run("keep to the target duration, whatever the keyframes", func(t *testing.T) {
		rapid.Check(t, func(t *rapid.T) {
			o := New(func() time.Duration { return 0 })
			defer o.Close()
			listedNow(o)
			step := rapid.SampledFrom([]time.Duration{time.Second / 25, time.Second * 1001 / 30000}).Draw(t, "step")
			interval, start := rapid.IntRange(1, 300).Draw(t, "interval"), time.Duration(rapid.Int64Range(0, int64(time.Hour)).Draw(t, "start"))
			for i := range 2000 {
				o.Air(captioner.Item{Video: &pb.Video{Header: headerAt(start + time.Duration(i)*step), Data: items[0].Video.GetData(), Keyframe: i%interval == 0}})
			}
			require.Len(t, o.segments, kept)
			segments := listedNow(o)
			for i, segment := range segments[1:] {
				require.Equal(t, []any{segments[i].Number + 1, segments[i].End}, []any{segment.Number, segment.Start})
				require.LessOrEqual(t, segment.Length().Round(time.Second), Target)
				if time.Duration(interval)*step <= slot {
					require.Zero(t, (segment.Start-start)%(time.Duration(interval)*step), "it starts with a keyframe")
				}
			}
		})
	})
}

func TestFFmpegDecodesSilenceInEveryLayout(t *testing.T) {
	t.Parallel()
	var inputs []string
	for layout := uint8(1); layout <= 7; layout++ {
		packet := &mpeg4audio.ADTSPacket{Type: mpeg4audio.ObjectTypeAACLC, SampleRate: 48000, ChannelConfig: layout, AU: silence(layout)}
		file, err := slices.Repeat(mpeg4audio.ADTSPackets{packet}, 10).Marshal()
		require.NoError(t, err)
		inputs = append(inputs, "-f", "aac", "-i", testkit.TempFile(t, fmt.Sprint(layout, ".aac"), file))
	}
	mixed := testkit.FFmpeg(t, "mixed.raw", append(inputs, strings.Fields("-xerror -filter_complex amix=7 -ac 1 -f s16le")...)...)
	require.Equal(t, make([]byte, 2*10*unitSamples), testkit.ReadFile(t, mixed))
}

func TestVideoIsWantedFromTheFirstRequestUntilTheEnd(t *testing.T) {
	var video captioner.Demand
	o := New(func() time.Duration { return 0 }, &video)
	require.False(t, video.Wanted())
	listedNow(o)
	require.True(t, video.Wanted())
	o.Close()
	listedNow(o)
	testkit.Eventually(t, "the demand's end", func() bool { return !video.Wanted() })
}
