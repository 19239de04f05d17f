package rtpmedia

import (
	"time"

	"github.com/pion/rtp"

	"signwire/ingest/media"
)

// depacketizer joins the packets of one RTP stream into frames on that stream's clock. Packets must come in order.
type depacketizer struct {
	Payload
	clock media.Counter
	// H.264 and H.265 go through the assembler, and all else through decode.
	assembler assembler
	decode    Decode

	begun    bool
	expected uint16
	damaged  bool
}

func newDepacketizer(p Payload) *depacketizer {
	d := &depacketizer{Payload: p, clock: media.Counter{Rate: int64(p.ClockRate), Bits: 32}}
	d.assembler.reader.nalSyntax = map[media.Codec]*nalSyntax{media.H264: h264Syntax(), media.H265: h265Syntax()}[p.Frame.Codec]
	d.assembler.markerProved = p.TrustMarker
	return d
}

// add returns the frames that a packet completes.
func (d *depacketizer) add(packet *rtp.Packet, arrived time.Time) (frames []media.Frame) {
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
		frame := d.Frame
		frame.Units, frame.Time, frame.Arrived, frame.Damaged = unit.units, d.clock.At(uint64(unit.timestamp)), arrived, unit.damaged
		frame.TooLarge = len(unit.units) == 0
		frames = append(frames, frame)
		if !frame.Sound {
			d.Frame.Parameters = nil
		}
	}
	return frames
}

func (d *depacketizer) join(packet *rtp.Packet) []accessUnit {
	if d.assembler.reader.nalSyntax != nil {
		return d.assembler.add(packet)
	}
	if d.decode == nil {
		d.decode, _ = d.Start() // It worked when the payload was chosen.
	}
	units, err := d.decode(packet)
	if err != nil || len(units) == 0 {
		return nil
	}
	unit := accessUnit{units: units, timestamp: packet.Timestamp, damaged: d.damaged}
	d.damaged = false
	return []accessUnit{unit}
}
