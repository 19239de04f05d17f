package ingest

import (
	"bytes"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"signwire/internal/rtsp"
)

const (
	// Frames that may wait for the transcoder. For MPEG-TS they are single packets, so it is generous.
	feedQueue = 4096
	// A frame that has waited this long shows that the transcoder cannot keep up.
	longestWait = 5 * time.Second
	// Waiting this long for the first keyframe is worth a word to the operator.
	lateKeyframe = 3 * time.Second
	// B-frames step back by a few frames. A larger step, either way, is a jump of the source's clock.
	largestReorder = time.Second
	largestStep    = 10 * time.Second
)

var errTooSlow = errors.New("this machine cannot transcode the feed as fast as it comes: send H.264 without B-frames, or a smaller picture")

// feed is a source on an RTSP server.
type feed struct {
	address rtsp.Address
}

func (f feed) String() string { return f.address.String() }

func (f feed) play(ctx context.Context, out output) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	frames := make(chan rtsp.Frame, feedQueue)
	go func() {
		defer close(frames)
		fail(rtsp.Pull(ctx, f.address, func(frame rtsp.Frame) {
			select {
			case frames <- frame:
			default:
				fail(errTooSlow)
			}
		}))
	}()

	var playing atomic.Bool
	router := router{deliver: func(p picture) {
		playing.Store(true)
		out.picture(p)
	}}
	defer router.stopTranscoder()
	began := time.Now()
	for frame := range frames {
		if ctx.Err() != nil {
			continue
		}
		if !playing.Load() && time.Since(began) > lateKeyframe {
			out.waiting(f.String() + ": connected, and waiting for a keyframe")
		}
		if time.Since(frame.Arrived) > longestWait {
			fail(errTooSlow)
		} else if err := router.route(ctx, frame); err != nil {
			fail(err)
		}
	}
	return context.Cause(ctx)
}

// router passes on the frames of one connection that a browser can play, and transcodes the others.
type router struct {
	deliver func(picture)
	stream  h264Stream

	begun bool
	last  time.Duration
	// The stream has shown B-frames or recovery points, whatever its SPS says.
	unplayable bool
	// Frames are passing untouched, and none is missing since their keyframe.
	passing    bool
	transcoder *transcoder
}

func (r *router) route(ctx context.Context, frame rtsp.Frame) error {
	if !r.begun {
		r.begun, r.last = true, frame.Time
	}
	step := frame.Time - r.last
	r.last = frame.Time
	jumped := step < -largestReorder || step > largestStep
	// ffmpeg follows the transport stream's own clock, jumps included.
	if jumped && frame.Codec != rtsp.MPEGTS && r.transcoder != nil {
		return errors.New("the feed's clock jumped")
	}

	switch frame.Codec {
	case rtsp.H264:
		r.unplayable = r.unplayable || step < 0 && !jumped
		return r.routeH264(ctx, frame)
	case rtsp.H265:
		return r.transcode(ctx, frame, annexB(frame.Units))
	default:
		return r.transcode(ctx, frame, bytes.Join(frame.Units, nil))
	}
}

func (r *router) routeH264(ctx context.Context, frame rtsp.Frame) error {
	unit := r.stream.next(frame.Units)
	r.passing = r.passing && !frame.Damaged
	if len(unit.units) == 0 {
		return nil
	}
	r.unplayable = r.unplayable || unit.recoveryPoint
	if r.unplayable || !r.stream.playable {
		r.passing = false
		if r.transcoder == nil && !unit.keyframe && !unit.recoveryPoint {
			return nil
		}
		return r.transcode(ctx, frame, annexB(unit.units))
	}
	r.stopTranscoder()
	if r.passing = r.passing || unit.keyframe; r.passing {
		r.deliver(picture{annexB: annexB(unit.units), keyframe: unit.keyframe, time: frame.Time, arrived: frame.Arrived})
	}
	return nil
}

func (r *router) transcode(ctx context.Context, frame rtsp.Frame, data []byte) (err error) {
	if r.transcoder == nil {
		if r.transcoder, err = startTranscoder(ctx, frame.Codec, r.deliver); err != nil {
			return err
		}
	}
	return r.transcoder.write(data, frame.Time, frame.Arrived)
}

func (r *router) stopTranscoder() {
	if r.transcoder != nil {
		r.transcoder.close()
		r.transcoder = nil
	}
}
