package ingest

import (
	"context"
	"fmt"
	"time"

	"signwire/ingest/media"
	"signwire/ingest/transcode"
)

const (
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
	out        *Output
	transcoder *transcode.Sound
	last       time.Duration
	nextStart  time.Time
}

func (r *soundRouter) route(ctx context.Context, frame media.Frame) {
	switch {
	case len(frame.Units) == 0:
		r.out.Treating(media.SoundTrack, fmt.Sprintf("%q, left out because it cannot be read: send AAC, MP2, AC-3, G.711 or Opus", frame.Codec))
	case frame.Codec == media.Opus:
		r.out.Treating(media.SoundTrack, media.VideoTreatment("", frame.Codec, ""))
		r.out.Sound(media.Sound{Opus: frame.Units[0], Time: frame.Time})
	default:
		r.transcode(ctx, frame)
	}
}

func (r *soundRouter) transcode(ctx context.Context, frame media.Frame) {
	if t := r.transcoder; t != nil {
		if err := t.Err(); err != nil && ctx.Err() == nil {
			r.fail(frame.Codec, err)
		} else if t.Codec != frame.Codec || (frame.Time-r.last).Abs() > largestSoundStep {
			r.stop()
		}
	}
	r.last = frame.Time
	if r.transcoder == nil {
		if time.Now().Before(r.nextStart) {
			return
		}
		var err error
		r.transcoder, err = transcode.StartSound(ctx, frame, r.out.Sound)
		if err != nil {
			r.fail(frame.Codec, err)
			return
		}
		r.nextStart = time.Now().Add(max(time.Until(r.nextStart), -soundRestarts*soundRestart) + soundRestart)
		r.out.Treating(media.SoundTrack, media.SoundTreatment(frame.Codec))
	}
	if !r.transcoder.Add(frame) {
		r.out.soundDropped()
	}
}

func (r *soundRouter) fail(codec media.Codec, err error) {
	r.stop()
	r.nextStart = time.Now().Add(soundRetry)
	r.out.Treating(media.SoundTrack, media.FailedSound(codec, err))
}

func (r *soundRouter) stop() {
	if r.transcoder != nil {
		r.transcoder.Close()
		r.transcoder = nil
	}
}
