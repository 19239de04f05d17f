package ingest

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"

	"signwire/internal/ffmpeg"
)

// encoding makes H.264 that any browser plays, with a keyframe each second and no frame held back.
// The quality is high because fingers are small. Pictures above 1080 lines are scaled down.
func encoding() []string {
	const filters = `yadif=deint=interlaced,` +
		`scale='round(iw*sar*min(1,1080/min(iw*sar,ih))/2)*2':'round(ih*min(1,1080/min(iw*sar,ih))/2)*2':out_range=tv,` +
		`setsar=1,format=yuv420p`
	return []string{
		"-vf", filters, "-fps_mode", "passthrough", "-enc_time_base", "1/1000",
		"-c:v", "libx264", "-preset", "ultrafast", "-tune", "zerolatency", "-crf", "20",
		"-force_key_frames", "expr:isnan(prev_forced_t)+gte(t,prev_forced_t+1)", "-forced-idr", "1",
	}
}

// outlet is one of ffmpeg's outputs: its options, and what reads it to its end.
type outlet struct {
	options []string
	read    func(*bufio.Reader) error
}

// pictureOutlet is FLV, which gives each frame's time and length.
func pictureOutlet(stream int, options []string, deliver func(picture)) outlet {
	return outlet{
		options: slices.Concat(options, []string{"-map", fmt.Sprint("0:", stream), "-flvflags", "no_duration_filesize", "-f", "flv"}),
		read:    func(in *bufio.Reader) error { return readFLV(in, deliver) },
	}
}

// soundOutlet is stereo Opus in Ogg, a packet to a page. The resampler fills and trims the sound to keep it on its
// timestamps, so that it neither drifts nor slips after a loss.
func soundOutlet(stream int, options []string, deliver func(sound)) outlet {
	return outlet{
		options: slices.Concat(options, []string{
			"-map", fmt.Sprint("0:", stream), "-af", "aresample=48000:async=1:min_hard_comp=0.02", "-ac", "2",
			"-c:a", "libopus", "-b:a", "96k", "-compression_level", "5", "-page_duration", "1", "-f", "ogg",
		}),
		read: func(in *bufio.Reader) error { return readOgg(in, deliver) },
	}
}

// runFFmpeg reads each outlet from a goroutine of its own, and returns nil when ffmpeg has ended well. Without
// stdin, it owes its first outlet output all the time. With it, the writer tells the watchdog when it does.
func runFFmpeg(ctx context.Context, watchdog *ffmpeg.Watchdog, input []string, stdin *os.File, outlets ...outlet) error {
	const firstDescriptor = 3
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	command := ffmpeg.Command(ctx, "ffmpeg", slices.Concat([]string{"-nostdin", "-v", "error", "-filter_threads", "1"}, input)...)
	var log logTail
	command.Stderr = &log
	if stdin != nil {
		command.Stdin = stdin
	}
	// In its own group it does not see the terminal's Ctrl-C, which would look like a fault of the feed.
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}

	var reading errgroup.Group
	var failure error
	for i, outlet := range outlets {
		pipe, end, err := os.Pipe()
		if failure = err; err != nil {
			break
		}
		command.ExtraFiles = append(command.ExtraFiles, end)
		command.Args = slices.Concat(command.Args, outlet.options,
			[]string{"-map_metadata", "-1", "-flush_packets", "1", fmt.Sprint("pipe:", firstDescriptor+i)})
		reading.Go(func() error {
			defer pipe.Close()
			output := bufio.NewReader(watchdog.Reader(pipe, stdin == nil && i == 0))
			if err := outlet.read(output); !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
				cancel()
				return fmt.Errorf("read ffmpeg's output: %w", err)
			}
			return nil
		})
	}
	var wait func() error
	if failure == nil {
		wait, failure = watchdog.Start(command)
	}
	for _, end := range command.ExtraFiles {
		_ = end.Close()
	}
	unread := reading.Wait()
	if failure != nil {
		return fmt.Errorf("start ffmpeg: %w", failure)
	}
	if err := wait(); err != nil && unread == nil {
		return watchdog.Explain(fmt.Errorf("ffmpeg: %w: %s", err, log.lastLine()))
	}
	return watchdog.Explain(unread)
}

func liveWatchdog() *ffmpeg.Watchdog { return &ffmpeg.Watchdog{Patience: ffmpeg.LivePatience} }

// logTail keeps the end of what ffmpeg logs.
type logTail struct{ text string }

func (l *logTail) Write(data []byte) (int, error) {
	const kept = 1024
	l.text += string(data)
	l.text = l.text[max(0, len(l.text)-kept):]
	return len(data), nil
}

func (l *logTail) lastLine() string {
	text := strings.TrimSpace(l.text)
	return text[strings.LastIndexByte(text, '\n')+1:]
}
