package mpegts

import (
	"encoding/binary"
	"slices"

	"signwire/ingest/media"
)

// The tables that say what an MPEG-TS holds, from ITU-T H.222.0, 2.4.4.
const (
	associationTable  = 0
	programmeTable    = 2
	sectionHeaderSize = 8
	checksumSize      = 4
)

const (
	privateData = 0x06
	// More teletext and subtitle streams than any programme has.
	maxDataStreams = 16
)

// stream is an entry of a programme. Data has no codec.
type stream struct {
	media.Entry
	codec       media.Codec
	sound, data bool
}

// table gathers the sections on one PID.
type table struct {
	pid  uint16
	data []byte
	// What the last section was about. For a programme's table it is that programme's number.
	subject uint16
}

// add returns the body of the section that a payload completes, if it has the wanted id and is in force.
func (t *table) add(payload []byte, starts bool, id byte) []byte {
	switch {
	case starts && len(payload) > 0:
		t.data = append([]byte{}, payload[min(1+int(payload[0]), len(payload)):]...)
	case t.data != nil:
		t.data = append(t.data, payload...)
	}
	if len(t.data) < sectionHeaderSize || len(t.data) < 3+lengthAt(t.data[1:]) {
		return nil
	}
	section := t.data[:3+lengthAt(t.data[1:])]
	t.data = nil
	if len(section) < sectionHeaderSize+checksumSize || section[0] != id || section[5]&1 == 0 {
		return nil
	}
	t.subject = binary.BigEndian.Uint16(section[3:])
	return section[sectionHeaderSize : len(section)-checksumSize]
}

func pidAt(data []byte) uint16 { return binary.BigEndian.Uint16(data) & 0x1fff }
func lengthAt(data []byte) int { return int(binary.BigEndian.Uint16(data) & 0x0fff) }

// programmesOf reads an association table. Number 0 is the network's, and no programme.
func programmesOf(body []byte) (listed []programme) {
	for ; len(body) >= 4; body = body[4:] {
		if number := binary.BigEndian.Uint16(body); number != 0 {
			listed = append(listed, programme{number: number, table: table{pid: pidAt(body[2:])}})
		}
	}
	return listed
}

// streamsOf returns a programme's first picture and first sound that can be read, and its teletext and subtitles.
func streamsOf(body []byte) (streams []stream, hasPicture bool) {
	const headerSize, entrySize = 4, 5
	if len(body) < headerSize {
		return nil, false
	}
	hasSound := false
	for body = body[min(headerSize+lengthAt(body[2:]), len(body)):]; len(body) >= entrySize; {
		end := min(entrySize+lengthAt(body[3:]), len(body))
		entry := media.Entry{PID: pidAt(body[1:]), Type: body[0], Descriptors: string(body[entrySize:end])}
		switch picture, sound := videoOfType(entry.Type), soundOf(entry); {
		case picture != "" && !hasPicture:
			streams, hasPicture = append(streams, stream{Entry: entry, codec: picture}), true
		case sound != "" && !hasSound:
			streams, hasSound = append(streams, stream{Entry: entry, codec: sound, sound: true}), true
		// The tags are those of VBI data, VBI teletext, teletext and subtitling (ETSI EN 300 468, 6.1).
		case marked(entry, 0x45, 0x46, 0x56, 0x59) && len(streams) < maxDataStreams:
			streams = append(streams, stream{Entry: entry, data: true})
		}
		body = body[end:]
	}
	return streams, hasPicture
}

func videoOfType(streamType byte) media.Codec {
	return map[byte]media.Codec{0x01: media.MPEG2, 0x02: media.MPEG2, 0x10: media.MPEG4, 0x1b: media.H264, 0x24: media.H265}[streamType]
}

// soundOf knows AC-3 both as ATSC marks it, by type, and as DVB does, by a descriptor on private data.
func soundOf(entry media.Entry) media.Codec {
	switch {
	case marked(entry, 0x6a):
		return media.AC3
	case marked(entry, 0x7a):
		return media.EAC3
	}
	return map[byte]media.Codec{0x03: media.MP2, 0x04: media.MP2, 0x0f: media.AAC, 0x11: media.AACLATM, 0x81: media.AC3, 0x87: media.EAC3}[entry.Type]
}

// marked reports whether an entry is private data with a descriptor that has one of some tags.
func marked(entry media.Entry, tags ...byte) bool {
	for rest := entry.Descriptors; entry.Type == privateData && len(rest) >= 2; rest = rest[min(2+int(rest[1]), len(rest)):] {
		if slices.Contains(tags, rest[0]) {
			return true
		}
	}
	return false
}
