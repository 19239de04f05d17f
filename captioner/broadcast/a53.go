package broadcast

import (
	"bytes"
	"slices"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
)

// From ATSC A/53 part 4, which H.264 and H.265 follow by way of SCTE 128.
const (
	captionLabel = "GA94\x03"
	// What opens a registered SEI message of ATSC's, and MPEG-2's user data.
	seiLabel      = "\xb5\x00\x31" + captionLabel
	userDataLabel = "\x00\x00\x01\xb2" + captionLabel

	registeredSEI = 4
	maxTriples    = 31
)

// triple is a marker that says what it holds, and two bytes of captions.
type triple [3]byte

// recaption returns a picture's units with the triples that change makes of those that it has. The units that were given
// stay as they are. change is called once, and with no triples from it the picture keeps what it had.
func recaption(p picture, change func([]triple) []triple) [][]byte {
	if p.codec == codecMPEG2 {
		return recaptionMPEG2(bytes.Join(p.units, nil), change)
	}
	header, isSEI, isSlice := []byte{6}, func(b byte) bool { return b&0x1f == 6 }, func(b byte) bool { return b&0x1f >= 1 && b&0x1f <= 5 }
	if p.codec == codecHEVC {
		header, isSEI, isSlice = []byte{39 << 1, 1}, func(b byte) bool { return b>>1&0x3f == 39 }, func(b byte) bool { return b>>1&0x3f < 32 }
	}
	for i, unit := range p.units {
		if len(unit) <= len(header) {
			continue
		}
		if isSlice(unit[0]) {
			return spliceSEI(p.units, i, i, header, nil, change(nil), []byte{0x80})
		}
		if !isSEI(unit[0]) {
			continue
		}
		before, data, after, found := cutCaptionMessage(h264.EmulationPreventionRemove(unit[len(header):]))
		if found {
			had, _ := readTriples(data)
			return spliceSEI(p.units, i, i+1, unit[:len(header)], before, change(had), after)
		}
	}
	return p.units
}

// cutCaptionMessage splits the messages of an SEI around the one that has captions, and gives that one's cc_data.
func cutCaptionMessage(messages []byte) (before, data, after []byte, found bool) {
	for rest := messages; len(rest) > 1; {
		kind, afterKind := readSEINumber(rest)
		size, payload := readSEINumber(afterKind)
		if size > len(payload) {
			break
		}
		data, labelled := bytes.CutPrefix(payload[:size], []byte(seiLabel))
		if kind == registeredSEI && labelled {
			return messages[:len(messages)-len(rest)], data, payload[size:], true
		}
		rest = payload[size:]
	}
	return nil, nil, nil, false
}

func readSEINumber(data []byte) (number int, rest []byte) {
	for i, b := range data {
		number += int(b)
		if b != 0xff {
			return number, data[i+1:]
		}
	}
	return number, nil
}

// spliceSEI puts an SEI in place of some units.
func spliceSEI(units [][]byte, from, to int, header, before []byte, triples []triple, after []byte) [][]byte {
	if len(triples) == 0 {
		return units
	}
	payload := appendTriples([]byte(seiLabel), triples)
	sei := slices.Clone(header)
	zeros := 0
	for _, b := range slices.Concat(before, []byte{registeredSEI, byte(len(payload))}, payload, after) {
		// An extra byte keeps these from passing for a start code.
		if zeros == 2 && b <= 3 {
			sei, zeros = append(sei, 3), 0
		}
		sei = append(sei, b)
		zeros++
		if b != 0 {
			zeros = 0
		}
	}
	return slices.Concat(units[:from], [][]byte{sei}, units[to:])
}

// recaptionMPEG2 keeps the captions after the picture's header and its extensions, and before its first slice.
func recaptionMPEG2(frame []byte, change func([]triple) []triple) [][]byte {
	firstSlice := bytes.Index(frame, []byte{0, 0, 1, 1})
	if firstSlice < 0 {
		return [][]byte{frame}
	}
	before, data, found := bytes.Cut(frame[:firstSlice], []byte(userDataLabel))
	var had []triple
	if found {
		had, data = readTriples(data)
	}
	triples := change(had)
	if len(triples) == 0 {
		return [][]byte{frame}
	}
	return [][]byte{before, appendTriples([]byte(userDataLabel), triples), data, frame[firstSlice:]}
}

// readTriples reads as much of a cc_data as there is, and returns what follows it.
func readTriples(data []byte) (triples []triple, rest []byte) {
	if len(data) < 2 {
		return nil, nil
	}
	count := int(data[0] & 0x1f)
	for rest = data[2:]; len(triples) < count && len(rest) >= 3; rest = rest[3:] {
		triples = append(triples, triple(rest))
	}
	return triples, bytes.TrimPrefix(rest, []byte{0xff})
}

func appendTriples(data []byte, triples []triple) []byte {
	triples = triples[:min(len(triples), maxTriples)]
	data = append(data, 0xc0|byte(len(triples)), 0xff)
	for _, t := range triples {
		data = append(data, t[:]...)
	}
	return append(data, 0xff)
}
