package broadcast

import (
	"bytes"
	"errors"
	"fmt"
	"time"

	"github.com/bluenviron/gortmplib"
	"github.com/bluenviron/gortmplib/pkg/codecs"
	"github.com/bluenviron/gortmplib/pkg/message"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/mpeg4audio"

	"signwire/captioner"
	pb "signwire/proto/signwire/v1"
)

const (
	// A server that takes nothing for this long is taken for dead.
	writePatience = 5 * time.Second
	// The stream that gortmplib publishes.
	messageStream = 0x1000000

	// AAC-LC at 48 kHz in stereo, and one access unit of its silence.
	silenceConfig, silence = "\x11\x90", "\x21\x10\x04\x60\x8c\x1c"
	silenceLength          = mpeg4audio.SamplesPerAccessUnit * time.Second / 48000
)

// rtmp is the container RTMP, with H.264 and AAC. It sends silence until there is sound, since the streaming services
// refuse a stream that has none.
type rtmp struct {
	client *gortmplib.Client
	line21 line21

	writer           *gortmplib.Writer
	sound            *gortmplib.Track
	sps, pps, config []byte
	sampleRate       int
	silent           bool
	// The media time at which the stream's own is zero, and by that clock the last picture and the end of the sound.
	zero, decoded, heard time.Duration
}

// newRTMP takes a piece of the sound, if any is known.
func newRTMP(client *gortmplib.Client, known []*pb.Original) *rtmp {
	r := &rtmp{client: client, config: []byte(silenceConfig), silent: len(known) == 0}
	for _, sound := range known {
		r.config = sound.GetConfig()
	}
	return r
}

func (r *rtmp) caption(item captioner.Item) { show(&r.line21.screen, item) }

func (r *rtmp) writePicture(p picture) error {
	if r.writer == nil && !p.keyframe {
		return nil
	}
	if r.writer == nil {
		r.zero = p.decoded
	} else if p.decoded-r.zero < r.decoded {
		// The channel's clock has started again, and the stream's must not.
		r.zero = p.decoded - max(r.decoded, r.heard) - time.Millisecond
	}
	r.decoded = p.decoded - r.zero
	if err := r.client.NetConn().SetWriteDeadline(time.Now().Add(writePatience)); err != nil {
		return err
	}
	if err := r.describePicture(p); err != nil {
		return err
	}
	units, err := h264.AVCC(r.line21.add(p).units).Marshal()
	if err != nil {
		return err
	}
	// gortmplib's writer would mark only an IDR picture as a keyframe, and some broadcast feeds have none.
	err = r.client.Write(&message.Video{
		ChunkStreamID: message.VideoChunkStreamID, MessageStreamID: messageStream, Codec: message.CodecH264, Type: message.VideoTypeAU,
		IsKeyFrame: p.keyframe, AU: units, DTS: milliseconds(r.decoded), PTSDelta: milliseconds(p.shown-r.zero) - milliseconds(r.decoded),
	})
	for r.heard = max(r.heard, r.decoded-clockRestart); err == nil && r.silent && r.heard <= r.decoded; r.heard += silenceLength {
		err = r.writer.WriteMPEG4Audio(r.sound, milliseconds(r.heard), []byte(silence))
	}
	return err
}

func milliseconds(at time.Duration) time.Duration { return at.Round(time.Millisecond) }

// describePicture announces the tracks at the start, and again when a keyframe has another SPS.
func (r *rtmp) describePicture(p picture) error {
	if !p.keyframe {
		return nil
	}
	first := map[h264.NALUType][]byte{}
	for _, unit := range p.units {
		if len(unit) > 0 && first[h264.NALUType(unit[0]&0x1f)] == nil {
			first[h264.NALUType(unit[0]&0x1f)] = unit
		}
	}
	sps, pps := first[h264.NALUTypeSPS], first[h264.NALUTypePPS]
	if r.writer != nil && bytes.Equal(sps, r.sps) {
		return nil
	}
	// gortmplib panics at an SPS that it cannot read.
	if pps == nil || new(h264.SPS).Unmarshal(sps) != nil {
		return errors.New("a keyframe of the source has no SPS and PPS that can be read")
	}
	r.sps, r.pps = sps, pps
	return r.announce()
}

func (r *rtmp) announce() error {
	var config mpeg4audio.AudioSpecificConfig
	if err := config.Unmarshal(r.config); err != nil {
		return fmt.Errorf("the source's AAC cannot go into RTMP: %w", err)
	}
	r.sound, r.sampleRate = &gortmplib.Track{Codec: &codecs.MPEG4Audio{Config: &config}}, config.SampleRate
	r.writer = &gortmplib.Writer{Conn: r.client, Tracks: []*gortmplib.Track{{Codec: &codecs.H264{SPS: r.sps, PPS: r.pps}}, r.sound}}
	return r.writer.Initialize()
}

func (r *rtmp) writeOther(sound *pb.Original) error {
	if r.writer == nil {
		return nil
	}
	err := r.client.NetConn().SetWriteDeadline(time.Now().Add(writePatience))
	if err == nil && !bytes.Equal(sound.GetConfig(), r.config) {
		r.config = sound.GetConfig()
		err = r.announce()
	}
	r.silent = false
	start := sound.GetHeader().GetMediaTime().AsDuration() - r.zero
	length := mpeg4audio.SamplesPerAccessUnit * time.Second / time.Duration(max(r.sampleRate, 1))
	for i, unit := range sound.GetUnits() {
		// Sound that is far ahead is by the clock that the picture has left.
		at := start + time.Duration(i)*length
		if err == nil && at >= max(r.heard-length/2, 0) && at < r.decoded+writePatience {
			r.heard = at + length
			err = r.writer.WriteMPEG4Audio(r.sound, milliseconds(at), unit)
		}
	}
	return err
}
