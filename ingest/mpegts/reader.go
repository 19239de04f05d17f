package mpegts

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"signwire/ingest/media"
)

// From ITU-T H.222.0, 2.4.3. go-astits is not used here because it copies all of a picture so far for each packet,
// which at a broadcast's rate costs more than decoding it.
const (
	transportPacketSize = 188
	syncByte            = 0x47
	pesHeaderSize       = 9
	ptsSize             = 5
)

// AnyProgramme asks for the first programme, even if it has no picture.
const AnyProgramme = -1

// Reader takes the picture, the first sound and the subtitles of one programme of an MPEG-TS. Each picture must start a
// PES packet, as DVB and ATSC require. Times count from the stream's own zero.
type Reader struct {
	deliver   func(media.Frame)
	multiplex multiplex
	streams   []*elementary
	clock     media.Counter
	// The last picture's PTS and DTS, for a second field or data that has none.
	pts, dts uint64
	// The start of a transport packet that the next bytes complete.
	partial []byte
	// Some bytes have come.
	fed bool
}

// elementary gathers the PES packets of one stream.
type elementary struct {
	stream
	pes []byte
	// The continuity counter of the last packet, if there was one.
	counted bool
	count   byte
	damaged bool
}

// NewReader reads the programme that has a number among those with a picture, counted from 1, or with 0 the first.
func NewReader(wanted int, deliver func(media.Frame)) *Reader {
	r := &Reader{multiplex: multiplex{wanted: wanted}, deliver: deliver, clock: media.Counter{Rate: 90000, Bits: 33}}
	r.clock.At(0)
	return r
}

// Refusal says why no programme is read, if that is known.
func (r *Reader) Refusal() error {
	if r.fed && r.multiplex.programmes == nil {
		return errors.New("what comes is not MPEG-TS, or lists no programme: set the sender's format to MPEG-TS")
	}
	return r.multiplex.refusal
}

// Opens reports whether some bytes start as a transport packet does.
func Opens(data []byte) bool { return len(data) >= transportPacketSize && data[0] == syncByte }

// IsWhole reports whether some bytes can be transport packets, with none cut short.
func IsWhole(data []byte) bool { return Opens(data) && len(data)%transportPacketSize == 0 }

// Lose says that packets are missing before the next.
func (r *Reader) Lose() {
	r.partial = nil
	for _, e := range r.streams {
		e.lose()
	}
}

// Add takes the next bytes, and delivers the frames that they complete. They need not be whole transport packets,
// since ffmpeg fills each datagram unless it is told not to.
func (r *Reader) Add(data []byte, arrived time.Time) {
	r.fed = true
	if len(r.partial) > 0 {
		data = append(r.partial, data...)
	}
	for len(data) >= transportPacketSize {
		if data[0] == syncByte && (len(data) == transportPacketSize || data[transportPacketSize] == syncByte) {
			r.addPacket(data[:transportPacketSize], arrived)
			data = data[transportPacketSize:]
		} else {
			data = data[1+max(bytes.IndexByte(data[1:transportPacketSize], syncByte), 0):]
		}
	}
	r.partial = append(r.partial[:0], data...)
}

// Flush says that a file or a segment has ended, and with it each stream's last frame. The next may count its packets afresh.
func (r *Reader) Flush(arrived time.Time) {
	r.partial = nil
	for _, e := range r.streams {
		r.complete(e, e.pes, arrived)
		e.pes, e.counted = nil, false
	}
}

func (r *Reader) addPacket(packet []byte, arrived time.Time) {
	// These are the flags for an error and for a payload.
	if packet[1]&0x80 != 0 || packet[3]&0x10 == 0 {
		return
	}
	pid, starts, payload := pidAt(packet[1:]), packet[1]&0x40 != 0, packet[4:]
	restarts := false
	if packet[3]&0x20 != 0 { // an adaptation field
		restarts = payload[0] > 0 && payload[1]&0x80 != 0
		payload = payload[min(1+int(payload[0]), len(payload)):]
	}
	if r.multiplex.add(pid, payload, starts) {
		r.follow(r.multiplex.chosen.streams)
		return
	}
	i := slices.IndexFunc(r.streams, func(e *elementary) bool { return e.PID == pid })
	if i < 0 {
		return
	}
	e := r.streams[i]
	e.add(payload, starts, packet[3]&0x0f, restarts, func(pes []byte) { r.complete(e, pes, arrived) })
	if len(e.pes) > media.MaxFrameSize {
		e.lose()
		r.deliver(media.Frame{Codec: e.codec, Arrived: arrived, Damaged: true, TooLarge: true, InTransport: true, Sound: e.sound, Data: e.data})
	}
}

