package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"signwire/ingest/rtsp"
)

const (
	// About ten seconds of sound may wait for its transcoder.
	soundQueue = 512
	// A longer hole is not filled with silence: the transcoder starts again after it.
	largestSoundStep = time.Second
	// ffmpeg is started at most this often in the long run, and a few times at once for a splice.
	soundRestart  = 500 * time.Millisecond
	soundRestarts = 4
	// The pause after it has failed.
	soundRetry = 5 * time.Second
)

// soundRouter passes on Opus and transcodes other sound. It never blocks and never fails, so the picture goes on.
type soundRouter struct {
	out        *output
	transcoder *soundTranscoder
	last       time.Duration
	nextStart  time.Time
}

func (r *soundRouter) route(ctx context.Context, frame rtsp.Frame) {
	switch {
	case len(frame.Units) == 0:
		r.out.treating(soundTrack, fmt.Sprintf("%q, left out because it cannot be read: send AAC, MP2, AC-3, G.711 or Opus", frame.Codec))
	case frame.Codec == rtsp.Opus:
		r.out.treating(soundTrack, videoTreatment("", frame.Codec, ""))
		r.out.sound(sound{opus: frame.Units[0], time: frame.Time})
	default:
		r.transcode(ctx, frame)
	}
}

func (r *soundRouter) transcode(ctx context.Context, frame rtsp.Frame) {
	if t := r.transcoder; t != nil {
		if err := context.Cause(t.running); err != nil && ctx.Err() == nil {
			r.fail(frame.Codec, err)
		} else if t.codec != frame.Codec || (frame.Time-r.last).Abs() > largestSoundStep {
			r.stop()
		}
	}
	r.last = frame.Time
	if r.transcoder == nil {
		if time.Now().Before(r.nextStart) {
			return
		}
		var err error
		if r.transcoder, err = startSoundTranscoder(ctx, frame, r.out.sound); err != nil {
			r.fail(frame.Codec, err)
			return
		}
		r.nextStart = time.Now().Add(max(time.Until(r.nextStart), -soundRestarts*soundRestart) + soundRestart)
		r.out.treating(soundTrack, soundTreatment(frame.Codec))
	}
	select {
	case r.transcoder.frames <- frame:
	default:
		r.out.soundDropped()
	}
}

func (r *soundRouter) fail(codec rtsp.Codec, err error) {
	r.stop()
	r.nextStart = time.Now().Add(soundRetry)
	r.out.treating(soundTrack, failedSound(codec, err))
}

func (r *soundRouter) stop() {
	if r.transcoder != nil {
		r.transcoder.close()
		r.transcoder = nil
	}
}

// soundTranscoder is an ffmpeg that turns frames of one codec into Opus.
type soundTranscoder struct {
	codec  rtsp.Codec
	frames chan<- rtsp.Frame
	// Its cause says why ffmpeg ended.
	running context.Context
	close   func()
}

// startSoundTranscoder calls deliver from a goroutine of its own until close returns.
func startSoundTranscoder(ctx context.Context, first rtsp.Frame, deliver func(sound)) (*soundTranscoder, error) {
	stdin, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	ctx, end := context.WithCancelCause(ctx)
	frames, zero := make(chan rtsp.Frame, soundQueue), first.Time-headroom
	arguments := []string{
		"-copyts", "-max_error_rate", "1", "-probesize", "32", "-analyzeduration", "1",
		"-f", "matroska", "-c:a", string(first.Codec), "-i", "pipe:0",
	}
	watchdog := liveWatchdog()
	var running sync.WaitGroup
	running.Go(func() {
		// This ends a write that ffmpeg will never read.
		defer stdin.Close()
		end(cmp.Or(runFFmpeg(ctx, watchdog, arguments, stdin, soundOutlet(0, nil, func(s sound) {
			s.time += zero
			deliver(s)
		})), errors.New("ffmpeg stopped")))
	})
	running.Go(func() {
		defer input.Close()
		for data := matroskaHeader(first); ; {
			watchdog.Fed()
			written := watchdog.Await()
			_, err := input.Write(data)
			written()
			if err != nil {
				return
			}
			select {
			case frame := <-frames:
				data = matroskaCluster(frame.Units, max(frame.Time-zero, 0))
			case <-ctx.Done():
				return
			}
		}
	})
	return &soundTranscoder{codec: first.Codec, frames: frames, running: ctx, close: func() {
		end(nil)
		running.Wait()
	}}, nil
}
