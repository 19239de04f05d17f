package rtpmedia

import (
	"bytes"
	"encoding/binary"
	"slices"

	"signwire/ingest/media"
)

// unitKind is a NAL unit's place in its picture.
type unitKind int

const (
	// A delimiter, a parameter set or a message, which belongs to the slice that comes next.
	prefixUnit unitKind = iota
	firstSlice
	laterSlice
	suffixUnit
)

// nalSyntax is how H.264 (RFC 6184) or H.265 (RFC 7798) lies in RTP. gortsplib's decoders are not used for these,
// because they end a picture at every marker and take at most 50 units.
type nalSyntax struct {
	headerSize int
	// The bits of the header's first byte that hold the type.
	typeShift, typeMask byte
	// The types of the packets that hold several units, and a part of one.
	aggregate, fragment byte
	// The types of units, from table 7-1 of each standard.
	isSlice, isKey, isSuffix func(unitType byte) bool
}

func h264Syntax() *nalSyntax {
	return &nalSyntax{
		headerSize: 1, typeMask: 0x1f, aggregate: 24, fragment: 28,
		isSlice:  func(t byte) bool { return t == 1 || t == 2 || t == 5 },
		isKey:    func(t byte) bool { return t == 5 },
		isSuffix: func(t byte) bool { return t == 3 || t == 4 || t >= 10 && t <= 12 || t >= 19 },
	}
}

func h265Syntax() *nalSyntax {
	return &nalSyntax{
		headerSize: 2, typeShift: 1, typeMask: 0x3f, aggregate: 48, fragment: 49,
		isSlice:  func(t byte) bool { return t < 32 },
		isKey:    func(t byte) bool { return t >= 16 && t <= 21 },
		isSuffix: func(t byte) bool { return t >= 36 && t <= 38 || t == 40 },
	}
}

func (s *nalSyntax) typeOf(unit []byte) byte { return unit[0] >> s.typeShift & s.typeMask }

func (s *nalSyntax) kindOf(unit []byte) unitKind {
	switch unitType := s.typeOf(unit); {
	case s.isSuffix(unitType):
		return suffixUnit
	case !s.isSlice(unitType):
		return prefixUnit
	// In both codecs, the first bit of a slice's header is set if it is the top of the picture.
	case len(unit) > s.headerSize && unit[s.headerSize]&0x80 != 0:
		return firstSlice
	}
	return laterSlice
}

// unitReader takes the NAL units out of RTP payloads that come in order, with none missing.
type unitReader struct {
	*nalSyntax
	// The fragments so far of one unit, or nil.
	partial []byte
}

// add returns the units that a payload completes. None is empty.
func (r *unitReader) add(payload []byte) [][]byte {
	if len(payload) < r.headerSize {
		return nil
	}
	if r.typeOf(payload) == r.fragment {
		return r.addFragment(payload)
	}
	r.partial = nil
	if r.typeOf(payload) == r.aggregate {
		return aggregated(payload[r.headerSize:])
	}
	return withoutStartCodes(payload)
}

func (r *unitReader) addFragment(payload []byte) [][]byte {
	const startBit, endBit = 0x80, 0x40
	if len(payload) <= r.headerSize {
		return nil
	}
	flags := payload[r.headerSize]
	if flags&startBit != 0 {
		r.partial = bytes.Clone(payload[:r.headerSize])
		r.partial[0] = r.partial[0]&^(r.typeMask<<r.typeShift) | flags&r.typeMask<<r.typeShift
	}
	if r.partial == nil {
		return nil
	}
	r.partial = append(r.partial, payload[r.headerSize+1:]...)
	if flags&endBit == 0 {
		return nil
	}
	unit := r.partial
	r.partial = nil
	return withoutStartCodes(unit)
}

// aggregated splits units that each follow their size. It stops at padding, or at a size that cannot be true.
func aggregated(data []byte) (units [][]byte) {
	const sizeBytes = 2
	for len(data) > sizeBytes {
		end := sizeBytes + int(binary.BigEndian.Uint16(data))
		if end == sizeBytes || end > len(data) {
			break
		}
		units = append(units, withoutStartCodes(data[sizeBytes:end])...)
		data = data[end:]
	}
	return units
}

// withoutStartCodes splits the Annex B that some cameras send as one unit. A true unit never holds a start code.
func withoutStartCodes(unit []byte) [][]byte {
	startCode := []byte{0, 0, 1}
	if !bytes.Contains(unit, startCode) {
		return [][]byte{unit}
	}
	return media.SplitAnnexB(slices.Concat(startCode, unit))
}
