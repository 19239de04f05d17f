package ffmpeg

import (
	"encoding/binary"
	"time"
)

// IVF wraps frames in the simplest container that gives ffmpeg each one's time and length, so that it holds none back.
type IVF struct {
	// Four letters that name the codec, such as "H264". They can be left out if the command line names it.
	Tag string
	// The unit of time, which must divide a second.
	Tick time.Duration

	begun bool
}

// Append adds a frame to a buffer, after the stream's header if it is the first.
func (v *IVF) Append(buffer, frame []byte, at time.Duration) []byte {
	if !v.begun {
		v.begun = true
		// Version 0, and a header of 32 bytes. The picture's size and the number of frames stay zero.
		header := [32]byte{'D', 'K', 'I', 'F', 6: 32, 20: 1}
		copy(header[8:12], v.Tag)
		binary.LittleEndian.PutUint32(header[16:], uint32(time.Second/v.Tick))
		buffer = append(buffer, header[:]...)
	}
	buffer = binary.LittleEndian.AppendUint32(buffer, uint32(len(frame)))
	buffer = binary.LittleEndian.AppendUint64(buffer, uint64(at/v.Tick))
	return append(buffer, frame...)
}
