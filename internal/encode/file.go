package encode

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"signwire/internal/ffmpeg"
)

// Format describes the frames of a file.
type Format struct {
	Size      image.Point
	FrameRate float64
	// Sound names a file whose stream of the index SoundStream is copied along. It may be empty.
	Sound       string
	SoundStream int
}

// File is an MP4 being written. It appears under its name only when Finish succeeds, so a failure leaves any
// earlier file as it was. Always call Close.
type File struct {
	path     string
	scratch  string
	watchdog ffmpeg.Watchdog
	wait     func() error
	size     image.Point
	ffmpeg   *exec.Cmd
	input    io.WriteCloser
	log      bytes.Buffer
}

// Create starts a file.
func Create(ctx context.Context, path string, format Format) (*File, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("write %s: not a regular file", path)
	}
	scratch, err := os.MkdirTemp(filepath.Dir(path), ".signwire-")
	if err != nil {
		return nil, fmt.Errorf("write %s: %w", path, errors.Unwrap(err))
	}
	f := &File{path: path, scratch: scratch, size: format.Size, watchdog: ffmpeg.Watchdog{Patience: ffmpeg.FilePatience}}
	f.ffmpeg = ffmpeg.Command(ctx, "ffmpeg", arguments(format, f.draft())...)
	f.ffmpeg.Stderr = &f.log
	if f.input, err = f.ffmpeg.StdinPipe(); err == nil {
		f.wait, err = f.watchdog.Start(f.ffmpeg)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("start ffmpeg: %w", err), os.RemoveAll(scratch))
	}
	return f, nil
}

func (f *File) draft() string { return filepath.Join(f.scratch, "draft.mp4") }

func arguments(format Format, path string) []string {
	args := []string{
		"-v", "error", "-f", "rawvideo", "-pixel_format", "yuv420p",
		"-video_size", fmt.Sprintf("%dx%d", format.Size.X, format.Size.Y),
		"-framerate", strconv.FormatFloat(format.FrameRate, 'f', -1, 64), "-i", "pipe:0",
	}
	if format.Sound != "" {
		args = append(args, "-protocol_whitelist", "file", "-i", "file:"+format.Sound, "-map", "0:v", "-map", fmt.Sprint("1:", format.SoundStream), "-c:a", "aac")
	}
	keyframeEachSecond := strconv.Itoa(int(math.Ceil(format.FrameRate)))
	return append(args,
		"-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2", // H.264 in 4:2:0 has only even sizes
		"-c:v", "libx264", "-preset", "ultrafast", "-crf", "20", "-bf", "0", "-g", keyframeEachSecond, "-threads", "1",
		"-movflags", "+faststart", "file:"+path)
}

// Write adds a frame in YUV 4:2:0 with video levels. It must have the file's size and no padding between rows.
func (f *File) Write(frame *image.YCbCr) error {
	if frame.Rect.Size() != f.size || frame.YStride != f.size.X {
		return fmt.Errorf("write %s: a frame of %v in a file of %v", f.path, frame.Rect.Size(), f.size)
	}
	defer f.watchdog.Await()()
	defer f.watchdog.Delivered()
	for _, plane := range [][]byte{frame.Y, frame.Cb, frame.Cr} {
		if _, err := f.input.Write(plane); err != nil {
			_ = f.wait() // Its log says more than its status.
			return f.failure(err)
		}
	}
	return nil
}

// Finish completes the file and gives it its name.
func (f *File) Finish() error {
	if err := errors.Join(f.input.Close(), f.wait()); err != nil {
		return f.failure(err)
	}
	return os.Rename(f.draft(), f.path)
}

func (f *File) failure(err error) error {
	if errors.Is(f.watchdog.Explain(err), ffmpeg.ErrHung) {
		return fmt.Errorf("write %s: %w", f.path, ffmpeg.ErrHung)
	}
	if line, _, _ := strings.Cut(f.log.String(), "\n"); line != "" {
		return fmt.Errorf("write %s: ffmpeg: %s", f.path, line)
	}
	return fmt.Errorf("write %s: ffmpeg: %w", f.path, err)
}

// Close throws away a file that was not finished. It can be called twice.
func (f *File) Close() {
	if f.ffmpeg.ProcessState == nil {
		_ = f.ffmpeg.Process.Kill()
		_ = f.wait()
	}
	_ = os.RemoveAll(f.scratch)
}
