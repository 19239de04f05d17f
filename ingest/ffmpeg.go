package ingest

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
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

// runFFmpeg runs ffmpeg with its output as FLV, which gives each frame's time and length, and hands on
// each picture. It returns nil when ffmpeg has ended well. stdin may be nil.
func runFFmpeg(ctx context.Context, arguments []string, stdin *os.File, deliver func(picture)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	command := exec.CommandContext(ctx, "ffmpeg", slices.Concat(
		[]string{"-nostdin", "-v", "error", "-filter_threads", "1"},
		arguments,
		[]string{"-map", "0:V:0", "-map_metadata", "-1", "-flush_packets", "1", "-flvflags", "no_duration_filesize", "-f", "flv", "pipe:1"},
	)...)
	var log logTail
	command.Stderr = &log
	if stdin != nil {
		command.Stdin = stdin
	}
	// In its own group it does not see the terminal's Ctrl-C, which would look like a fault of the feed.
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stdout, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return fmt.Errorf("start ffmpeg: %w", err)
	}

	if err := readFLV(bufio.NewReader(stdout), deliver); !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		cancel()
		_ = command.Wait()
		return fmt.Errorf("read ffmpeg's output: %w", err)
	}
	if err := command.Wait(); err != nil {
		return fmt.Errorf("ffmpeg: %w: %s", err, log.lastLine())
	}
	return nil
}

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
