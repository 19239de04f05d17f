package rtmp

import (
	"errors"
	"time"

	"github.com/abema/go-mp4"
	"github.com/bluenviron/gortmplib/pkg/message"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/mpeg4audio"

	"signwire/ingest/media"
)

var errOtherVideo = errors.New("the feed's video is in a codec which signwire cannot read over RTMP: send H.264")

// stream turns the messages of RTMP and Enhanced RTMP into frames. gortmplib's Reader is not used, because it holds back
// the first 2 s, and fails on a track that starts later or on a picture of over 50 slices.
type stream struct {
	deliver func(media.Frame)
	clock   media.Counter
	// What the next picture has from the last configuration.
	picture    media.Frame
	lengthSize int
	aacConfig  []byte
	// Why no picture is read, if that is known.
	refusal error
}

func newStream(deliver func(media.Frame)) *stream {
	return &stream{deliver: deliver, clock: media.Counter{Rate: 1000, Bits: 32}}
}

func (s *stream) add(received message.Message, arrived time.Time) {
	switch m := received.(type) {
	case *message.Video:
		if m.Type == message.VideoTypeConfig {
			s.configurePicture(m.AVCConfig, m.HEVCConfig)
		} else {
			s.addPicture(m.AU, m.DTS, m.PTSDelta, arrived)
		}
	case *message.VideoExSequenceStart:
		s.configurePicture(m.AVCConfig, m.HEVCConfig)
	case *message.VideoExCodedFrames:
		s.addPicture(m.Payload, m.DTS, m.PTSDelta, arrived)
	case *message.VideoExFramesX:
		s.addPicture(m.Payload, m.DTS, 0, arrived)
	case *message.Audio:
		s.configureAAC(m.AACConfig)
		s.addSound(soundOf(m), m.AU, m.DTS, arrived)
	case *message.AudioExSequenceStart:
		s.configureAAC(m.AACConfig)
	case *message.AudioExCodedFrames:
		codec := map[message.FourCC]media.Codec{
			message.FourCCMP4A: media.AAC, message.FourCCMP3: media.MP2, message.FourCCAC3: media.AC3, message.FourCCOpus: media.Opus,
		}[m.FourCC]
		s.addSound(media.Frame{Codec: codec}, m.Payload, m.DTS, arrived)
	}
}

func (s *stream) configurePicture(avc *mp4.AVCDecoderConfiguration, hevc *mp4.HvcC) {
	s.picture, s.refusal = media.Frame{LeadKnown: true}, nil
	switch {
	case avc != nil:
		s.picture.Codec, s.lengthSize = media.H264, int(avc.LengthSizeMinusOne)+1
		for _, set := range append(avc.SequenceParameterSets, avc.PictureParameterSets...) {
			s.picture.Parameters = append(s.picture.Parameters, set.NALUnit)
		}
	case hevc != nil:
		s.picture.Codec, s.lengthSize = media.H265, int(hevc.LengthSizeMinusOne)+1
		for _, array := range hevc.NaluArrays {
			for _, set := range array.Nalus {
				s.picture.Parameters = append(s.picture.Parameters, set.NALUnit)
			}
		}
	default:
		s.refusal = errOtherVideo
	}
}

func (s *stream) addPicture(data []byte, dts, lead time.Duration, arrived time.Time) {
	if s.picture.Codec == "" || len(data) == 0 {
		return
	}
	frame := s.picture
	frame.Units, _ = media.SplitLengths(data, s.lengthSize, len(data))
	if len(frame.Units) == 0 {
		s.picture.Damaged = true
		return
	}
	frame.Time, frame.Lead, frame.Arrived, frame.TooLarge = s.at(dts)+lead, lead, arrived, len(data) > media.MaxFrameSize
	s.picture.Parameters, s.picture.Damaged = nil, frame.TooLarge
	s.deliver(frame)
}

func (s *stream) configureAAC(config *mpeg4audio.AudioSpecificConfig) {
	if config != nil {
		s.aacConfig, _ = config.Marshal() // Without one, AAC is left out.
	}
}

// soundOf reads the header of a sound (Adobe's FLV specification, version 10.1, E.4.2.1).
func soundOf(m *message.Audio) media.Frame {
	frame := media.Frame{SampleRate: 8000, Channels: 1}
	if m.IsStereo {
		frame.Channels = 2
	}
	switch m.Codec {
	case message.CodecMPEG4Audio:
		return media.Frame{Codec: media.AAC}
	case message.CodecMPEG1Audio:
		return media.Frame{Codec: media.MP2}
	case message.CodecPCMA:
		frame.Codec = media.ALaw
	case message.CodecPCMU:
		frame.Codec = media.MuLaw
	case message.CodecLPCM:
		frame.Codec, frame.SampleRate = "pcm_s16le", 44100>>(message.AudioRate44100-m.Rate)
		if m.Depth == message.AudioDepth8 {
			frame.Codec = "pcm_u8"
		}
	}
	return frame
}

func (s *stream) addSound(frame media.Frame, data []byte, dts time.Duration, arrived time.Time) {
	if len(data) == 0 || frame.Codec == media.AAC && s.aacConfig == nil {
		return
	}
	frame.Sound, frame.Units, frame.Time, frame.Arrived = true, [][]byte{data}, s.at(dts), arrived
	switch frame.Codec {
	case media.AAC:
		frame.Parameters = [][]byte{s.aacConfig}
	case "":
		frame.Codec, frame.Units = "unknown", nil
	}
	s.deliver(frame)
}

// at unwraps a timestamp, which runs out after 49 days.
func (s *stream) at(dts time.Duration) time.Duration { return s.clock.At(uint64(dts.Milliseconds())) }
