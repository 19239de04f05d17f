package video

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"signwire/internal/ffmpeg"
)

// Decoder decodes live H.264 without B-frames. Start a new one when the SPS changes or it fails.
type Decoder struct {
	reader *frameReader
	frame  Frame
	ivf    ffmpeg.IVF
	packet []byte
}

// NewDecoder starts a decoder. Write a keyframe first.
func NewDecoder(ctx context.Context) (*Decoder, error) {
	reader, err := startReader(ctx, ffmpeg.Job{Input: true, Patience: ffmpeg.LivePatience, Arguments: []string{
		"-copyts", "-flags", "low_delay", "-probesize", "32", "-analyzeduration", "0", "-fpsprobesize", "0", "-f", "ivf", "-i", "pipe:0",
	}}, 0, "")
	if err != nil {
		return nil, err
	}
	return &Decoder{reader: reader, ivf: ffmpeg.IVF{Tag: "H264", Tick: time.Microsecond}}, nil
}

// Write gives the decoder one access unit. It blocks while nobody calls Next, and fails once a decoder that gives
// no frames has been killed.
func (d *Decoder) Write(annexB []byte, at time.Duration) error {
	if err := checkKeyframe(annexB); err != nil {
		return err
	}
	d.packet = d.ivf.Append(d.packet[:0], annexB, at)
	d.reader.process.Expect()
	if err := d.reader.process.Write(d.packet); err != nil {
		return fmt.Errorf("write to the decoder: %w", err)
	}
	return nil
}

// End says that nothing more will be written, so that Next ends with io.EOF after the last frame.
func (d *Decoder) End() { d.reader.process.End() }

// Next blocks for the next frame, which is valid until the next call. Its time is the one written, to the microsecond.
// A damaged access unit may give no frame.
func (d *Decoder) Next() (*Frame, error) {
	if err := d.reader.read(&d.frame); err != nil {
		return nil, err
	}
	return &d.frame, nil
}

// Close stops the decoder, and ends a blocked Write or Next. It can be called twice.
func (d *Decoder) Close() error {
	d.reader.process.Close()
	return nil
}

// FirstUnit returns the first NAL unit of Annex B data, without copying it. In a keyframe that is the SPS.
func FirstUnit(annexB []byte) []byte {
	startCode := []byte{0, 0, 1}
	_, rest, _ := bytes.Cut(annexB, startCode)
	unit, _, _ := bytes.Cut(rest, startCode)
	return unit
}
