package hls

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"time"

	"github.com/bluenviron/gohlslib/v2/pkg/codecparams"
	hlscodecs "github.com/bluenviron/gohlslib/v2/pkg/codecs"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/mpeg4audio"
	"github.com/bluenviron/mediacommon/v2/pkg/formats/fmp4"
	"github.com/bluenviron/mediacommon/v2/pkg/formats/fmp4/seekablebuffer"
	"github.com/bluenviron/mediacommon/v2/pkg/formats/mp4/codecs"

	pb "signwire/proto/signwire/v1"
)

const (
	pictureTrack, soundTrack = 1, 2
	pictureClock             = 90_000
	unitSamples              = mpeg4audio.SamplesPerAccessUnit
)

// sound is one AAC access unit.
type sound struct {
	start  time.Duration
	config mpeg4audio.AudioSpecificConfig
	unit   []byte
}

// soundsOf gives nothing for all but AAC in one of the standard layouts of channels.
func soundsOf(original *pb.Original) (sounds []sound) {
	var config mpeg4audio.AudioSpecificConfig
	if original.GetCodec() != "aac" || config.Unmarshal(original.GetConfig()) != nil || config.ChannelConfig == 0 || config.SampleRate == 0 {
		return nil
	}
	for i, unit := range original.GetUnits() {
		after := time.Duration(i) * unitSamples * time.Second / time.Duration(config.SampleRate)
		sounds = append(sounds, sound{start: original.GetHeader().GetMediaTime().AsDuration() + after, config: config, unit: unit})
	}
	return sounds
}

// format is what an initialisation section says.
type format struct {
	sps, pps      []byte
	width, height int
	// It is the zero value until there has been sound.
	sound mpeg4audio.AudioSpecificConfig
}

// takePicture takes a keyframe's parameter sets, and reports whether it has usable ones.
func (f *format) takePicture(keyframe *pb.Video) bool {
	var units h264.AnnexB
	_ = units.Unmarshal(keyframe.GetData()) // A frame that cannot be split has none.
	byType := map[h264.NALUType][]byte{}
	for _, unit := range units {
		byType[h264.NALUType(unit[0]&0x1f)] = unit
	}
	var sps h264.SPS
	if sps.Unmarshal(byType[h264.NALUTypeSPS]) != nil || byType[h264.NALUTypePPS] == nil {
		return false
	}
	f.sps, f.pps, f.width, f.height = byType[h264.NALUTypeSPS], byType[h264.NALUTypePPS], sps.Width(), sps.Height()
	return true
}

// soundConfig is, until there has been sound, that of the AAC which ingest makes.
func (f format) soundConfig() mpeg4audio.AudioSpecificConfig {
	var made mpeg4audio.AudioSpecificConfig
	_ = made.Unmarshal([]byte{0x11, 0x90}) // AAC-LC at 48 kHz in stereo.
	return cmp.Or(f.sound, made)
}

func (f format) name() string {
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE(fmt.Append(nil, f.sps, f.pps, f.soundConfig())))
}

// attributes gives those by which a master playlist describes the format.
func (f format) attributes() string {
	picture, sound := codecparams.Marshal(&hlscodecs.H264{SPS: f.sps}), codecparams.Marshal(&hlscodecs.MPEG4Audio{Config: f.soundConfig()})
	return fmt.Sprintf(`CODECS="%s,%s",RESOLUTION=%dx%d`, picture, sound, f.width, f.height)
}

func (f format) header() ([]byte, error) {
	config := f.soundConfig()
	var file seekablebuffer.Buffer
	err := fmp4.Init{Tracks: []*fmp4.InitTrack{
		{ID: pictureTrack, TimeScale: pictureClock, Codec: &codecs.H264{SPS: f.sps, PPS: f.pps}},
		{ID: soundTrack, TimeScale: uint32(config.SampleRate), Codec: &codecs.MPEG4Audio{Config: config}},
	}}.Marshal(&file)
	return file.Bytes(), err
}

// fragment gives a segment's file.
func fragment(segment *Segment, frames []*pb.Video, sounds []sound) ([]byte, error) {
	picture := &fmp4.PartTrack{ID: pictureTrack, BaseTime: uint64(ticks(mediaTime(frames[0]), pictureClock))}
	for i, frame := range frames {
		end := segment.End
		if i+1 < len(frames) {
			end = mediaTime(frames[i+1])
		}
		var units h264.AnnexB
		if err := units.Unmarshal(frame.GetData()); err != nil {
			return nil, fmt.Errorf("split the frame at %v: %w", mediaTime(frame), err)
		}
		payload, err := h264.AVCC(units).Marshal()
		if err != nil {
			return nil, err
		}
		length := ticks(end, pictureClock) - ticks(mediaTime(frame), pictureClock)
		picture.Samples = append(picture.Samples, &fmp4.Sample{Duration: uint32(length), IsNonSyncSample: !frame.GetKeyframe(), Payload: payload})
	}
	var file seekablebuffer.Buffer
	err := fmp4.Part{SequenceNumber: uint32(segment.Number + 1), Tracks: []*fmp4.PartTrack{picture, soundPart(segment, sounds)}}.Marshal(&file)
	return file.Bytes(), err
}

// soundPart lays sound end to end, each unit within half of its length of its own time. Players stall at a hole, so
// silence fills those.
func soundPart(segment *Segment, sounds []sound) *fmp4.PartTrack {
	config := segment.format.soundConfig()
	rate, quiet := int64(config.SampleRate), silence(config.ChannelConfig)
	// Whole silent segments lie on one grid, and so meet exactly.
	next := (ticks(segment.Start, rate) + unitSamples/2) / unitSamples * unitSamples
	if len(sounds) > 0 && ticks(sounds[0].start-segment.Start, rate) < unitSamples*3/2 {
		next = ticks(sounds[0].start, rate)
	}
	track := &fmp4.PartTrack{ID: soundTrack, BaseTime: uint64(next)}
	add := func(unit []byte) {
		track.Samples = append(track.Samples, &fmp4.Sample{Duration: unitSamples, Payload: unit})
		next += unitSamples
	}
	fillTo := func(at int64) {
		for at-next >= unitSamples/2 {
			add(quiet)
		}
	}
	for _, s := range sounds {
		if at := ticks(s.start, rate); s.config == config && next-at <= unitSamples/2 {
			fillTo(at)
			add(s.unit)
		}
	}
	fillTo(ticks(segment.End, rate))
	if len(track.Samples) == 0 {
		add(quiet)
	}
	return track
}

// ticks counts a clock's ticks in a time, without the overflow that a channel of some days would bring.
func ticks(at time.Duration, clock int64) int64 {
	return int64(at/time.Second)*clock + int64((at%time.Second*time.Duration(clock)+time.Second/2)/time.Second)
}
