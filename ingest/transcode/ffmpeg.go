package transcode

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"signwire/ingest/media"
	"signwire/ingest/mpegts"
	"signwire/internal/ffmpeg"
)

// Encoding makes H.264 that any browser plays, with a keyframe each second and no frame held back.
// The quality is high because fingers are small. Pictures above 1080 lines are scaled down.
func Encoding() []string {
	const filters = `yadif=deint=interlaced,` +
		`scale='round(iw*sar*min(1,1080/min(iw*sar,ih))/2)*2':'round(ih*min(1,1080/min(iw*sar,ih))/2)*2':out_range=tv,` +
		`setsar=1,format=yuv420p`
	return []string{
		"-vf", filters, "-fps_mode", "passthrough", "-enc_time_base", "1/1000",
		"-c:v", "libx264", "-preset", "ultrafast", "-tune", "zerolatency", "-crf", "20",
		"-force_key_frames", "expr:isnan(prev_forced_t)+gte(t,prev_forced_t+1)", "-forced-idr", "1",
	}
}

// Output is one of ffmpeg's outputs: its options, and what reads it to its end.
type Output struct {
	options []string
	read    func(*bufio.Reader) error
}

// Pictures delivers a stream as H.264, copied or as the options encode it. It reads FLV, which gives each frame's time and length.
func Pictures(stream int, options []string, deliver func(media.Picture)) Output {
	return Output{
		options: slices.Concat(options, []string{"-map", fmt.Sprint("0:", stream), "-map_metadata", "-1", "-flvflags", "no_duration_filesize", "-f", "flv"}),
		read:    func(in *bufio.Reader) error { return readFLV(in, deliver) },
	}
}

// resampling fills and trims the sound to keep it on its timestamps, so that it neither drifts nor slips after a loss.
const resampling = "aresample=48000:async=1:min_hard_comp=0.02"

// Sounds delivers a stream as stereo Opus. It reads Ogg, a packet to a page.
func Sounds(stream int, options []string, deliver func(media.Sound)) Output {
	return Output{
		options: slices.Concat(options, []string{
			"-map", fmt.Sprint("0:", stream), "-af", resampling, "-ac", "2",
			"-c:a", "libopus", "-b:a", "96k", "-compression_level", "5", "-map_metadata", "-1", "-page_duration", "1", "-f", "ogg",
		}),
		read: func(in *bufio.Reader) error { return readOgg(in, deliver) },
	}
}

// Copies delivers the streams that the options map as they are, with their own times. It reads MPEG-TS.
func Copies(options []string, deliver func(media.Frame)) Output {
	return Output{
		// Nothing is held back to fill a packet, or to wait for a stream of subtitles.
		options: slices.Concat(options, []string{
			"-c", "copy", "-mpegts_copyts", "1", "-pes_payload_size", "0", "-max_interleave_delta", "1", "-f", "mpegts",
		}),
		read: func(in *bufio.Reader) error {
			reader := mpegts.NewReader(mpegts.AnyProgramme, deliver)
			defer reader.Flush(time.Time{})
			for buffer := make([]byte, 64<<10); ; {
				n, err := in.Read(buffer)
				if err != nil {
					return err
				}
				reader.Add(buffer[:n], time.Time{})
			}
		},
	}
}

// Run runs ffmpeg to its end on the input that some options open, and reads each output from a goroutine of its own.
func Run(ctx context.Context, input []string, outputs ...Output) error {
	r, err := start(ctx, ffmpeg.Job{Arguments: input}, outputs...)
	if err != nil {
		return err
	}
	<-r.done
	return r.err
}

// running is an ffmpeg whose outputs are being read.
type running struct {
	process *ffmpeg.Process
	kill    context.CancelFunc
	// done is closed once ffmpeg has ended and nothing more will be delivered. err is set before.
	done chan struct{}
	err  error
}

// start takes a job whose arguments open the input.
func start(ctx context.Context, job ffmpeg.Job, outputs ...Output) (*running, error) {
	job.Patience, job.Outputs = ffmpeg.LivePatience, len(outputs)
	for i, output := range outputs {
		job.Arguments = slices.Concat(job.Arguments, output.options, []string{"-flush_packets", "1", ffmpeg.Pipe(i)})
	}
	ctx, kill := context.WithCancel(ctx)
	process, err := ffmpeg.Start(ctx, job)
	if err != nil {
		kill()
		return nil, err
	}
	var readers errgroup.Group
	for i, output := range outputs {
		readers.Go(func() error {
			if err := output.read(bufio.NewReader(process.Outputs[i])); !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
				kill()
				return fmt.Errorf("read ffmpeg's output: %w", err)
			}
			return nil
		})
	}
	r := &running{process: process, kill: kill, done: make(chan struct{})}
	go func() {
		defer close(r.done)
		defer kill()
		defer process.Close()
		unread := readers.Wait()
		r.err = cmp.Or(unread, process.Wait())
	}()
	return r, nil
}

// failure waits for ffmpeg's end, and says why it came before that of the input.
func (r *running) failure() error {
	<-r.done
	return cmp.Or(r.err, ffmpeg.ErrStopped)
}
