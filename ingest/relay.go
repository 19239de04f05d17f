package ingest

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"signwire/ingest/media"
)

const (
	// Frames of picture and sound that may wait for the transcoder.
	feedQueue = 4096
	// A frame that has waited this long shows that the transcoder cannot keep up.
	longestWait = 5 * time.Second
	// Going this long without a picture is worth a word to the operator.
	latePicture = 3 * time.Second
)

var errTooSlow = errors.New("this machine cannot transcode the feed as fast as it comes: send H.264 without B-frames, or a smaller picture")

// Receive reads a source's compressed frames until the connection fails or ctx is done, and always returns an error.
// It calls connected once the source plays, and deliver from one goroutine at a time. deliver does not block.
type Receive func(ctx context.Context, connected func(), deliver func(media.Frame)) error

// Relay is all that most sources need for their Play. It passes on the frames that a browser can play and transcodes the
// others, until that or receive fails. Once connected, it says when no picture comes.
func (o *Output) Relay(ctx context.Context, receive Receive) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	frames := make(chan media.Frame, feedQueue)
	var connectedAt atomic.Pointer[time.Time]
	go func() {
		defer close(frames)
		fail(receive(ctx, func() { connectedAt.Store(new(time.Now())) }, func(frame media.Frame) {
			select {
			case frames <- frame:
			default:
				fail(errTooSlow)
			}
		}))
	}()

	router := newRouter(o)
	defer router.close()
	ticker := time.NewTicker(latePicture / 4)
	defer ticker.Stop()
	for {
		select {
		case frame, open := <-frames:
			switch {
			case !open:
				return context.Cause(ctx)
			case ctx.Err() != nil:
			case time.Since(frame.Arrived) > longestWait:
				fail(errTooSlow)
			default:
				if err := router.route(ctx, frame); err != nil {
					fail(err)
				}
			}
		case <-ticker.C:
			shown, _ := o.Last()
			if since := connectedAt.Load(); since != nil && min(time.Since(*since), time.Since(shown)) > latePicture {
				o.Waiting("connected, and waiting for " + router.awaited())
			}
		}
	}
}
