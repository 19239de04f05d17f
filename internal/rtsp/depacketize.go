package rtsp

import (
	"time"

	"github.com/pion/rtp"
)

// depacketizer joins the packets of one RTP stream into frames on that stream's clock. Packets must come in order.
type depacketizer struct {
	payload
	clock  counter
	decode decode

	expected uint16
	damaged  bool
	// Whether packets wait for the rest of their frame, and that frame's time.
	pending     bool
	pendingTime time.Duration
}

func newDepacketizer(p payload) *depacketizer {
	return &depacketizer{payload: p, clock: counter{rate: int64(p.clockRate), bits: 32}}
}

// add returns the frame that a packet completes, if any.
func (d *depacketizer) add(packet *rtp.Packet, arrived time.Time) (Frame, bool) {
	if d.decode == nil || packet.SequenceNumber != d.expected {
		// A new decoder forgets the half of a frame that came before the loss.
		d.damaged, d.pending = d.decode != nil, false
		d.decode, _ = d.start() // It worked when the payload was chosen.
	}
	d.expected = packet.SequenceNumber + 1
	if len(packet.Payload) == 0 { // Browsers send padding to measure the network.
		return Frame{}, false
	}

	at := d.clock.at(uint64(packet.Timestamp))
	units, err := d.decode(packet)
	if err != nil {
		if !d.pending {
			d.pending, d.pendingTime = true, at
		}
		return Frame{}, false
	}
	frame := d.frame
	frame.Units, frame.Time, frame.Arrived, frame.Damaged = units, at, arrived, d.damaged
	d.damaged = false
	if frame.Sound {
		return frame, len(units) > 0
	}
	// Where a camera sets no marker bit, it is the next frame's packet that completes an H.264 frame.
	if frame.Codec == H264 && !packet.Marker && d.pending {
		frame.Time = d.pendingTime
	}
	d.pending, d.pendingTime, d.frame.Parameters = !packet.Marker, at, nil
	return frame, true
}