// follow keeps what has been gathered of each stream that is still there.
func (r *Reader) follow(streams []stream) {
	before := r.streams
	r.streams = nil
	for _, s := range streams {
		e := &elementary{stream: s, damaged: true}
		if i := slices.IndexFunc(before, func(e *elementary) bool { return e.PID == s.PID && e.codec == s.codec }); i >= 0 {
			e = before[i]
			e.stream = s
		}
		r.streams = append(r.streams, e)
	}
}

func (e *elementary) lose() { e.pes, e.damaged = nil, true }

func (e *elementary) add(payload []byte, starts bool, count byte, restarts bool, complete func(pes []byte)) {
	if e.counted && !restarts {
		if count == e.count { // A packet may be sent twice.
			return
		}
		if count != (e.count+1)&0x0f {
			e.lose()
		}
	}
	e.counted, e.count = true, count
	if starts {
		if e.pes != nil {
			complete(e.pes)
		}
		e.pes = []byte{}
	}
	if e.pes == nil {
		return
	}
	e.pes = append(e.pes, payload...)
	// Video may leave its length at zero, and then ends where the next starts.
	if len(e.pes) >= pesHeaderSize {
		if length := int(binary.BigEndian.Uint16(e.pes[4:])); length > 0 && len(e.pes) >= 6+length {
			complete(e.pes[:6+length])
			e.pes = nil
		}
	}
}

// complete delivers a PES packet's frame, if it has one.
func (r *Reader) complete(e *elementary, pes []byte, arrived time.Time) {
	if len(pes) < pesHeaderSize || string(pes[:3]) != "\x00\x00\x01" || len(pes) <= pesHeaderSize+int(pes[8]) {
		return
	}
	header, data := pes[pesHeaderSize:pesHeaderSize+int(pes[8])], pes[pesHeaderSize+int(pes[8]):]
	pts, dts := r.pts, r.dts
	switch flags := pes[7] >> 6; {
	case flags == 3 && len(header) >= 2*ptsSize:
		pts, dts = timestampAt(header), timestampAt(header[ptsSize:])
	case flags >= 2 && len(header) >= ptsSize:
		pts, dts = timestampAt(header), timestampAt(header)
	case e.sound:
		return
	}
	frame := media.Frame{
		Codec: e.codec, Units: [][]byte{data}, Time: r.clock.At(pts), Arrived: arrived, Damaged: e.damaged,
		Stream: r.multiplex.name, InTransport: true, Sound: e.sound, Data: e.data, Entry: e.Entry,
	}
	if frame.IsPicture() {
		r.pts, r.dts = pts, dts
		frame.Lead, frame.LeadKnown = frame.Time-r.clock.At(dts), true
	}
	switch e.codec {
	case media.H264, media.H265:
		frame.Units = media.SplitAnnexB(data)
	case media.AACLATM:
		frame.Units = latmUnits(data)
	}
	if len(frame.Units) > 0 {
		e.damaged = false
		r.deliver(frame)
	}
}

func timestampAt(data []byte) uint64 {
	return uint64(data[0]>>1&7)<<30 | uint64(binary.BigEndian.Uint16(data[1:])>>1)<<15 | uint64(binary.BigEndian.Uint16(data[3:])>>1)
}

// latmUnits splits an AudioSyncStream (ISO 14496-3, 1.7.2), since ffmpeg's decoder takes one frame at a time.
func latmUnits(data []byte) (units [][]byte) {
	const headerSize = 3
	for len(data) > headerSize {
		size := min(headerSize+int(binary.BigEndian.Uint16(data[1:])&0x1fff), len(data))
		units, data = append(units, data[:size]), data[size:]
	}
	return units
}
