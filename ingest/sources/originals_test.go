package sources

import (
	"bytes"
	"context"
	"encoding/binary"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/asticode/go-astits"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/mpeg4audio"
	"github.com/stretchr/testify/require"

	"signwire/ingest"
	"signwire/ingest/media"
	pb "signwire/proto/signwire/v1"
	"signwire/test/feedtest"
	"signwire/test/rtsptest"
	"signwire/test/testkit"
)

func (k take) track(track pb.Original_Track) []*pb.Original {
	return slices.DeleteFunc(slices.Clone(k.originals), func(o *pb.Original) bool { return o.Track != track })
}

// decodeOriginals has ffmpeg read a track as a bare stream, and write it with some options.
func decodeOriginals(t *testing.T, originals []*pb.Original, options string) []byte {
	t.Helper()
	require.NotEmpty(t, originals)
	codec := media.Codec(originals[0].Codec)
	var stream []byte
	for i, o := range originals {
		if i > 0 {
			require.Greater(t, timeOf(o), timeOf(originals[i-1]), "a track only moves forward")
		}
		for _, unit := range o.Units {
			switch codec {
			case media.H264, media.H265:
				unit = media.AnnexB([][]byte{unit})
			case media.AAC:
				var config mpeg4audio.AudioSpecificConfig
				require.NoError(t, config.Unmarshal(o.Config))
				var err error
				unit, err = mpeg4audio.ADTSPackets{{Type: config.Type, SampleRate: config.SampleRate, ChannelConfig: config.ChannelConfig, AU: unit}}.Marshal()
				require.NoError(t, err)
			}
			stream = append(stream, unit...)
		}
	}
	format := strings.NewReplacer("mpeg2video", "mpegvideo", "mp2", "mp3").Replace(string(codec))
	command := exec.CommandContext(t.Context(), "ffmpeg", strings.Fields("-v error -xerror -f "+format+" -i pipe:0 "+options+" pipe:1")...)
	command.Stdin = bytes.NewReader(stream)
	decoded, err := command.Output()
	require.NoError(t, err)
	return decoded
}

// firstBeep returns the media time at which a track of sound is first loud.
func firstBeep(t *testing.T, sounds []*pb.Original) time.Duration {
	t.Helper()
	pcm := decodeOriginals(t, sounds, "-ac 1 -ar 48000 -f s16le")
	for n := range len(pcm) / 2 {
		if int16(binary.LittleEndian.Uint16(pcm[2*n:])) > 2000 {
			return timeOf(sounds[0]) + media.OpusSamples(int64(n))
		}
	}
	t.Fatal("there is no beep")
	return 0
}

// firstFlash returns the media time at which the source's own picture is first bright.
func firstFlash(t *testing.T, pictures []*pb.Original) time.Duration {
	t.Helper()
	require.True(t, pictures[0].Keyframe)
	var shown []time.Duration
	for _, picture := range pictures {
		shown = append(shown, timeOf(picture)+picture.ShownAfter.AsDuration())
	}
	slices.Sort(shown)
	pixels := decodeOriginals(t, pictures, "-fps_mode passthrough -s 1x1 -pix_fmt gray -f rawvideo")
	require.Len(t, pixels, len(pictures))
	return shown[slices.IndexFunc(pixels, func(luma byte) bool { return luma > 128 })]
}

func TestTheSourcesOwnStreamsAreWholeAndOnTheMediaClock(t *testing.T) {
	t.Parallel()
	file := func(name string) func(*testing.T, []string) *recorder {
		return func(t *testing.T, encoding []string) *recorder {
			return record(t, testkit.FFmpeg(t, name, encoding...))
		}
	}
	inRTP := func(t *testing.T, encoding []string) *recorder {
		return serve(t, rtsptest.Encode(t, encoding...), rtsptest.Options{})
	}
	inTransport := func(t *testing.T, encoding []string) *recorder {
		return serve(t, rtsptest.TransportStream(encoded(t, "a.ts", encoding), 3*time.Second), rtsptest.Options{})
	}
	for name, c := range map[string]struct {
		play                     func(*testing.T, []string) *recorder
		encoding, picture, sound string
	}{
		"a plain file":        {file("a.mp4"), plain + " -c:a aac", "", "aac"},
		"a file":              {file("a.mkv"), reordered + " -c:a ac3", "h264", "ac3"},
		"a recording":         {file("a.ts"), "-c:v mpeg2video -bf 2 -c:a mp2", "mpeg2video", "mp2"},
		"RTP":                 {inRTP, hevc + " -c:a aac", "hevc", "aac"},
		"MPEG-TS, interlaced": {inTransport, reordered + " -s 160x96 -flags +ildct -c:a aac", "h264", "aac"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got := c.play(t, clapper("-t 3 "+c.encoding)).take(t, clapFrames+5, clapSound+200*time.Millisecond)
			flash, pictures, sounds := got.flashes(t)[0], got.track(pb.Original_TRACK_PICTURE), got.track(pb.Original_TRACK_SOUND)
			require.InDelta(t, flash.Seconds(), firstBeep(t, sounds).Seconds(), 0.03)
			require.Equal(t, c.sound, sounds[0].Codec)
			require.Equal(t, c.picture, got.videos[0].OriginalCodec)
			if c.picture == "" {
				require.Empty(t, pictures)
			} else {
				require.InDelta(t, flash.Seconds(), firstFlash(t, pictures).Seconds(), 0.001)
			}
		})
	}
}

