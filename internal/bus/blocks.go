package bus

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash"
	"time"

	"github.com/minio/highwayhash"
)

// A block file of nats-server (server/filestore.go, writeMsgRecordLocked) is a run of records, in little-endian:
//
//	length(4) sequence(8) time(8) subject length(2) subject [header length(4) header] body checksum(8)
const (
	sequenceAt, timeAt, subjectLengthAt, subjectAt = 4, 12, 20, 22
	headerLengthSize, checksumSize                 = 4, 8
	// In the length: the record has a header.
	hasHeaderBit = 1 << 31
	// In the sequence: the record is an erased message, or says that an earlier one was deleted.
	erasedBit, tombstoneBit = 1 << 63, 1 << 62
)

// fileChecksum is what nats-server sums a stream's files with. The name is the stream's.
func fileChecksum(name string) hash.Hash {
	key := sha256.Sum256([]byte(name))
	checksum, _ := highwayhash.New64(key[:]) // It fails only on a key of another length.
	return checksum
}

func blockChecksum(stream string, index int) hash.Hash {
	return fileChecksum(fmt.Sprint(stream, "-", index))
}

// salvage reads one stream's blocks in order, and notes where records are lost.
type salvage struct {
	gaps []RecordGap
	// When the last sound message was stored.
	last time.Time
}

// block returns the sound records of a block. After damage it looks for the next place where a checksum holds.
func (s *salvage) block(data []byte, checksum hash.Hash) (sound []byte) {
	sound = make([]byte, 0, len(data))
	for len(data) > 0 {
		record := soundRecord(data, checksum)
		if record == nil {
			if !s.inGap() {
				s.gaps = append(s.gaps, RecordGap{From: s.last})
			}
			data = data[1:]
			continue
		}
		if binary.LittleEndian.Uint64(record[sequenceAt:])&(erasedBit|tombstoneBit) == 0 {
			s.reach(time.Unix(0, int64(binary.LittleEndian.Uint64(record[timeAt:]))).UTC())
		}
		sound, data = append(sound, record...), data[len(record):]
	}
	return sound
}

func (s *salvage) inGap() bool { return len(s.gaps) > 0 && s.gaps[len(s.gaps)-1].Until.IsZero() }

// reach notes a moment from which the stream is sound.
func (s *salvage) reach(at time.Time) {
	if s.inGap() {
		s.gaps[len(s.gaps)-1].Until = at
	}
	s.last = at
}

// soundRecord returns the record that data starts with, or nil if it does not start with a whole one.
func soundRecord(data []byte, checksum hash.Hash) []byte {
	if len(data) < subjectAt+checksumSize {
		return nil
	}
	lengthField := binary.LittleEndian.Uint32(data)
	length := int(lengthField &^ hasHeaderBit)
	subjectEnd := subjectAt + int(binary.LittleEndian.Uint16(data[subjectLengthAt:]))
	rest := subjectEnd
	if lengthField&hasHeaderBit != 0 {
		rest += headerLengthSize
	}
	end := length - checksumSize
	if length > len(data) || rest > end {
		return nil
	}
	// The checksum leaves the header's length out.
	if rest > subjectEnd && int(binary.LittleEndian.Uint32(data[subjectEnd:])) > end-rest {
		return nil
	}
	checksum.Reset()
	checksum.Write(data[sequenceAt:subjectLengthAt])
	checksum.Write(data[subjectAt:subjectEnd])
	checksum.Write(data[rest:end])
	if !bytes.Equal(checksum.Sum(nil), data[end:length]) {
		return nil
	}
	return data[:length]
}
