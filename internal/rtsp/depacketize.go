package rtsp

import (
	"bytes"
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

// add returns the frames that a packet completes.
func (d *depacketizer) add(packet *rtp.Packet, arrived time.Time) []Frame {
	if d.decode == nil || packet.SequenceNumber != d.expected {
		// A new decoder forgets the half of a frame that came before the loss.
		d.damaged, d.pending = d.decode != nil, false
		d.decode, _ = d.start() // It worked when the payload was chosen.
	}
	d.expected = packet.SequenceNumber + 1
	if len(packet.Payload) == 0 { // Browsers send padding to measure the network.
		return nil
	}

	at := d.clock.at(uint64(packet.Timestamp))
	units, err := d.decode(packet)
	if err != nil {
		if !d.pending {
			d.pending, d.pendingTime = true, at
		}
		return nil
	}
	frame := d.frame
	frame.Units, frame.Time, frame.Arrived, frame.Damaged = units, at, arrived, d.damaged
	d.damaged = false
	if frame.Sound {
		return d.splitSound(frame)
	}
	// Where a camera sets no marker bit, it is the next frame's packet that completes an H.264 frame.
	if frame.Codec == H264 && !packet.Marker && d.pending {
		frame.Time = d.pendingTime
	}
	d.pending, d.pendingTime, d.frame.Parameters = !packet.Marker, at, nil
	return []Frame{frame}
}

func (d *depacketizer) splitSound(run Frame) (frames []Frame) {
	if d.unitLength == 0 {
		run.Units = [][]byte{bytes.Join(run.Units, nil)}
		return []Frame{run}
	}
	for i, unit := range run.Units {
		frame := run
		frame.Units, frame.Time = [][]byte{unit}, run.Time+time.Duration(i)*d.unitLength
		frames = append(frames, frame)
	}
	return frames
}
