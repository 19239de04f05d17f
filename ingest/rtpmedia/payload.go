package rtpmedia

import (
	"bytes"

	"github.com/pion/rtp"
	"github.com/pion/rtp/codecs"

	"signwire/ingest/media"
)

// TransportStream is the codec of a payload that is MPEG-TS (RFC 2250), whatever that holds.
const TransportStream media.Codec = "mpegts"

// Decode returns the units that a packet completes. It returns none, or an error, if it completes no frame.
type Decode func(*rtp.Packet) ([][]byte, error)

// Payload says how a format lies in RTP packets.
type Payload struct {
	// What all of its frames share.
	Frame     media.Frame
	ClockRate int
	// Start returns a decoder that has seen nothing. H.264 and H.265 need none.
	Start func() (Decode, error)
	// The sender is known to set RTP's marker at the end of each picture, and nowhere else.
	TrustMarker bool
}

// Whole is the [Payload.Start] of a format in which each packet is a frame.
func Whole() (Decode, error) {
	return func(packet *rtp.Packet) ([][]byte, error) { return [][]byte{bytes.Clone(packet.Payload)}, nil }, nil
}

// VP8 is the [Payload.Start] of that format (RFC 7741).
func VP8() (Decode, error) {
	// Nil until the start of a frame has come.
	var frame []byte
	return func(packet *rtp.Packet) ([][]byte, error) {
		var part codecs.VP8Packet
		data, err := part.Unmarshal(packet.Payload)
		if err == nil && part.S == 1 && part.PID == 0 {
			frame = []byte{}
		}
		if err != nil || frame == nil || len(frame)+len(data) > media.MaxFrameSize {
			frame = nil
			return nil, err
		}
		frame = append(frame, data...)
		if !packet.Marker {
			return nil, nil
		}
		whole := frame
		frame = nil
		return [][]byte{whole}, nil
	}, nil
}
