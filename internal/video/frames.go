package video

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"slices"
	"strings"
	"time"

	"signwire/internal/ffmpeg"
)

// Frame is one picture, in limited-range YUV 4:2:0.
type Frame struct {
	Time  time.Duration
	Image *image.YCbCr
}

// frameFilters make pixels square and their range limited, and print each frame's time in microseconds on the second
// output, because Y4M carries none. The metadata filter prints only frames that have metadata.
const frameFilters = `scale='round(iw*sar/2)*2':ih:out_range=tv,format=yuv420p,settb=1/1000000,` +
	`metadata=delete,metadata=add:key=k:value=1,metadata=print:file='pipe\:3':direct=1,setpts=N/TB`

// frameReader reads the frames that an ffmpeg decodes.
type frameReader struct {
	process  *ffmpeg.Process
	pictures *bufio.Reader
	times    *bufio.Scanner
	// size is empty until the stream's header has been read.
	size image.Rectangle
}

// startReader decodes the stream that has an index, in the input that a job's arguments open. The filters run before
// frameFilters and end with a comma.
func startReader(ctx context.Context, job ffmpeg.Job, stream int, filters string) (*frameReader, error) {
	job.Outputs, job.Raw = 2, true
	job.Arguments = slices.Concat([]string{"-threads", "1", "-max_pixels", fmt.Sprint(maxPixels)}, job.Arguments, []string{
		"-map", fmt.Sprint("0:", stream), "-vf", filters + frameFilters, "-fps_mode", "passthrough", "-flush_packets", "1", "-f", "yuv4mpegpipe", ffmpeg.Pipe(0),
	})
	process, err := ffmpeg.Start(ctx, job)
	if err != nil {
		return nil, err
	}
	return &frameReader{process: process, pictures: bufio.NewReader(process.Outputs[0]), times: bufio.NewScanner(process.Outputs[1])}, nil
}

// read overwrites a frame with the next one, or returns io.EOF once ffmpeg has ended well.
func (r *frameReader) read(frame *Frame) error {
	err := r.readFrame(frame)
	if !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return err
	}
	err = r.process.Wait()
	if size := refusedSize.FindStringSubmatch(r.process.Log()); size != nil {
		return tooLarge(size[1])
	}
	return cmp.Or(err, io.EOF)
}

func (r *frameReader) readFrame(frame *Frame) error {
	if r.size.Empty() {
		if err := r.readStreamHeader(); err != nil {
			return err
		}
	}
	if _, err := r.pictures.ReadSlice('\n'); err != nil {
		return err
	}
	if frame.Image == nil || frame.Image.Rect != r.size {
		frame.Image = image.NewYCbCr(r.size, image.YCbCrSubsampleRatio420)
	}
	for _, plane := range [][]byte{frame.Image.Y, frame.Image.Cb, frame.Image.Cr} {
		if _, err := io.ReadFull(r.pictures, plane); err != nil {
			return err
		}
	}
	for r.times.Scan() {
		if !strings.HasPrefix(r.times.Text(), "frame:") {
			continue
		}
		var number, microseconds int64
		if _, err := fmt.Sscanf(r.times.Text(), "frame:%d pts:%d", &number, &microseconds); err != nil {
			return fmt.Errorf("ffmpeg gave a frame no time: %q", r.times.Text())
		}
		frame.Time = time.Duration(microseconds) * time.Microsecond
		return nil
	}
	return io.ErrUnexpectedEOF
}

func (r *frameReader) readStreamHeader() error {
	header, err := r.pictures.ReadString('\n')
	if err != nil {
		return err
	}
	var width, height int
	if _, err := fmt.Sscanf(header, "YUV4MPEG2 W%d H%d", &width, &height); err != nil {
		return fmt.Errorf("ffmpeg wrote the header %q: %w", header, err)
	}
	if width < 1 || height < 1 {
		return fmt.Errorf("ffmpeg wrote the header %q, which has no size", header)
	}
	if err := checkSize(width, height); err != nil {
		return err
	}
	r.size = image.Rect(0, 0, width, height)
	return nil
}
