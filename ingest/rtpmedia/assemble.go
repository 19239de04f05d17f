package rtpmedia

import (
	"slices"

	"github.com/pion/rtp"

	"signwire/ingest/media"
)

// unitOverhead is the memory that a unit takes beside its bytes, which bounds a picture of countless tiny units.
const unitOverhead = 24

// accessUnit is the NAL units of one picture. One that was too large to keep has none.
type accessUnit struct {
	units     [][]byte
	timestamp uint32
	// Some of it, or of the picture before it, is missing.
	damaged bool
}

// assembler joins NAL units into pictures. A picture's time is that of its slices, and it ends where the next
// picture's first slice comes. RTP's marker tells of that end a frame sooner, but some cameras set it on every slice,
// so it is believed only once a keyframe has shown it to be right, and never again after it has been wrong.
type assembler struct {
	reader                    unitReader
	markerProved, markerWrong bool

	units [][]byte
	size  int
	// The units before end are the picture's, and the others come before the next slice. It is 0 without a slice.
	end               int
	timestamp         uint32
	keyframe, damaged bool
	// A marker has come since the last slice.
	marked bool
	// The rest of the picture at timestamp is left out.
	skipping bool
}

// lose forgets what came before a lost packet.
func (a *assembler) lose() {
	a.reader.partial, a.units, a.size, a.end = nil, nil, 0, 0
	a.keyframe, a.marked, a.damaged = false, false, true
}

// add returns the pictures that a packet completes.
func (a *assembler) add(packet *rtp.Packet) (pictures []accessUnit) {
	if a.skipping && packet.Timestamp == a.timestamp {
		return nil
	}
	a.skipping = false
	units := a.reader.add(packet.Payload)
	for _, unit := range units {
		pictures = append(pictures, a.addUnit(unit, packet.Timestamp)...)
	}
	if a.size+len(a.reader.partial) > media.MaxFrameSize {
		a.lose()
		a.skipping, a.timestamp = true, packet.Timestamp
		return append(pictures, accessUnit{timestamp: packet.Timestamp, damaged: true})
	}
	if packet.Marker && len(units) > 0 {
		a.marked = true
		if a.markerProved && !a.markerWrong {
			pictures = append(pictures, a.finish()...)
		}
	}
	return pictures
}

func (a *assembler) addUnit(unit []byte, timestamp uint32) (finished []accessUnit) {
	kind := a.reader.kindOf(unit)
	isSlice := kind == firstSlice || kind == laterSlice
	switch {
	case !isSlice:
	// The two fields of a frame can share a timestamp.
	case timestamp != a.timestamp || kind == firstSlice && a.marked:
		finished = a.finish()
	case a.marked:
		a.markerWrong = true
		// If the top of this picture has already gone out, the rest comes too late to be decoded with it.
		a.damaged = a.damaged || a.end == 0
	}
	followsPicture := kind == suffixUnit && a.end > 0 && a.end == len(a.units)
	a.units = append(a.units, unit)
	a.size += len(unit) + unitOverhead
	if isSlice || followsPicture {
		a.end = len(a.units)
	}
	if isSlice {
		a.timestamp, a.marked = timestamp, false
		a.keyframe = a.keyframe || kind == firstSlice && a.reader.isKey(a.reader.typeOf(unit))
	}
	return finished
}

// finish returns the picture so far, if there is one.
func (a *assembler) finish() []accessUnit {
	if a.end == 0 {
		return nil
	}
	picture := accessUnit{units: slices.Clip(a.units[:a.end]), timestamp: a.timestamp, damaged: a.damaged}
	a.markerProved = a.markerProved || a.keyframe
	a.units, a.end, a.keyframe, a.damaged = slices.Clone(a.units[a.end:]), 0, false, false
	a.size = 0
	for _, unit := range a.units {
		a.size += len(unit) + unitOverhead
	}
	return []accessUnit{picture}
}
