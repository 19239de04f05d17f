package ingest

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"signwire/ingest/rtsp"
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

// Authorities returns the system's certificate authorities and those in a PEM file. Without a file it returns nil.
func Authorities(path string) (*x509.CertPool, error) {
	if path == "" {
		return nil, nil
	}
	certificates, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("--source-ca %s: %w", path, errors.Unwrap(err))
	}
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	if !pool.AppendCertsFromPEM(certificates) {
		return nil, fmt.Errorf("--source-ca %s: it holds no certificate in PEM form", path)
	}
	return pool, nil
}

// feed is a source on an RTSP server.
type feed struct {
	address     rtsp.Address
	stream      int
	authorities *x509.CertPool
}

func (f feed) String() string { return f.address.String() }

func (f feed) play(ctx context.Context, out *output) error {
	return relay(ctx, f, out, func(ctx context.Context, connected func(), deliver func(rtsp.Frame)) error {
		return rtsp.Pull(ctx, f.address, f.stream, f.authorities, connected, deliver)
	})
}

// relay routes the frames that receive delivers, until either fails. Once connected, it says when no picture comes.
func relay(ctx context.Context, source Source, out *output, receive func(ctx context.Context, connected func(), deliver func(rtsp.Frame)) error) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	frames := make(chan rtsp.Frame, feedQueue)
	var connectedAt atomic.Pointer[time.Time]
	go func() {
		defer close(frames)
		fail(receive(ctx, func() { connectedAt.Store(new(time.Now())) }, func(frame rtsp.Frame) {
			select {
			case frames <- frame:
			default:
				fail(errTooSlow)
			}
		}))
	}()

	router := newRouter(out)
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
			shown, _ := out.last()
			if since := connectedAt.Load(); since != nil && min(time.Since(*since), time.Since(shown)) > latePicture {
				out.waiting(source.String() + ": connected, and waiting for " + router.awaited())
			}
		}
	}
}
