package media

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
)

const (
	profileBaseline = 66
	profileMain     = 77
	profileHigh     = 100

	chroma420        = 1
	aspectUnknown    = 0
	aspectSquare     = 1
	aspectExtended   = 255
	seiRecoveryPoint = 6
	// Real streams have one picture parameter set, or a few.
	maxPictureSets = 32
)

// AccessUnit is one frame of H.264.
type AccessUnit struct {
	// With the parameter sets first if decoding can start here. Empty if there is no picture.
	Units    [][]byte
	Keyframe bool
	// Decoding can start here although it is no keyframe, as with open GOPs and intra refresh. Browsers cannot.
	RecoveryPoint bool
	// Its first slice is the top of the picture. After a loss it may not be.
	Whole bool
}

// H264Stream remembers a stream's parameter sets, wherever they came, to repeat them on every keyframe.
type H264Stream struct {
	// The sequence parameter set in force, or nil.
	SPS []byte
	pps [][]byte
	// The sets are the SDP's, which cameras get wrong, so the stream's own replace them.
	described bool
	// Why a browser cannot play pictures of this SPS, if it cannot.
	Obstacle string
}

// Describe takes the parameter sets from an SDP.
func (s *H264Stream) Describe(parameters [][]byte) {
	s.Next(parameters)
	s.described = true
}

// Next takes the NAL units of one frame.
func (s *H264Stream) Next(units [][]byte) AccessUnit {
	var unit AccessUnit
	var hasPicture bool
	for _, nal := range units {
		if len(nal) < 2 {
			continue
		}
		switch h264.NALUType(nal[0] & 0x1f) {
		case h264.NALUTypeSPS:
			s.takeSPS(nal)
			continue
		case h264.NALUTypePPS:
			s.takePPS(nal)
			continue
		case h264.NALUTypeAccessUnitDelimiter, h264.NALUTypeFillerData:
			continue
		case h264.NALUTypeSEI:
			unit.RecoveryPoint = unit.RecoveryPoint || hasRecoveryPoint(nal)
		case h264.NALUTypeIDR, h264.NALUTypeNonIDR:
			// The slice header opens with first_mb_in_slice, and a set bit codes zero.
			unit.Whole = unit.Whole || nal[1]&0x80 != 0
			unit.Keyframe, hasPicture = unit.Keyframe || h264.NALUType(nal[0]&0x1f) == h264.NALUTypeIDR, true
		default:
		}
		unit.Units = append(unit.Units, nal)
	}
	if !hasPicture || s.SPS == nil || s.pps == nil {
		return AccessUnit{}
	}
	unit.RecoveryPoint = unit.RecoveryPoint && !unit.Keyframe
	switch {
	case unit.Keyframe || unit.RecoveryPoint:
		unit.Units = slices.Concat([][]byte{s.SPS}, s.pps, unit.Units)
	case slices.ContainsFunc(units, isPPS):
		unit.Units = slices.Concat(s.pps, unit.Units)
	}
	return unit
}

// hasRecoveryPoint reads all of an SEI's messages (ITU-T H.264, 7.3.2.3), since broadcast encoders put timing first.
func hasRecoveryPoint(sei []byte) bool {
	data := h264.EmulationPreventionRemove(sei[1:])
	next := func() (value int) {
		for part := 255; part == 255 && len(data) > 0; data = data[1:] {
			part = int(data[0])
			value += part
		}
		return value
	}
	for len(data) > 0 {
		if next() == seiRecoveryPoint {
			return true
		}
		size := next()
		data = data[min(size, len(data)):]
	}
	return false
}

func isPPS(nal []byte) bool { return len(nal) > 0 && h264.NALUType(nal[0]&0x1f) == h264.NALUTypePPS }

func (s *H264Stream) takeSPS(nal []byte) {
	var sps h264.SPS
	if bytes.Equal(nal, s.SPS) || sps.Unmarshal(nal) != nil {
		return
	}
	if s.SPS != nil {
		s.pps = nil
	}
	s.SPS, s.Obstacle = bytes.Clone(nal), obstacleIn(&sps)
}

// takePPS keeps the sets in the order last seen, so that a newer one overrides an older one of the same id.
func (s *H264Stream) takePPS(nal []byte) {
	if s.described {
		s.pps, s.described = nil, false
	}
	s.pps = slices.DeleteFunc(s.pps, func(known []byte) bool { return bytes.Equal(known, nal) })
	s.pps = append(s.pps[max(0, len(s.pps)+1-maxPictureSets):], bytes.Clone(nal))
}

// obstacleIn is empty if an SPS describes progressive 8-bit 4:2:0 with square pixels, and admits to no B-frames.
func obstacleIn(sps *h264.SPS) string {
	vui := cmp.Or(sps.VUI, &h264.SPS_VUI{})
	switch {
	case sps.ProfileIdc != profileBaseline && sps.ProfileIdc != profileMain && (sps.ProfileIdc != profileHigh || sps.ChromaFormatIdc != chroma420):
		return OtherProfile
	case !sps.FrameMbsOnlyFlag:
		return Interlaced
	case vui.AspectRatioIdc != aspectUnknown && vui.AspectRatioIdc != aspectSquare && (vui.AspectRatioIdc != aspectExtended || vui.SarWidth != vui.SarHeight):
		return OblongPixels
	case vui.BitstreamRestriction != nil && vui.BitstreamRestriction.MaxNumReorderFrames > 0:
		return BFrames
	}
	return ""
}

// AnnexB joins NAL units with start codes.
func AnnexB(units [][]byte) []byte {
	const startCode = "\x00\x00\x00\x01"
	return bytes.Join(append([][]byte{nil}, units...), []byte(startCode))
}

// SplitAnnexB returns the NAL units of H.264 or H.265. mediacommon stops at 50 units, and a broadcast may have a slice for each row.
func SplitAnnexB(annexB []byte) (units [][]byte) {
	for _, unit := range bytes.Split(annexB, []byte{0, 0, 1})[1:] {
		unit = bytes.TrimRight(unit, "\x00")
		if len(unit) > 0 {
			units = append(units, unit)
		}
	}
	return units
}

// SplitLengths reads up to limit NAL units that each follow their length, as in MP4 and FLV. It returns nothing
// if a length runs past the data.
func SplitLengths(data []byte, lengthSize, limit int) (units [][]byte, rest []byte) {
	for len(data) > 0 && len(units) < limit {
		end := lengthSize
		if len(data) >= lengthSize {
			end += BigEndian(data[:lengthSize])
		}
		if end > len(data) {
			return nil, nil
		}
		units, data = append(units, data[lengthSize:end]), data[end:]
	}
	return units, data
}

// BigEndian reads a number of one to four bytes.
func BigEndian(data []byte) (number int) {
	for _, b := range data {
		number = number<<8 | int(b)
	}
	return number
}
