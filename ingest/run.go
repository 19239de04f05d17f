package ingest

import (
	"context"
	"crypto/x509"
	"fmt"
	"time"

	pb "signwire/proto/signwire/v1"
)

const (
	firstRetry = 250 * time.Millisecond
	// Short, because viewers are waiting and one attempt costs a server little.
	slowestRetry = 4 * time.Second
	// A connection that lasted this long was a good one, and the back-off starts over.
	steadyAfter = 10 * time.Second
)

// Source is anything that a channel's picture and sound can come from.
type Source interface {
	// String names the source for logs and statuses, and so holds no password or key.
	fmt.Stringer
	// Play sends picture and sound to out until the source fails or ctx is done, and always returns an error.
	// It is then called again. Most sources only call [Output.Relay].
	Play(ctx context.Context, out *Output) error
	// Shared reports whether two replicas that play it at once get the same frames, so that one can be a [Standby].
	Shared() bool
}

// Options are what any kind of source is opened with.
type Options struct {
	// Which of several video streams to read, counted from 1. With 0 it is the one that a player would show.
	Stream int
	// Who may vouch for a server's certificate. Nil means the system's authorities.
	Authorities *x509.CertPool
}

// Sink receives what [Run] makes, from one goroutine at a time. Its methods must not block.
type Sink interface {
	// Video takes the next frame and the moment at which it arrived from the source.
	Video(video *pb.Video, arrived time.Time)
	// Audio takes the next packet of sound, at about the time of the frame that it belongs to.
	Audio(audio *pb.Audio)
	// Original takes the next piece of one of the source's own streams, at about the same time.
	Original(original *pb.Original)
	// AudioDropped says that a queue of sound was full.
	AudioDropped()
	// Waiting says why there is no video.
	Waiting(reason string)
	// Treating says what is done to the "video" or the "sound", at the start and when that changes.
	Treating(track, treatment string)
}

// Run plays a source until ctx is done, and starts it again, with back-off, whenever it fails.
func Run(ctx context.Context, source Source, clock *Clock, sink Sink) {
	for pause := firstRetry; ; pause = min(2*pause, slowestRetry) {
		clock.Restart()
		began := time.Now()
		err := source.Play(ctx, newOutput(source, clock, sink))
		if ctx.Err() != nil {
			return
		}
		sink.Waiting(fmt.Sprintf("%v: %v", source, err))
		if time.Since(began) > steadyAfter {
			pause = firstRetry
		}
		if !Sleep(ctx, pause) {
			return
		}
	}
}

// Sleep reports whether the time passed before ctx was done.
func Sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
		return true
	case <-ctx.Done():
		return false
	}
}
