package rtsp

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/bluenviron/gortsplib/v4/pkg/format"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/av1"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/mpeg4audio"
	"github.com/pion/rtp"
)

// transportStream stands for whatever an MPEG-TS holds.
const transportStream Codec = "mpegts"

// decode returns the units that a packet completes, or an error if there are none.
type decode func(*rtp.Packet) ([][]byte, error)

// payload says how a format lies in RTP packets.
type payload struct {
	// What all of its frames share.
	frame     Frame
	clockRate int
	start     func() (decode, error)
	// Set for H.264 and H.265, whose start only checks that the SDP's mode of packing is one that can be read.
	syntax *nalSyntax
}

// videoPayload fails on a format that cannot be read.
func videoPayload(offered format.Format) (payload, error) {
	var p payload
	switch f := offered.(type) {
	case *format.H264:
		p.frame, p.start = Frame{Codec: H264, Parameters: [][]byte{f.SPS, f.PPS}}, inUnits(f.CreateDecoder)
		p.syntax = h264Syntax()
	case *format.H265:
		p.frame, p.start = Frame{Codec: H265, Parameters: [][]byte{f.VPS, f.SPS, f.PPS}}, inUnits(f.CreateDecoder)
		p.syntax = h265Syntax()
	case *format.AV1:
		p.frame.Codec, p.start = AV1, then(inUnits(f.CreateDecoder), func(units [][]byte) ([][]byte, error) {
			data, err := av1.Bitstream(units).Marshal()
			return [][]byte{data}, err
		})
	case *format.MPEG1Video:
		p.frame.Codec, p.start = MPEG2, inOnePiece(f.CreateDecoder)
	case *format.MPEG4Video:
		p.frame, p.start = Frame{Codec: MPEG4, Parameters: [][]byte{f.Config}}, inOnePiece(f.CreateDecoder)
	case *format.MJPEG:
		p.frame.Codec, p.start = MJPEG, inOnePiece(f.CreateDecoder)
	case *format.VP8:
		p.frame.Codec, p.start = VP8, inOnePiece(f.CreateDecoder)
	case *format.VP9:
		p.frame.Codec, p.start = VP9, inOnePiece(f.CreateDecoder)
	case *format.MPEGTS:
		p.frame.Codec, p.start = transportStream, asItIs
	default:
		return p, fmt.Errorf("the feed's video is %q, which signwire cannot read: send H.264", nameOf(offered))
	}
	p.clockRate = offered.ClockRate()
	p.frame.Parameters = slices.DeleteFunc(p.frame.Parameters, func(unit []byte) bool { return len(unit) == 0 })
	_, err := p.start()
	return p, err
}

// soundPayload reports whether the format is sound that can be read.
func soundPayload(offered format.Format) (payload, bool) {
	const mostChannels, highestRate = 8, 192000
	p := payload{start: asItIs}
	switch f := offered.(type) {
	case *format.MPEG4Audio:
		p = aacPayload(f.Config, inUnits(f.CreateDecoder))
	case *format.MPEG4AudioLATM:
		if f.CPresent {
			return p, false
		}
		p = aacPayload(f.StreamMuxConfig.Programs[0].Layers[0].AudioSpecificConfig,
			then(inOnePiece(f.CreateDecoder), func(pieces [][]byte) ([][]byte, error) { return unpackLATM(pieces[0], f.StreamMuxConfig) }))
	case *format.MPEG1Audio:
		p.frame.Codec, p.start = mp2, inUnits(f.CreateDecoder)
	case *format.AC3:
		p.frame.Codec, p.start = ac3, inUnits(f.CreateDecoder)
	case *format.G711:
		p.frame = Frame{Codec: aLaw, SampleRate: f.SampleRate, Channels: f.ChannelCount}
		if f.MULaw {
			p.frame.Codec = muLaw
		}
	case *format.G722:
		p.frame = Frame{Codec: g722, SampleRate: 16000, Channels: 1}
	case *format.LPCM:
		codec := map[int]Codec{8: "pcm_u8", 16: "pcm_s16be", 24: "pcm_s24be"}[f.BitDepth]
		p.frame = Frame{Codec: codec, SampleRate: f.SampleRate, Channels: f.ChannelCount}
	case *format.Opus:
		if f.ChannelCount <= 2 {
			p.frame.Codec = Opus
		}
	}
	p.frame.Sound, p.clockRate = true, offered.ClockRate()
	_, err := p.start()
	return p, err == nil && p.frame.Codec != "" && p.clockRate > 0 && p.frame.Channels <= mostChannels && p.frame.SampleRate <= highestRate
}

func aacPayload(config *mpeg4audio.AudioSpecificConfig, start func() (decode, error)) payload {
	data, err := config.Marshal()
	if err != nil {
		return payload{start: start}
	}
	return payload{frame: Frame{Codec: aac, Parameters: [][]byte{data}}, start: start}
}

// unpackLATM returns the access units of the first programme and layer.
func unpackLATM(data []byte, config *mpeg4audio.StreamMuxConfig) (units [][]byte, err error) {
	element := mpeg4audio.AudioMuxElement{StreamMuxConfig: config}
	if err := element.Unmarshal(data); err != nil {
		return nil, err
	}
	for _, subframe := range element.Payloads {
		units = append(units, subframe[0][0])
	}
	return units, nil
}

func nameOf(offered format.Format) string {
	return cmp.Or(offered.RTPMap(), fmt.Sprintf("RTP payload type %d", offered.PayloadType()))
}

func asItIs() (decode, error) {
	return func(packet *rtp.Packet) ([][]byte, error) { return [][]byte{bytes.Clone(packet.Payload)}, nil }, nil
}

type decoderOf[T any] interface {
	Decode(*rtp.Packet) (T, error)
}

func inUnits[D decoderOf[[][]byte]](create func() (D, error)) func() (decode, error) {
	return func() (decode, error) {
		decoder, err := create()
		return decoder.Decode, err
	}
}

func inOnePiece[D decoderOf[[]byte]](create func() (D, error)) func() (decode, error) {
	return func() (decode, error) {
		decoder, err := create()
		return func(packet *rtp.Packet) ([][]byte, error) {
			data, err := decoder.Decode(packet)
			return [][]byte{data}, err
		}, err
	}
}

// then adds a step to the decoders that start makes.
func then(start func() (decode, error), step func([][]byte) ([][]byte, error)) func() (decode, error) {
	return func() (decode, error) {
		first, err := start()
		return func(packet *rtp.Packet) ([][]byte, error) {
			units, err := first(packet)
			if err != nil {
				return nil, err
			}
			return step(units)
		}, err
	}
}
