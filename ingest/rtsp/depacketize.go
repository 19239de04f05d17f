package rtsp

import (
	"time"

	"github.com/pion/rtp"
)

// depacketizer joins the packets of one RTP stream into frames on that stream's clock. Packets must come in order.
type depacketizer struct {
	payload
	clock counter
	// H.264 and H.265 go through the assembler, and all else through decode.
	assembler assembler
	decode    decode

	begun    bool
	expected uint16
	damaged  bool
}

func newDepacketizer(p payload) *depacketizer {
	return &depacketizer{
		payload: p, clock: counter{rate: int64(p.clockRate), bits: 32}, assembler: assembler{reader: unitReader{nalSyntax: p.syntax}},
	}
}

// add returns the frames that a packet completes.
func (d *depacketizer) add(packet *rtp.Packet, arrived time.Time) (frames []Frame) {
	if d.begun && packet.SequenceNumber != d.expected {
		// A new decoder forgets the half of a frame that came before the loss.
		d.decode, d.damaged = nil, true
		d.assembler.lose()
	}
	d.begun, d.expected = true, packet.SequenceNumber+1
	if len(packet.Payload) == 0 { // Browsers send padding to measure the network.
		return nil
	}
	for _, unit := range d.join(packet) {
		frame := d.frame
		frame.Units, frame.Time, frame.Arrived, frame.Damaged = unit.units, d.clock.at(uint64(unit.timestamp)), arrived, unit.damaged
		frame.TooLarge = len(unit.units) == 0
		frames = append(frames, frame)
		if !frame.Sound {
			d.frame.Parameters = nil
		}
	}
	return frames
}

func (d *depacketizer) join(packet *rtp.Packet) []accessUnit {
	if d.syntax != nil {
		return d.assembler.add(packet)
	}
	if d.decode == nil {
		d.decode, _ = d.start() // It worked when the payload was chosen.
	}
	units, err := d.decode(packet)
	if err != nil || len(units) == 0 {
		return nil
	}
	unit := accessUnit{units: units, timestamp: packet.Timestamp, damaged: d.damaged}
	d.damaged = false
	return []accessUnit{unit}
}
