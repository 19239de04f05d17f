package ingest

import (
	"context"
	"crypto/x509"
	"fmt"
	"strings"
	"time"

	"signwire/ingest/rtsp"
	pb "signwire/proto/signwire/v1"
)

const (
	firstRetry = 250 * time.Millisecond
	// Short, because viewers are waiting and one attempt costs a server little.
	slowestRetry = 4 * time.Second
	// A connection that lasted this long was a good one, and the back-off starts over.
	steadyAfter = 10 * time.Second
)

// picture is one access unit that a browser can play, on its source's clock.
type picture struct {
	annexB   []byte
	keyframe bool
	time     time.Duration
	arrived  time.Time
}

// sound is one Opus packet, on the clock of its source's pictures.
type sound struct {
	opus []byte
	time time.Duration
}

// Source is an RTSP feed, a video file or a [Push]. It prints without its password.
type Source interface {
	fmt.Stringer
	// play blocks until the source fails or ctx is done.
	play(ctx context.Context, out *output) error
}

// Open checks an RTSP address or the path of a video file. It does not connect. The certificate of an rtsps://
// server must come from one of the [Authorities], or from the system's if they are nil.
func Open(ctx context.Context, source string, authorities *x509.CertPool) (Source, error) {
	return OpenStream(ctx, source, 0, authorities)
}

// OpenStream is [Open] for one of a source's video streams, counted from 1. With 0 it is the one that a player would show.
func OpenStream(ctx context.Context, source string, stream int, authorities *x509.CertPool) (Source, error) {
	if !strings.Contains(source, "://") {
		return openFile(ctx, source, stream)
	}
	address, err := rtsp.ParseAddress(source)
	if err != nil {
		return nil, err
	}
	return feed{address: address, stream: stream, authorities: authorities}, nil
}

// Sink receives what [Run] makes, from one goroutine at a time. Its methods must not block.
type Sink interface {
	// Video takes the next frame and the moment at which it arrived from the source.
	Video(video *pb.Video, arrived time.Time)
	// Audio takes the next packet of sound, at about the time of the frame that it belongs to.
	Audio(audio *pb.Audio)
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
		err := source.play(ctx, newOutput(clock, sink))
		if ctx.Err() != nil {
			return
		}
		sink.Waiting(fmt.Sprintf("%v: %v", source, err))
		if time.Since(began) > steadyAfter {
			pause = firstRetry
		}
		if !sleep(ctx, pause) {
			return
		}
	}
}

// sleep reports whether the time passed before ctx was done.
func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
		return true
	case <-ctx.Done():
		return false
	}
}
