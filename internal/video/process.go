package video

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"signwire/internal/ffmpeg"
)

// Frame is one picture, in limited-range YUV 4:2:0.
type Frame struct {
	Time  time.Duration
	Image *image.YCbCr
}

const (
	// pipeSize is Linux's default limit. It moves a 720p frame in two writes instead of 22.
	pipeSize = 1 << 20

	// frameFilters make pixels square and their range limited, and print each frame's time in microseconds on descriptor 3,
	// because Y4M carries none. The metadata filter prints only frames that have metadata.
	frameFilters = `scale='round(iw*sar/2)*2':ih:out_range=tv,format=yuv420p,settb=1/1000000,` +
		`metadata=delete,metadata=add:key=k:value=1,metadata=print:file='pipe\:3':direct=1,setpts=N/TB`
)

// process is an ffmpeg that writes frames.
type process struct {
	command  *exec.Cmd
	cancel   context.CancelFunc
	pipes    [2]*os.File
	pictures *bufio.Reader
	times    *bufio.Scanner
	log      lastLines
	wait     func() error
	watchdog ffmpeg.Watchdog
	frame    Frame
	pixels   []byte
}

// startProcess runs ffmpeg on the stream of an input that has the given index. The filters run before frameFilters and end with a comma.
func startProcess(ctx context.Context, input []string, stream int, filters string, stdin *os.File) (*process, error) {
	pictures, picturesEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer picturesEnd.Close()
	times, timesEnd, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, pictures.Close())
	}
	defer timesEnd.Close()
	// A small pipe is only slower.
	_, _ = unix.FcntlInt(picturesEnd.Fd(), unix.F_SETPIPE_SZ, pipeSize)

	p := &process{pipes: [2]*os.File{pictures, times}, watchdog: ffmpeg.Watchdog{Patience: ffmpeg.LivePatience}}
	fromFile := stdin == nil
	if fromFile {
		p.watchdog.Patience = ffmpeg.FilePatience
	}
	p.pictures, p.times = bufio.NewReader(p.watchdog.Reader(pictures, fromFile)), bufio.NewScanner(times)
	ctx, p.cancel = context.WithCancel(ctx)
	p.command = ffmpeg.Command(ctx, "ffmpeg", slices.Concat(
		[]string{"-nostdin", "-v", "error", "-threads", "1", "-filter_threads", "1", "-max_pixels", fmt.Sprint(maxPixels)},
		input,
		[]string{"-map", fmt.Sprint("0:", stream), "-vf", filters + frameFilters, "-fps_mode", "passthrough", "-flush_packets", "1", "-f", "yuv4mpegpipe", "pipe:1"},
	)...)
	if stdin != nil {
		p.command.Stdin = stdin
	}
	p.command.Stdout, p.command.Stderr, p.command.ExtraFiles = picturesEnd, &p.log, []*os.File{timesEnd}
	// In its own group it does not see the terminal's Ctrl-C, which would look like a decoder fault.
	p.command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if p.wait, err = p.watchdog.Start(p.command); err != nil {
		p.cancel()
		return nil, errors.Join(fmt.Errorf("start ffmpeg: %w", err), pictures.Close(), times.Close())
	}
	return p, nil
}

// next returns the next frame, or io.EOF once ffmpeg has ended well.
func (p *process) next() (*Frame, error) {
	err := p.readFrame()
	if err == nil {
		return &p.frame, nil
	}
	if !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, err
	}
	err = p.wait()
	if p.log.oversize != nil {
		return nil, p.log.oversize
	}
	if err != nil {
		return nil, p.watchdog.Explain(fmt.Errorf("ffmpeg: %w: %s", err, p.log.last()))
	}
	return nil, io.EOF
}

func (p *process) readFrame() error {
	if p.frame.Image == nil {
		if err := p.readStreamHeader(); err != nil {
			return err
		}
	}
	if _, err := p.pictures.ReadSlice('\n'); err != nil {
		return err
	}
	if _, err := io.ReadFull(p.pictures, p.pixels); err != nil {
		return err
	}
	for p.times.Scan() {
		if !strings.HasPrefix(p.times.Text(), "frame:") {
			continue
		}
		var number, microseconds int64
		if _, err := fmt.Sscanf(p.times.Text(), "frame:%d pts:%d", &number, &microseconds); err != nil {
			return fmt.Errorf("ffmpeg gave a frame no time: %q", p.times.Text())
		}
		p.frame.Time = time.Duration(microseconds) * time.Microsecond
		return nil
	}
	return io.ErrUnexpectedEOF
}

func (p *process) readStreamHeader() error {
	header, err := p.pictures.ReadString('\n')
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
	picture := image.NewYCbCr(image.Rect(0, 0, width, height), image.YCbCrSubsampleRatio420)
	luma, chroma := len(picture.Y), len(picture.Cb)
	p.pixels = make([]byte, luma+2*chroma)
	picture.Y, picture.Cb, picture.Cr = p.pixels[:luma], p.pixels[luma:luma+chroma], p.pixels[luma+chroma:]
	p.frame.Image = picture
	return nil
}

// close kills ffmpeg and waits for it. It can be called twice, and while next blocks.
func (p *process) close() {
	p.cancel()
	_ = p.wait()
	for _, pipe := range p.pipes {
		_ = pipe.Close()
	}
}
