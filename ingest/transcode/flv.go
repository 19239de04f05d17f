package transcode

import (
	"bufio"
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
		body := make([]byte, media.BigEndian(tag[1:4]))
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
			units, _ = media.SplitLengths(body[avcHeaderSize:], lengthSize, len(body))
			if len(units) == 0 && len(body) > avcHeaderSize {
				err = errBadFLV
			}
		}
		if err != nil {
			return err
		}
		if unit := stream.Next(units); len(unit.Units) > 0 {
			milliseconds := int(tag[7])<<24 | media.BigEndian(tag[4:7])
			deliver(media.Picture{AnnexB: media.AnnexB(unit.Units), Keyframe: unit.Keyframe, Time: time.Duration(milliseconds) * time.Millisecond})
		}
	}
}

// parameterSets reads an AVCDecoderConfigurationRecord (ISO 14496-15), and the size of the lengths in later tags.
func parameterSets(record []byte) (units [][]byte, lengthSize int, err error) {
	if len(record) < 6 {
		return nil, 0, errBadFLV
	}
	sps, rest := media.SplitLengths(record[6:], 2, int(record[5]&0x1f))
	if len(rest) == 0 {
		return nil, 0, errBadFLV
	}
	pps, _ := media.SplitLengths(rest[1:], 2, int(rest[0]))
	return append(sps, pps...), int(record[4]&3) + 1, nil
}
