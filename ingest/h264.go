package ingest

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
	mostPictureSets = 32
)

// accessUnit is one frame of H.264.
type accessUnit struct {
	// With the parameter sets first if decoding can start here. Empty if there is no picture.
	units    [][]byte
	keyframe bool
	// Decoding can start here although it is no keyframe, as with open GOPs and intra refresh. Browsers cannot.
	recoveryPoint bool
	// Its first slice is the top of the picture. After a loss it may not be.
	whole bool
}

// h264Stream remembers a stream's parameter sets, wherever they came, to repeat them on every keyframe.
type h264Stream struct {
	sps []byte
	pps [][]byte
	// The sets are the SDP's, which cameras get wrong, so the stream's own replace them.
	described bool
	// Why a browser cannot play pictures of this SPS, if it cannot.
	obstacle string
}

// describe takes the parameter sets from an SDP.
func (s *h264Stream) describe(parameters [][]byte) {
	s.next(parameters)
	s.described = true
}

func (s *h264Stream) next(units [][]byte) accessUnit {
	var unit accessUnit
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
			unit.recoveryPoint = unit.recoveryPoint || nal[1] == seiRecoveryPoint
		case h264.NALUTypeIDR, h264.NALUTypeNonIDR:
			// The slice header opens with first_mb_in_slice, and a set bit codes zero.
			unit.whole = unit.whole || nal[1]&0x80 != 0
			unit.keyframe, hasPicture = unit.keyframe || h264.NALUType(nal[0]&0x1f) == h264.NALUTypeIDR, true
		default:
		}
		unit.units = append(unit.units, nal)
	}
	if !hasPicture || s.sps == nil || s.pps == nil {
		return accessUnit{}
	}
	unit.recoveryPoint = unit.recoveryPoint && !unit.keyframe
	switch {
	case unit.keyframe || unit.recoveryPoint:
		unit.units = slices.Concat([][]byte{s.sps}, s.pps, unit.units)
	case slices.ContainsFunc(units, isPPS):
		unit.units = slices.Concat(s.pps, unit.units)
	}
	return unit
}

func isPPS(nal []byte) bool { return len(nal) > 0 && h264.NALUType(nal[0]&0x1f) == h264.NALUTypePPS }

func (s *h264Stream) takeSPS(nal []byte) {
	var sps h264.SPS
	if bytes.Equal(nal, s.sps) || sps.Unmarshal(nal) != nil {
		return
	}
	if s.sps != nil {
		s.pps = nil
	}
	s.sps, s.obstacle = bytes.Clone(nal), obstacleIn(&sps)
}

// takePPS keeps the sets in the order last seen, so that a newer one overrides an older one of the same id.
func (s *h264Stream) takePPS(nal []byte) {
	if s.described {
		s.pps, s.described = nil, false
	}
	s.pps = slices.DeleteFunc(s.pps, func(known []byte) bool { return bytes.Equal(known, nal) })
	s.pps = append(s.pps[max(0, len(s.pps)+1-mostPictureSets):], bytes.Clone(nal))
}

// obstacleIn is empty if an SPS describes progressive 8-bit 4:2:0 with square pixels, and admits to no B-frames.
func obstacleIn(sps *h264.SPS) string {
	vui := cmp.Or(sps.VUI, &h264.SPS_VUI{})
	switch {
	case sps.ProfileIdc != profileBaseline && sps.ProfileIdc != profileMain && (sps.ProfileIdc != profileHigh || sps.ChromaFormatIdc != chroma420):
		return otherProfile
	case !sps.FrameMbsOnlyFlag:
		return interlaced
	case vui.AspectRatioIdc != aspectUnknown && vui.AspectRatioIdc != aspectSquare && (vui.AspectRatioIdc != aspectExtended || vui.SarWidth != vui.SarHeight):
		return oblongPixels
	case vui.BitstreamRestriction != nil && vui.BitstreamRestriction.MaxNumReorderFrames > 0:
		return bFrames
	}
	return ""
}

func annexB(units [][]byte) []byte {
	const startCode = "\x00\x00\x00\x01"
	return bytes.Join(append([][]byte{nil}, units...), []byte(startCode))
}