func TestTeletextPassesUntouchedWithItsDescriptor(t *testing.T) {
	t.Parallel()
	const pid, frames = 0x300, 50
	// One stuffing unit of EN 300 472 after the data identifier, and page 801 in English.
	payload := slices.Concat([]byte{0x10, 0xff, 0x2c}, bytes.Repeat([]byte{0xff}, 44))
	descriptor := []byte{0x56, 5, 'e', 'n', 'g', 2 << 3, 0x01}

	var stream bytes.Buffer
	muxer := astits.NewMuxer(t.Context(), &stream)
	require.NoError(t, muxer.AddElementaryStream(astits.PMTElementaryStream{ElementaryPID: 0x100, StreamType: astits.StreamTypeH264Video}))
	require.NoError(t, muxer.AddElementaryStream(astits.PMTElementaryStream{
		ElementaryPID: pid, StreamType: astits.StreamTypePrivateData,
		ElementaryStreamDescriptors: []*astits.Descriptor{{Tag: 0x56, Length: 5, Teletext: &astits.DescriptorTeletext{
			Items: []*astits.DescriptorTeletextItem{{Language: []byte("eng"), Type: 2, Page: 1}},
		}}},
	}))
	muxer.SetPCRPID(0x100)
	delimiter := []byte{0, 0, 0, 1, 9}
	for i, picture := range bytes.Split(encoded(t, "a.h264", pattern("-t 2 -aud 1 "+reordered+":bframes=0 -s 160x96 -flags +ildct")), delimiter)[1:] {
		for _, data := range []struct {
			pid     uint16
			payload []byte
		}{{0x100, slices.Concat(delimiter, picture)}, {pid, payload}} {
			header := &astits.PESOptionalHeader{MarkerBits: 2, PTSDTSIndicator: astits.PTSDTSIndicatorOnlyPTS, PTS: &astits.ClockReference{Base: int64(90000 + 3600*i)}}
			clock := &astits.PacketAdaptationField{HasPCR: data.pid != pid, PCR: &astits.ClockReference{Base: header.PTS.Base - 3600}}
			_, err := muxer.WriteData(&astits.MuxerData{PID: data.pid, AdaptationField: clock, PES: &astits.PESData{Header: &astits.PESHeader{OptionalHeader: header}, Data: data.payload}})
			require.NoError(t, err)
		}
	}

	for _, r := range []*recorder{
		serve(t, rtsptest.TransportStream(stream.Bytes(), frames*frameTime), rtsptest.Options{}),
		record(t, testkit.TempFile(t, "a.ts", stream.Bytes())),
	} {
		got := r.take(t, 20, 0)
		data := got.track(pb.Original_TRACK_DATA)
		require.GreaterOrEqual(t, len(data), 15)
		for i, packet := range data[:15] {
			require.Equal(t, [][]byte{payload}, packet.Units)
			require.Equal(t, descriptor, packet.Descriptors)
			require.EqualValues(t, 6, packet.StreamType)
			require.Equal(t, timeOf(got.videos[i]), timeOf(packet))
		}
	}
}

func TestAACIsMadeFromOtherSoundInStep(t *testing.T) {
	t.Parallel()
	got := record(t, testkit.FFmpeg(t, "a.mov", clapper("-t 3 "+plain+" -c:a pcm_alaw")...)).take(t, clapFrames, 2*time.Second)
	require.Empty(t, got.originals)

	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	sounds, made := make(chan *pb.Audio, len(got.audios)), make(chan *pb.Original, len(got.audios))
	for _, audio := range got.audios {
		sounds <- audio
	}
	running.Go(func() {
		ingest.MakeAAC(ctx, sounds, func(o *pb.Original) { made <- o }, func(err error) { t.Error(err) })
	})
	var aac []*pb.Original
	for len(aac) == 0 || timeOf(aac[len(aac)-1]) < clapSound {
		aac = append(aac, feedtest.Receive(t, made))
	}
	require.InDelta(t, got.flashes(t)[0].Seconds(), firstBeep(t, aac).Seconds(), 0.01)
}
