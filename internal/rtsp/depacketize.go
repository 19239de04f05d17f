package rtsp

import (
	"fmt"
	"slices"
	"time"

	"github.com/bluenviron/gortsplib/v4/pkg/format"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/av1"
	"github.com/pion/rtp"
)

// Codec is a video format, by ffmpeg's name for it.
type Codec string

// The formats that [Pull] can read.
const (
	H264   Codec = "h264"
	H265   Codec = "hevc"
	MPEG2  Codec = "mpeg2video"
	MPEG4  Codec = "mpeg4"
	MJPEG  Codec = "mjpeg"
	VP8    Codec = "vp8"
	VP9    Codec = "vp9"
	AV1    Codec = "av1"
	MPEGTS Codec = "mpegts"
)

// depacketizer joins RTP packets into frames.
type depacketizer struct {
	codec     Codec
	clockRate int64
	decode    func(*rtp.Packet) ([][]byte, error)
	// Parameter sets from the SDP, until the first frame has taken them.
	parameters [][]byte

	begun     bool
	timestamp uint32
	ticks     int64
	// Whether packets wait for the rest of their frame, and that frame's time.
	pending      bool
	pendingTicks int64
}

func newDepacketizer(offered format.Format) (*depacketizer, error) {
	d := &depacketizer{clockRate: int64(offered.ClockRate())}
	var err error
	switch f := offered.(type) {
	case *format.H264:
		d.codec, d.parameters = H264, [][]byte{f.SPS, f.PPS}
		d.decode, err = inUnits(f.CreateDecoder())
	case *format.H265:
		d.codec, d.parameters = H265, [][]byte{f.VPS, f.SPS, f.PPS}
		d.decode, err = inUnits(f.CreateDecoder())
	case *format.AV1:
		d.codec = AV1
		d.decode, err = inUnits(f.CreateDecoder())
	case *format.MPEG1Video:
		d.codec = MPEG2
		d.decode, err = inOnePiece(f.CreateDecoder())
	case *format.MPEG4Video:
		d.codec, d.parameters = MPEG4, [][]byte{f.Config}
		d.decode, err = inOnePiece(f.CreateDecoder())
	case *format.MJPEG:
		d.codec = MJPEG
		d.decode, err = inOnePiece(f.CreateDecoder())
	case *format.VP8:
		d.codec = VP8
		d.decode, err = inOnePiece(f.CreateDecoder())
	case *format.VP9:
		d.codec = VP9
		d.decode, err = inOnePiece(f.CreateDecoder())
	case *format.MPEGTS:
		d.codec = MPEGTS
		d.decode = func(packet *rtp.Packet) ([][]byte, error) { return [][]byte{packet.Payload}, nil }
	default:
		err = fmt.Errorf("the feed's video is %q, which signwire cannot read: send H.264", offered.RTPMap())
	}
	d.parameters = slices.DeleteFunc(d.parameters, func(unit []byte) bool { return len(unit) == 0 })
	return d, err
}

type decoderOf[T any] interface {
	Decode(*rtp.Packet) (T, error)
}

func inUnits(decoder decoderOf[[][]byte], err error) (func(*rtp.Packet) ([][]byte, error), error) {
	return decoder.Decode, err
}

func inOnePiece(decoder decoderOf[[]byte], err error) (func(*rtp.Packet) ([][]byte, error), error) {
	return func(packet *rtp.Packet) ([][]byte, error) {
		data, err := decoder.Decode(packet)
		return [][]byte{data}, err
	}, err
}

// add returns the frame that a packet completes, if any.
func (d *depacketizer) add(packet *rtp.Packet) (Frame, bool) {
	if d.begun {
		d.ticks += int64(int32(packet.Timestamp - d.timestamp))
	}
	d.begun, d.timestamp = true, packet.Timestamp

	units, err := d.decode(packet)
	if err != nil {
		if !d.pending {
			d.pending, d.pendingTicks = true, d.ticks
		}
		return Frame{}, false
	}
	// Where a camera sets no marker bit, it is the next frame's packet that completes an H.264 frame.
	ticks := d.ticks
	if d.codec == H264 && !packet.Marker && d.pending {
		ticks = d.pendingTicks
	}
	d.pending, d.pendingTicks = !packet.Marker, d.ticks

	if d.codec == AV1 {
		data, err := av1.Bitstream(units).Marshal()
		if err != nil {
			return Frame{}, false
		}
		units = [][]byte{data}
	}
	units, d.parameters = append(d.parameters, units...), nil
	at := time.Duration(ticks/d.clockRate)*time.Second + time.Duration(ticks%d.clockRate)*time.Second/time.Duration(d.clockRate)
	return Frame{Codec: d.codec, Units: units, Time: at}, true
}
