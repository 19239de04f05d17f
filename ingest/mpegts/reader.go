package mpegts

import (
	"encoding/binary"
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

// Reader takes the picture and the first sound of one programme of an MPEG-TS. Each picture must start a
// PES packet, as DVB and ATSC require.
type Reader struct {
	deliver      func(media.Frame)
	multiplex    multiplex
	video, sound elementary
	clock        media.Counter
}

// elementary gathers the PES packets of one stream.
type elementary struct {
	stream
	data []byte
	// The continuity counter of the last packet, if there was one.
	counted bool
	count   byte
	damaged bool
	// The last PTS, for a packet that has none, as with a second field.
	pts uint64
}

// NewReader reads the programme that has a number among those with a picture, counted from 1, or with 0 the first.
func NewReader(wanted int, deliver func(media.Frame)) *Reader {
	return &Reader{multiplex: multiplex{wanted: wanted}, deliver: deliver, clock: media.Counter{Rate: 90000, Bits: 33}}
}

// Refusal says why no programme is read, if that is known.
func (r *Reader) Refusal() error { return r.multiplex.refusal }

// Lose says that packets are missing before the next.
func (r *Reader) Lose() {
	r.video.lose()
	r.sound.lose()
}

// Add takes whole transport packets, and delivers the frames that they complete.
func (r *Reader) Add(packets []byte, arrived time.Time) {
	for packet := range slices.Chunk(packets, transportPacketSize) {
		// The last two are the flags for an error and for a payload.
		if len(packet) < transportPacketSize || packet[0] != syncByte || packet[1]&0x80 != 0 || packet[3]&0x10 == 0 {
			continue
		}
		pid, starts, payload := pidAt(packet[1:]), packet[1]&0x40 != 0, packet[4:]
		restarts := false
		if packet[3]&0x20 != 0 { // an adaptation field
			restarts = payload[0] > 0 && payload[1]&0x80 != 0
			payload = payload[min(1+int(payload[0]), len(payload)):]
		}
		if r.multiplex.add(pid, payload, starts) {
			r.follow(r.multiplex.chosen.video, r.multiplex.chosen.sound)
		} else if pid == r.video.pid || pid == r.sound.pid {
			e := &r.video
			if pid != e.pid {
				e = &r.sound
			}
			e.add(payload, starts, packet[3]&0x0f, restarts, func(pes []byte) {
				if frame, ok := r.frame(e, pes); ok {
					frame.Arrived, frame.Stream = arrived, r.multiplex.name
					r.deliver(frame)
				}
			})
			if len(e.data) > media.MaxFrameSize {
				e.lose()
				r.deliver(media.Frame{Codec: e.codec, Arrived: arrived, Damaged: true, TooLarge: true, InTransport: true, Sound: e == &r.sound})
			}
		}
	}
}

func (r *Reader) follow(video, sound stream) {
	if video != r.video.stream {
		r.video = elementary{stream: video, damaged: true}
	}
	if sound != r.sound.stream {
		r.sound = elementary{stream: sound}
	}
}

func (e *elementary) lose() { e.data, e.damaged = nil, true }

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
		if e.data != nil {
			complete(e.data)
		}
		e.data = []byte{}
	}
	if e.data == nil {
		return
	}
	e.data = append(e.data, payload...)
	// Video may leave its length at zero, and then ends where the next starts.
	if len(e.data) >= pesHeaderSize {
		if length := int(binary.BigEndian.Uint16(e.data[4:])); length > 0 && len(e.data) >= 6+length {
			complete(e.data[:6+length])
			e.data = nil
		}
	}
}

func (r *Reader) frame(e *elementary, pes []byte) (media.Frame, bool) {
	if len(pes) < pesHeaderSize || string(pes[:3]) != "\x00\x00\x01" || len(pes) <= pesHeaderSize+int(pes[8]) {
		return media.Frame{}, false
	}
	header, data := pes[pesHeaderSize:pesHeaderSize+int(pes[8])], pes[pesHeaderSize+int(pes[8]):]
	switch {
	case pes[7]&0x80 != 0 && len(header) >= ptsSize:
		e.pts = uint64(header[0]>>1&7)<<30 | uint64(binary.BigEndian.Uint16(header[1:])>>1)<<15 | uint64(binary.BigEndian.Uint16(header[3:])>>1)
	case e == &r.sound:
		return media.Frame{}, false
	}
	frame := media.Frame{Codec: e.codec, Units: [][]byte{data}, Time: r.clock.At(e.pts), Damaged: e.damaged, InTransport: true, Sound: e == &r.sound}
	switch e.codec {
	case media.H264, media.H265:
		frame.Units = media.SplitAnnexB(data)
	case media.AACLATM:
		frame.Units = latmUnits(data)
	}
	if len(frame.Units) == 0 {
		return media.Frame{}, false
	}
	e.damaged = false
	return frame, true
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
