package video

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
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
	// Compact spends more time, and every core, on a smaller file.
	Compact bool
}

// Writer is an MP4 being written. It appears under its name only when Finish succeeds, so a failure leaves any
// earlier file as it was. Always call Close.
type Writer struct {
	path    string
	scratch string
	size    image.Point
	process *ffmpeg.Process
}

// Create starts an MP4 of H.264 without B-frames, so that a browser can play it and RTSP can carry it as it is.
func Create(ctx context.Context, path string, format Format) (*Writer, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("write %s: not a regular file", path)
	}
	scratch, err := os.MkdirTemp(filepath.Dir(path), ".signwire-")
	if err != nil {
		return nil, fmt.Errorf("write %s: %w", path, errors.Unwrap(err))
	}
	w := &Writer{path: path, scratch: scratch, size: format.Size}
	w.process, err = ffmpeg.Start(ctx, ffmpeg.Job{Arguments: encoding(format, w.draft()), Patience: ffmpeg.FilePatience, Input: true})
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(scratch))
	}
	return w, nil
}

func (w *Writer) draft() string { return filepath.Join(w.scratch, "draft.mp4") }

func encoding(format Format, path string) []string {
	args := []string{
		"-f", "rawvideo", "-pixel_format", "yuv420p",
		"-video_size", fmt.Sprintf("%dx%d", format.Size.X, format.Size.Y),
		"-framerate", strconv.FormatFloat(format.FrameRate, 'f', -1, 64), "-i", "pipe:0",
	}
	if format.Sound != "" {
		args = slices.Concat(args, fileInput(format.Sound), []string{"-map", "0:v", "-map", fmt.Sprint("1:", format.SoundStream), "-c:a", "aac"})
	}
	preset, threads := "ultrafast", "1"
	if format.Compact {
		preset, threads = "veryfast", "0"
	}
	keyframeEachSecond := strconv.Itoa(int(math.Ceil(format.FrameRate)))
	return append(args,
		"-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2", // H.264 in 4:2:0 has only even sizes
		"-c:v", "libx264", "-preset", preset, "-crf", "20", "-bf", "0", "-g", keyframeEachSecond, "-threads", threads,
		"-movflags", "+faststart", "file:"+path)
}

// Write adds a frame in YUV 4:2:0 with video levels. It must have the file's size and no padding between rows.
func (w *Writer) Write(frame *image.YCbCr) error {
	if frame.Rect.Size() != w.size || frame.YStride != w.size.X {
		return fmt.Errorf("write %s: a frame of %v in a file of %v", w.path, frame.Rect.Size(), w.size)
	}
	for _, plane := range [][]byte{frame.Y, frame.Cb, frame.Cr} {
		if err := w.process.Write(plane); err != nil {
			return w.failure(err)
		}
	}
	return nil
}

// Finish completes the file and gives it its name.
func (w *Writer) Finish() error {
	w.process.End()
	if err := w.process.Wait(); err != nil {
		return w.failure(err)
	}
	return os.Rename(w.draft(), w.path)
}

// failure gives the first line that ffmpeg logged, since the others follow from it.
func (w *Writer) failure(err error) error {
	if failure, failed := errors.AsType[*ffmpeg.Failure](err); failed && failure.Log != "" {
		line, _, _ := strings.Cut(failure.Log, "\n")
		return fmt.Errorf("write %s: ffmpeg: %s", w.path, line)
	}
	return fmt.Errorf("write %s: %w", w.path, err)
}

// Close throws away a file that was not finished. It can be called twice.
func (w *Writer) Close() {
	w.process.Close()
	_ = os.RemoveAll(w.scratch)
}
