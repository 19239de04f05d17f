package ingest

import (
	"context"
	"fmt"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"signwire/internal/rtsp"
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

// output takes a source's pictures, from one goroutine at a time, and what the source is waiting for.
type output struct {
	picture func(picture)
	waiting func(reason string)
}

// Source is an RTSP feed or a video file. It prints without its password.
type Source interface {
	fmt.Stringer
	// play blocks until the source fails or ctx is done.
	play(ctx context.Context, out output) error
}

// Open checks an RTSP address or the path of a video file. It does not connect.
func Open(ctx context.Context, source string) (Source, error) {
	if !strings.Contains(source, "://") {
		return openFile(ctx, source)
	}
	address, err := rtsp.ParseAddress(source)
	if err != nil {
		return nil, err
	}
	return feed{address: address}, nil
}

// Sink receives what [Run] makes. Its methods must not block.
type Sink interface {
	// Video takes the next frame and the moment at which it arrived from the source.
	Video(video *pb.Video, arrived time.Time)
	// Waiting says why there is no video. It may be called from another goroutine than Video.
	Waiting(reason string)
}

// Run plays a source until ctx is done, and starts it again, with back-off, whenever it fails.
func Run(ctx context.Context, source Source, clock *Clock, sink Sink) {
	out := output{
		waiting: sink.Waiting,
		picture: func(p picture) {
			header := &pb.Header{MediaTime: durationpb.New(clock.Time(p.time, p.arrived))}
			sink.Video(&pb.Video{Header: header, Data: p.annexB, Keyframe: p.keyframe}, p.arrived)
		},
	}
	for pause := firstRetry; ; pause = min(2*pause, slowestRetry) {
		clock.Restart()
		began := time.Now()
		err := source.play(ctx, out)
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
