package transcode

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"time"

	"signwire/ingest/media"
)

// From RFC 3533, section 6, and RFC 7845, section 5.
const (
	oggHeaderSize  = 27
	fullSegment    = 255
	opusHeadSize   = 19
	opusHeaders    = 2
	largestOggUnit = 1 << 20
)

var errBadOgg = errors.New("the sound is not Opus in Ogg")

// readOgg hands on the packets of an Ogg stream of Opus. It ends with an error, io.EOF at best.
func readOgg(in *bufio.Reader, deliver func(media.Sound)) error {
	var packet []byte
	var headers int
	var preSkip int64
	for {
		var header [oggHeaderSize]byte
		if _, err := io.ReadFull(in, header[:]); err != nil {
			return err
		}
		if string(header[:4]) != "OggS" || len(packet) > largestOggUnit {
			return errBadOgg
		}
		segments := make([]byte, header[oggHeaderSize-1])
		if _, err := io.ReadFull(in, segments); err != nil {
			return err
		}

		var sounds []media.Sound
		var length time.Duration
		for _, size := range segments {
			packet = append(packet, make([]byte, size)...)
			if _, err := io.ReadFull(in, packet[len(packet)-int(size):]); err != nil {
				return err
			}
			switch {
			case size == fullSegment:
				continue
			case headers == opusHeaders:
				sounds, length = append(sounds, media.Sound{Opus: packet, Time: length}), length+media.OpusLength(packet)
			case headers == 0 && (len(packet) < opusHeadSize || !bytes.HasPrefix(packet, []byte("OpusHead"))):
				return errBadOgg
			case headers == 0:
				preSkip = int64(binary.LittleEndian.Uint16(packet[10:]))
			}
			packet, headers = nil, min(headers+1, opusHeaders)
		}
		// The granule position is where the page's last packet ends, counting the encoder's delay.
		start := media.OpusSamples(int64(binary.LittleEndian.Uint64(header[6:]))-preSkip) - length
		for _, s := range sounds {
			deliver(media.Sound{Opus: s.Opus, Time: start + s.Time})
		}
	}
}
