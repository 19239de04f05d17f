package video

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"signwire/internal/ffmpeg"
)

// shortfall is how far before its stated end a whole file's last frame can lie.
const shortfall = 250 * time.Millisecond

// File gives the frames of a video file. Its errors say the cause and leave the file's name to the caller.
type File struct {
	reader *frameReader
	chosen Selection
	frame  Frame
	// from is where ffmpeg's clock starts, since it counts from where it has sought.
	from   time.Duration
	frames int
	last   time.Duration
}

// OpenFile starts decoding the picture that a player would show, of any file that ffmpeg can read.
func OpenFile(ctx context.Context, path string) (*File, error) { return OpenStream(ctx, path, 0) }

// OpenStream is [OpenFile] for the video stream that [Select] gives. Frames have the times that a player shows.
func OpenStream(ctx context.Context, path string, number int) (*File, error) {
	return open(ctx, path, number, 0)
}

// OpenFrom is [OpenFile] without the frames before a time.
func OpenFrom(ctx context.Context, path string, from time.Duration) (*File, error) {
	return open(ctx, path, 0, from)
}

func open(ctx context.Context, path string, number int, from time.Duration) (*File, error) {
	chosen, err := Select(ctx, path, number)
	if err != nil {
		return nil, err
	}
	// A recording that starts between keyframes opens with frames that cannot be decoded, and they can be most of it.
	input := append([]string{"-max_error_rate", "1"}, chosen.Input()...)
	if from > 0 {
		input = append([]string{"-ss", fmt.Sprintf("%.3f", from.Seconds())}, input...)
	}
	if chosen.clockNeedsSound {
		input = append(input, "-map", fmt.Sprint("0:", chosen.Sound.Index), "-c", "copy", "-f", "null", "-")
	}
	reader, err := startReader(ctx, ffmpeg.Job{Arguments: input, Patience: ffmpeg.FilePatience}, chosen.Picture.Index, "yadif=deint=interlaced,")
	if err != nil {
		return nil, err
	}
	return &File{reader: reader, chosen: chosen, from: from}, nil
}

// Selection is the streams that are read.
func (f *File) Selection() Selection { return f.chosen }

// Duration is the length that the file states, or zero.
func (f *File) Duration() time.Duration { return f.chosen.length }

// Next returns the next frame, which is valid until the next call. Times only move forward.
// It ends with io.EOF, or with another error when the file is truncated.
func (f *File) Next() (*Frame, error) {
	if err := f.Read(&f.frame); err != nil {
		return nil, err
	}
	return &f.frame, nil
}

// Read is [File.Next] for a caller that holds several frames at once. It overwrites frame, which is empty or was
// filled by Read before.
func (f *File) Read(frame *Frame) error {
	for {
		err := f.reader.read(frame)
		if errors.Is(err, io.EOF) {
			return f.ending()
		}
		if err != nil {
			return err
		}
		frame.Time += f.from
		if f.frames > 0 && frame.Time <= f.last {
			continue
		}
		f.frames++
		f.last = frame.Time
		return nil
	}
}

func (f *File) ending() error {
	log := f.reader.process.Log()
	endsEarly := f.last+shortfall < f.chosen.end
	switch {
	case saysCutShort(log) || endsEarly && log != "":
		return fmt.Errorf("the file is truncated: its video stops at %.1f s", f.last.Seconds())
	case f.frames == 0:
		return errors.New("the file has no frame that can be decoded")
	default:
		return io.EOF
	}
}

// saysCutShort looks for what the MP4 and Matroska readers log when a file stops early.
func saysCutShort(log string) bool {
	signs := []string{"moov atom not found", "partial file", "File ended prematurely"}
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(log, sign) })
}

// Close stops decoding. It can be called twice.
func (f *File) Close() error {
	f.reader.process.Close()
	return nil
}
