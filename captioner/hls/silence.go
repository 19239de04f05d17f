package hls

import "github.com/bluenviron/mediacommon/v2/pkg/bits"

// The syntactic elements of an AAC access unit (ISO/IEC 14496-3, 4.4.2.1).
const (
	singleChannel = 0
	channelPair   = 1
	lowFrequency  = 3
	unitEnd       = 7
)

// silence returns an AAC access unit without any spectrum, for a channel configuration from 1 to 7.
func silence(configuration uint8) []byte {
	elements := [][]uint64{
		1: {singleChannel},
		2: {channelPair},
		3: {singleChannel, channelPair},
		4: {singleChannel, channelPair, singleChannel},
		5: {singleChannel, channelPair, channelPair},
		6: {singleChannel, channelPair, channelPair, lowFrequency},
		7: {singleChannel, channelPair, channelPair, channelPair, lowFrequency},
	}[configuration]
	// A channel with no gain, no bands and no tools is this many zeros. A pair has one more, to say that it shares nothing.
	const channelBits = 22
	unit, position, counts := make([]byte, 32), 0, map[uint64]uint64{}
	for _, element := range elements {
		bits.WriteBitsUnsafe(unit, &position, element, 3)
		bits.WriteBitsUnsafe(unit, &position, counts[element], 4)
		counts[element]++
		position += channelBits
		if element == channelPair {
			position += 1 + channelBits
		}
	}
	bits.WriteBitsUnsafe(unit, &position, unitEnd, 3)
	return unit[:(position+7)/8]
}
