package media

import (
	"encoding/binary"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/mpeg4audio"
)

// ADTSHeaderSize is that of a header without a checksum (ISO 14496-3, 1.A.2.2).
const ADTSHeaderSize = 7

// ADTSSize is the length of the frame that a header opens, with that header. It is 0 if the bytes are no header.
func ADTSSize(header []byte) int {
	if len(header) < ADTSHeaderSize || header[0] != 0xff || header[1]&0xf6 != 0xf0 {
		return 0
	}
	return int(binary.BigEndian.Uint32(header[2:]) >> 5 & 0x1fff)
}

// AACRate is the sample rate in an AudioSpecificConfig, or 0 if that cannot be read.
func AACRate(config []byte) int {
	var parsed mpeg4audio.AudioSpecificConfig
	if parsed.Unmarshal(config) != nil {
		return 0
	}
	return parsed.SampleRate
}

// SplitADTS returns the AudioSpecificConfig and the access units of AAC in ADTS, as far as they are whole.
// mediacommon refuses the checksums that broadcasts may have.
func SplitADTS(data []byte) (config []byte, units [][]byte) {
	const checksumSize = 2
	for size := ADTSSize(data); size > ADTSHeaderSize+checksumSize && size <= len(data); size = ADTSSize(data) {
		objectType, rate, channels := data[2]>>6+1, data[2]>>2&0x0f, data[2]&1<<2|data[3]>>6
		config = []byte{objectType<<3 | rate>>1, rate<<7 | channels<<3}
		start := ADTSHeaderSize
		if data[1]&1 == 0 {
			start += checksumSize
		}
		units, data = append(units, data[start:size]), data[size:]
	}
	return config, units
}
