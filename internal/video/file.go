package video

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"
)

// shortfall is how far before its stated end a whole file's last frame can lie.
const shortfall = 250 * time.Millisecond

// File gives the frames of a video file. Its errors say the cause and leave the file's name to the caller.
type File struct {
	process     *process
	lengths     lengths
	frames      int
	first, last time.Duration
}

// OpenFile starts decoding any file that ffmpeg can read.
func OpenFile(ctx context.Context, path string) (*File, error) {
	lengths, err := probe(ctx, path)
	if err != nil {
		return nil, err
	}
	process, err := startProcess(ctx, fileInput(path), "yadif=deint=interlaced,", nil)
	if err != nil {
		return nil, err
	}
	return &File{process: process, lengths: lengths}, nil
}

// Duration is the length that the file states, or zero.
func (f *File) Duration() time.Duration { return f.lengths.whole }

// Next returns the next frame, which is valid until the next call. Times only move forward.
// It ends with io.EOF, or with another error when the file is truncated.
func (f *File) Next() (*Frame, error) {
	for {
		frame, err := f.process.next()
		if errors.Is(err, io.EOF) {
			return nil, f.ending()
		}
		if err != nil {
			return nil, err
		}
		if f.frames == 0 {
			f.first = frame.Time
		} else if frame.Time <= f.last {
			continue
		}
		f.frames++
		f.last = frame.Time
		return frame, nil
	}
}

func (f *File) ending() error {
	log := &f.process.log
	endsEarly := f.last-f.first+shortfall < f.lengths.video
	switch {
	case log.saysCutShort() || endsEarly && log.text != "":
		return fmt.Errorf("the file is truncated: its video stops at %.1f s", f.last.Seconds())
	case f.frames == 0:
		return errors.New("the file has no frame that can be decoded")
	default:
		return io.EOF
	}
}

// Close stops decoding. It can be called twice.
func (f *File) Close() error {
	f.process.close()
	return nil
}
