// Package mpegts writes a transport stream of one programme (ISO/IEC 13818-1). The libraries' muxers cannot give a PES
// header the length that teletext needs, or set the clock apart from the picture's times.
package mpegts

import (
	"encoding/binary"
	"slices"
	"time"
)

const (
	// PacketSize is that of every transport packet.
	PacketSize = 188
	// TablePID carries the programme map table. No stream may have it, or one below 0x20.
	TablePID = 0x1000
	// MaxPayload is the most that a PES packet can hold, unless it is of video.
	MaxPayload = 0xffff - 3 - 0xff

	bodySize  = PacketSize - 4
	programme = 1
	// Times are written this much later, so that none is below zero.
	headroom = 10 * time.Second
)

// Stream is one entry of the programme map table.
type Stream struct {
	PID uint16
	// Its stream_type, and the stream_id of its PES packets.
	Type, ID    byte
	Descriptors []byte
}

// PES is a packet of one stream.
type PES struct {
	PTS, DTS time.Duration
	// The pieces of its payload.
	Payload [][]byte
	// The least PES_header_data_length, which stuffing makes up.
	HeaderLength int
	// Decoding can start here.
	Keyframe bool
	// The programme's clock as the packet is sent, if it carries that, and whether the clock or the counters have jumped.
	Clock         *time.Duration
	Discontinuity bool
}

// Muxer appends transport packets to buffers. The zero value is ready to use.
type Muxer struct {
	counters map[uint16]byte
	// The last programme map table, from its PCR_PID on.
	table   []byte
	version byte
	body    []byte
}

// AppendTables adds the programme association and map tables. The first stream carries the clock.
func (m *Muxer) AppendTables(buffer []byte, streams []Stream) []byte {
	table := binary.BigEndian.AppendUint16(nil, 0xe000|streams[0].PID)
	table = append(table, 0xf0, 0)
	for _, stream := range streams {
		table = binary.BigEndian.AppendUint16(append(table, stream.Type), 0xe000|stream.PID)
		table = binary.BigEndian.AppendUint16(table, 0xf000|uint16(len(stream.Descriptors)))
		table = append(table, stream.Descriptors...)
	}
	if m.table != nil && !slices.Equal(table, m.table) {
		m.version = (m.version + 1) % 32
	}
	m.table = table
	buffer = m.appendSection(buffer, 0, 0, 0, []byte{0, programme, 0xe0 | TablePID>>8, TablePID & 0xff})
	return m.appendSection(buffer, TablePID, 2, m.version, table)
}

func (m *Muxer) appendSection(buffer []byte, pid uint16, tableID, version byte, table []byte) []byte {
	length := 5 + len(table) + 4
	section := slices.Concat([]byte{tableID, 0xb0 | byte(length>>8), byte(length), 0, programme, 0xc1 | version<<1, 0, 0}, table)
	section = binary.BigEndian.AppendUint32(section, checksum(section))
	// A pointer field comes before a section, and stuffing after it.
	body := append([]byte{0}, section...)
	for len(body)%bodySize != 0 {
		body = append(body, 0xff)
	}
	return m.appendPackets(buffer, pid, nil, body)
}

// checksum is CRC-32/MPEG-2, which unlike hash/crc32 takes the highest bit first.
func checksum(data []byte) uint32 {
	sum := ^uint32(0)
	for _, b := range data {
		sum ^= uint32(b) << 24
		for range 8 {
			sum = sum<<1 ^ sum>>31*0x04c11db7
		}
	}
	return sum
}

// AppendPES adds one PES packet.
func (m *Muxer) AppendPES(buffer []byte, stream Stream, pes PES) []byte {
	const aligned, hasPTS, hasDTS = 0x84, 2, 1
	present := byte(hasPTS)
	if ticks(pes.DTS) != ticks(pes.PTS) {
		present |= hasDTS
	}
	body := append(m.body[:0], 0, 0, 1, stream.ID, 0, 0, aligned, present<<6, 0)
	start := len(body)
	body = appendTime(body, present, pes.PTS)
	if present&hasDTS != 0 {
		body = appendTime(body, hasDTS, pes.DTS)
	}
	for len(body)-start < pes.HeaderLength {
		body = append(body, 0xff)
	}
	body[start-1] = byte(len(body) - start)
	for _, piece := range pes.Payload {
		body = append(body, piece...)
	}
	// With its length, a receiver need not wait for the next packet. Video that is too long for one may give zero.
	if length := len(body) - 6; length <= 0xffff {
		binary.BigEndian.PutUint16(body[4:], uint16(length))
	}
	m.body = body
	return m.appendPackets(buffer, stream.PID, adaptationOf(pes), body)
}

// adaptationOf returns the adaptation field of a PES packet's first transport packet, without its length.
func adaptationOf(pes PES) []byte {
	if pes.Clock == nil {
		return nil
	}
	flags := byte(0x10)
	if pes.Discontinuity {
		flags |= 0x80
	}
	if pes.Keyframe {
		flags |= 0x40
	}
	base := ticks(*pes.Clock)
	return append(binary.BigEndian.AppendUint32([]byte{flags}, uint32(base>>1)), byte(base)<<7|0x7e, 0)
}

func (m *Muxer) appendPackets(buffer []byte, pid uint16, adaptation, body []byte) []byte {
	if m.counters == nil {
		m.counters = map[uint16]byte{}
	}
	counter := m.counters[pid]
	for starts := byte(0x40); len(body) > 0; starts = 0 {
		room := bodySize
		if adaptation != nil {
			room -= 1 + len(adaptation)
		}
		taken := min(room, len(body))
		buffer = append(buffer, 0x47, starts|byte(pid>>8), byte(pid), 0x10|counter%16)
		if taken < bodySize {
			buffer[len(buffer)-1] |= 0x20
			buffer = appendAdaptation(buffer, adaptation, bodySize-taken-1)
		}
		buffer = append(buffer, body[:taken]...)
		body, adaptation = body[taken:], nil
		counter++
	}
	m.counters[pid] = counter
	return buffer
}

// appendAdaptation stuffs a field to a length.
func appendAdaptation(buffer, field []byte, length int) []byte {
	if field == nil && length > 0 {
		field = []byte{0}
	}
	buffer = append(append(buffer, byte(length)), field...)
	for range length - len(field) {
		buffer = append(buffer, 0xff)
	}
	return buffer
}

func appendTime(buffer []byte, prefix byte, at time.Duration) []byte {
	t := ticks(at)
	return append(buffer, prefix<<4|byte(t>>29)|1, byte(t>>22), byte(t>>14)|1, byte(t>>7), byte(t<<1)|1)
}

// ticks counts at 90 kHz, in 33 bits.
func ticks(at time.Duration) uint64 {
	return uint64(((at+headroom).Microseconds()*9+50)/100) & (1<<33 - 1)
}
