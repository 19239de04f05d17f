package video

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"time"
)

// ivfHeader opens an IVF stream of H.264 timed in microseconds. IVF is the simplest container
// that gives ffmpeg each frame's time and length, so that it holds no frame back.
const ivfHeader = "DKIF\x00\x00\x20\x00H264" + // version 0, a header of 32 bytes, the codec
	"\x00\x00\x00\x00" + // the size is in the SPS
	"\x40\x42\x0f\x00\x01\x00\x00\x00" + // 1,000,000 ticks a second
	"\x00\x00\x00\x00\x00\x00\x00\x00" // no frame count

// Decoder decodes live H.264 without B-frames. Start a new one when the SPS changes or it fails.
type Decoder struct {
	process *process
	input   *os.File
	packet  []byte
}

// NewDecoder starts a decoder. Write a keyframe first.
func NewDecoder(ctx context.Context) (*Decoder, error) {
	inputEnd, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer inputEnd.Close()
	process, err := startProcess(ctx, []string{
		"-copyts", "-flags", "low_delay", "-probesize", "32", "-analyzeduration", "0", "-fpsprobesize", "0", "-f", "ivf", "-i", "pipe:0",
	}, 0, "", inputEnd)
	if err != nil {
		return nil, errors.Join(err, input.Close())
	}
	return &Decoder{process: process, input: input, packet: []byte(ivfHeader)}, nil
}

// Write gives the decoder one access unit. It blocks while nobody calls Next, and fails once a decoder that gives
// no frames has been killed.
func (d *Decoder) Write(annexB []byte, at time.Duration) error {
	if err := checkKeyframe(annexB); err != nil {
		return err
	}
	packet := binary.LittleEndian.AppendUint32(d.packet, uint32(len(annexB)))
	packet = binary.LittleEndian.AppendUint64(packet, uint64(at.Microseconds()))
	packet = append(packet, annexB...)
	d.packet = packet[:0]
	watchdog := &d.process.watchdog
	watchdog.Fed()
	defer watchdog.Await()()
	if _, err := d.input.Write(packet); err != nil {
		return fmt.Errorf("write to the decoder: %w", watchdog.Explain(err))
	}
	return nil
}

// End says that nothing more will be written, so that Next ends with io.EOF after the last frame.
func (d *Decoder) End() { _ = d.input.Close() }

// Next blocks for the next frame, which is valid until the next call. Its time is the one written, to the microsecond.
// A damaged access unit may give no frame.
func (d *Decoder) Next() (*Frame, error) { return d.process.next() }

// Close stops the decoder, and ends a blocked Write or Next. It can be called twice.
func (d *Decoder) Close() error {
	d.process.close()
	_ = d.input.Close()
	return nil
}

// FirstUnit returns the first NAL unit of Annex B data, without copying it. In a keyframe that is the SPS.
func FirstUnit(annexB []byte) []byte {
	startCode := []byte{0, 0, 1}
	_, rest, _ := bytes.Cut(annexB, startCode)
	unit, _, _ := bytes.Cut(rest, startCode)
	return unit
}
