package transcode

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"time"

	"signwire/ingest/media"
)

// From Adobe's FLV specification, version 10.1, annex E.
const (
	flvHeaderSize    = 9
	flvTagHeaderSize = 4 + 11 // with the size of the tag before
	flvVideoTag      = 9
	avcHeaderSize    = 5
	avcConfiguration = 0
	avcUnits         = 1
)

var errBadFLV = errors.New("a length runs past its FLV tag")

// readFLV hands on the pictures of an FLV stream of H.264 without B-frames. It ends with an error, io.EOF at best.
func readFLV(in *bufio.Reader, deliver func(media.Picture)) error {
	if _, err := in.Discard(flvHeaderSize); err != nil {
		return err
	}
	var stream media.H264Stream
	lengthSize := 4
	for {
		var header [flvTagHeaderSize]byte
		if _, err := io.ReadFull(in, header[:]); err != nil {
			return err
		}
		tag := header[4:]
		body := make([]byte, bigEndian(tag[1:4]))
		if _, err := io.ReadFull(in, body); err != nil {
			return err
		}
		if tag[0] != flvVideoTag || len(body) < avcHeaderSize {
			continue
		}

		var units [][]byte
		var err error
		switch body[1] {
		case avcConfiguration:
			units, lengthSize, err = parameterSets(body[avcHeaderSize:])
		case avcUnits:
			units, _, err = splitUnits(body[avcHeaderSize:], lengthSize, len(body))
		}
		if err != nil {
			return err
		}
		if unit := stream.Next(units); len(unit.Units) > 0 {
			milliseconds := int(tag[7])<<24 | bigEndian(tag[4:7])
			deliver(media.Picture{AnnexB: media.AnnexB(unit.Units), Keyframe: unit.Keyframe, Time: time.Duration(milliseconds) * time.Millisecond})
		}
	}
}

// parameterSets reads an AVCDecoderConfigurationRecord (ISO 14496-15), and the size of the lengths in later tags.
func parameterSets(record []byte) (units [][]byte, lengthSize int, err error) {
	if len(record) < 6 {
		return nil, 0, errBadFLV
	}
	sps, rest, err := splitUnits(record[6:], 2, int(record[5]&0x1f))
	if err != nil || len(rest) == 0 {
		return nil, 0, errBadFLV
	}
	pps, _, err := splitUnits(rest[1:], 2, int(rest[0]))
	return append(sps, pps...), int(record[4]&3) + 1, err
}

// splitUnits reads up to limit NAL units that each follow their length.
func splitUnits(data []byte, lengthSize, limit int) (units [][]byte, rest []byte, err error) {
	for len(data) > 0 && len(units) < limit {
		if len(data) < lengthSize || len(data)-lengthSize < bigEndian(data[:lengthSize]) {
			return nil, nil, errBadFLV
		}
		end := lengthSize + bigEndian(data[:lengthSize])
		units, data = append(units, data[lengthSize:end]), data[end:]
	}
	return units, data, nil
}

// bigEndian reads a number of one to four bytes.
func bigEndian(data []byte) int {
	var padded [4]byte
	copy(padded[4-len(data):], data)
	return int(binary.BigEndian.Uint32(padded[:]))
}
