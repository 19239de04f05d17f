package stage

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"signwire/ingest"
	"signwire/internal/bus"
	"signwire/internal/gop"
	pb "signwire/proto/signwire/v1"
	"signwire/services/internal/telemetry"
)

const (
	originTimeout = 2 * time.Second
	originRetry   = 250 * time.Millisecond
	// The origin moves little, so this mainly restores it to a NATS that has lost its store.
	originInterval = 2 * time.Second
)

// Ingest publishes a source's picture and sound. testSignal says that the source is the test bulletin.
func Ingest(ctx context.Context, w Wiring, source ingest.Source, testSignal bool) error {
	sink := &feedSink{
		wiring: w, status: w.reporter(NameIngest), stamper: w.Metrics.Stamper(w.Bus.Name(), NameIngest),
		publisher: w.Bus.Publisher(bus.Video), sound: w.Bus.Publisher(bus.Audio), treatments: map[string]string{},
	}
	sink.status.testSignal, sink.status.state, sink.status.detail = testSignal, pb.State_STATE_DOWN, "connecting to the source"
	if err := w.Bus.ServeCatchUp(ctx, sink.recent.Frames); err != nil {
		return err
	}
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { sink.status.run(ctx) })

	origin, found := awaitOrigin(ctx, w, sink.status)
	if !found {
		return nil
	}
	sink.clock = ingest.NewClock(origin)
	running.Go(func() { sink.keepOrigin(ctx) })
	ingest.Run(ctx, source, sink.clock, sink)
	return nil
}

// awaitOrigin blocks until the channel's clock can be read, since starting without it could take media time back.
func awaitOrigin(ctx context.Context, w Wiring, status *reporter) (time.Time, bool) {
	for {
		attempt, cancel := context.WithTimeout(ctx, originTimeout)
		origin, err := w.Bus.Origin(attempt)
		cancel()
		if err == nil || ctx.Err() != nil {
			return origin, err == nil
		}
		status.result(fmt.Errorf("the channel's clock cannot be read from JetStream: %w", err))
		select {
		case <-time.After(originRetry):
		case <-ctx.Done():
		}
	}
}

type feedSink struct {
	wiring    Wiring
	status    *reporter
	stamper   telemetry.Stamper
	publisher *bus.Publisher
	sound     *bus.Publisher
	clock     *ingest.Clock
	recent    gop.Cache
	origin    atomic.Pointer[time.Time]
	// What was last logged of each track, so that a reconnect does not repeat it.
	treatments map[string]string
}

func (s *feedSink) Video(video *pb.Video, arrived time.Time) {
	video.Header.CaptureTime, video.Header.Traceparent = timestamppb.New(arrived), telemetry.NewTraceparent()
	video.Header = s.stamper.Follow(video.Header, arrived, arrived)
	// It is kept before it is sent, so that the answer to a receiver who has seen it includes it.
	s.publisher.Number(video)
	s.recent.Add(video)
	s.publisher.Send(video)
	s.origin.Store(new(s.clock.Origin()))
	s.status.result(nil)
}

func (s *feedSink) Audio(audio *pb.Audio) {
	audio.Header.CaptureTime = timestamppb.Now()
	s.sound.Publish(audio)
}

func (s *feedSink) AudioDropped() { s.wiring.dropped(bus.Audio, "queue_full") }

func (s *feedSink) Treating(track, treatment string) {
	if s.treatments[track] != treatment {
		s.treatments[track] = treatment
		s.wiring.Log.Info("the "+track+" is "+treatment, "channel", s.wiring.Bus.Name(), "stage", NameIngest)
	}
}

func (s *feedSink) Waiting(reason string) { s.status.set(pb.State_STATE_DOWN, reason) }

func (s *feedSink) keepOrigin(ctx context.Context) {
	for pause, running := originRetry, true; running; {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			running = false
		}
		if origin := s.origin.Load(); origin != nil {
			attempt, cancel := context.WithTimeout(context.WithoutCancel(ctx), originTimeout)
			// Video must not depend on the store. The next attempt makes up for one that fails.
			if s.wiring.Bus.SetOrigin(attempt, *origin) == nil {
				pause = originInterval
			}
			cancel()
		}
	}
}
