package transcode

import (
	"bufio"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"signwire/ingest/media"
	"signwire/internal/ffmpeg"
)

// About ten seconds of sound may wait for its transcoder.
const soundQueue = 512

// Sound is an ffmpeg that turns frames of one codec into Opus or AAC.
type Sound struct {
	// That of the frames that it takes.
	Codec media.Codec

	*running
	frames  chan media.Frame
	writing sync.WaitGroup
}

// StartSound calls deliver from a goroutine of its own until Close returns.
func StartSound(ctx context.Context, first media.Frame, deliver func(media.Sound)) (*Sound, error) {
	return startSound(ctx, first, Sounds(0, nil, func(s media.Sound) {
		s.Time += first.Time - headroom
		deliver(s)
	}))
}

// StartAAC is [StartSound] for AAC-LC. deliver gets each access unit, with its AudioSpecificConfig and its time.
func StartAAC(ctx context.Context, first media.Frame, deliver func(config, unit []byte, at time.Duration)) (*Sound, error) {
	const unitSamples = 1024
	options := []string{"-af", resampling, "-ac", "2", "-c:a", "aac", "-aac_coder", "fast", "-b:a", "128k", "-f", "adts"}
	return startSound(ctx, first, Output{options: options, read: func(in *bufio.Reader) error {
		// ADTS has no times, but the resampler leaves no gap. The first unit only primes the decoder.
		for samples := int64(-unitSamples); ; samples += unitSamples {
			header, err := in.Peek(media.ADTSHeaderSize)
			if err != nil {
				return err
			}
			frame := make([]byte, media.ADTSSize(header))
			if _, err := io.ReadFull(in, frame); err != nil {
				return err
			}
			config, units := media.SplitADTS(frame)
			if len(units) == 0 {
				return errors.New("the sound is not AAC in ADTS")
			}
			deliver(config, units[0], first.Time+media.OpusSamples(samples))
		}
	}})
}

func startSound(ctx context.Context, first media.Frame, output Output) (*Sound, error) {
	job := ffmpeg.Job{Input: true, Arguments: []string{
		"-copyts", "-max_error_rate", "1", "-probesize", "32", "-analyzeduration", "1",
		"-f", "matroska", "-c:a", string(first.Codec), "-i", "pipe:0",
	}}
	zero := first.Time - headroom
	r, err := start(ctx, job, output)
	if err != nil {
		return nil, err
	}
	t := &Sound{Codec: first.Codec, running: r, frames: make(chan media.Frame, soundQueue)}
	t.writing.Go(func() {
		for data := matroskaHeader(first); t.process.Write(data) == nil; {
			select {
			case frame := <-t.frames:
				t.process.Expect()
				data = matroskaCluster(frame.Units, max(frame.Time-zero, 0))
			case <-t.done:
				return
			}
		}
	})
	return t, nil
}

// Add queues a frame, and reports whether there was room. It never blocks.
func (t *Sound) Add(frame media.Frame) bool {
	select {
	case t.frames <- frame:
		return true
	default:
		return false
	}
}

// Err says why ffmpeg has ended, or returns nil while it runs.
func (t *Sound) Err() error {
	select {
	case <-t.done:
		return t.failure()
	default:
		return nil
	}
}

// Close kills ffmpeg, and waits for it.
func (t *Sound) Close() {
	t.kill()
	<-t.done
	t.writing.Wait()
}
