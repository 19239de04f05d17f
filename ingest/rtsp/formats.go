package rtsp

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bluenviron/gortsplib/v4/pkg/format"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/av1"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/mpeg4audio"
	"github.com/pion/rtp"

	"signwire/ingest/media"
	"signwire/ingest/rtpmedia"
)

// videoPayload fails on a format that cannot be read.
func videoPayload(offered format.Format) (rtpmedia.Payload, error) {
	var p rtpmedia.Payload
	switch f := offered.(type) {
	case *format.H264:
		p.Frame, p.Start = media.Frame{Codec: media.H264, Parameters: [][]byte{f.SPS, f.PPS}}, inUnits(f.CreateDecoder)
	case *format.H265:
		p.Frame, p.Start = media.Frame{Codec: media.H265, Parameters: [][]byte{f.VPS, f.SPS, f.PPS}}, inUnits(f.CreateDecoder)
	case *format.AV1:
		p.Frame.Codec, p.Start = media.AV1, then(inUnits(f.CreateDecoder), func(units [][]byte) ([][]byte, error) {
			data, err := av1.Bitstream(units).Marshal()
			return [][]byte{data}, err
		})
	case *format.MPEG1Video:
		p.Frame.Codec, p.Start = media.MPEG2, inOnePiece(f.CreateDecoder)
	case *format.MPEG4Video:
		p.Frame, p.Start = media.Frame{Codec: media.MPEG4, Parameters: [][]byte{f.Config}}, inOnePiece(f.CreateDecoder)
	case *format.MJPEG:
		p.Frame.Codec, p.Start = media.MJPEG, inOnePiece(f.CreateDecoder)
	case *format.VP8:
		p.Frame.Codec, p.Start = media.VP8, rtpmedia.VP8
	case *format.VP9:
		p.Frame.Codec, p.Start = media.VP9, inOnePiece(f.CreateDecoder)
	case *format.MPEGTS:
		p.Frame.Codec, p.Start = rtpmedia.TransportStream, rtpmedia.Whole
	default:
		return p, fmt.Errorf("the feed's video is %q, which signwire cannot read: send H.264", nameOf(offered))
	}
	p.ClockRate = offered.ClockRate()
	p.Frame.Parameters = slices.DeleteFunc(p.Frame.Parameters, func(unit []byte) bool { return len(unit) == 0 })
	// For H.264 and H.265 this checks only that the SDP's mode of packing can be read.
	_, err := p.Start()
	return p, err
}

// soundPayload reports whether the format is sound that can be read.
func soundPayload(offered format.Format) (rtpmedia.Payload, bool) {
	const maxChannels, highestRate = 8, 192000
	p := rtpmedia.Payload{Start: rtpmedia.Whole}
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
		p.Frame.Codec, p.Start = media.MP2, inUnits(f.CreateDecoder)
	case *format.AC3:
		p.Frame.Codec, p.Start = media.AC3, inUnits(f.CreateDecoder)
	case *format.G711:
		p.Frame = media.Frame{Codec: media.ALaw, SampleRate: f.SampleRate, Channels: f.ChannelCount}
		if f.MULaw {
			p.Frame.Codec = media.MuLaw
		}
	case *format.G722:
		p.Frame = media.Frame{Codec: media.G722, SampleRate: 16000, Channels: 1}
	case *format.LPCM:
		codec := map[int]media.Codec{8: "pcm_u8", 16: "pcm_s16be", 24: "pcm_s24be"}[f.BitDepth]
		p.Frame = media.Frame{Codec: codec, SampleRate: f.SampleRate, Channels: f.ChannelCount}
	case *format.Opus:
		if f.ChannelCount <= 2 {
			p.Frame.Codec = media.Opus
		}
	}
	p.Frame.Sound, p.ClockRate = true, offered.ClockRate()
	_, err := p.Start()
	return p, err == nil && p.Frame.Codec != "" && p.ClockRate > 0 && p.Frame.Channels <= maxChannels && p.Frame.SampleRate <= highestRate
}

func aacPayload(config *mpeg4audio.AudioSpecificConfig, start func() (rtpmedia.Decode, error)) rtpmedia.Payload {
	data, err := config.Marshal()
	if err != nil {
		return rtpmedia.Payload{Start: start}
	}
	return rtpmedia.Payload{Frame: media.Frame{Codec: media.AAC, Parameters: [][]byte{data}}, Start: start}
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

type decoderOf[T any] interface {
	Decode(*rtp.Packet) (T, error)
}

func inUnits[D decoderOf[[][]byte]](create func() (D, error)) func() (rtpmedia.Decode, error) {
	return func() (rtpmedia.Decode, error) {
		decoder, err := create()
		return decoder.Decode, err
	}
}

func inOnePiece[D decoderOf[[]byte]](create func() (D, error)) func() (rtpmedia.Decode, error) {
	return func() (rtpmedia.Decode, error) {
		decoder, err := create()
		return func(packet *rtp.Packet) ([][]byte, error) {
			data, err := decoder.Decode(packet)
			return [][]byte{data}, err
		}, err
	}
}

// then adds a step to the decoders that start makes.
func then(start func() (rtpmedia.Decode, error), step func([][]byte) ([][]byte, error)) func() (rtpmedia.Decode, error) {
	return func() (rtpmedia.Decode, error) {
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
