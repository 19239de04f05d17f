package ingest

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"signwire/ingest"
	"signwire/ingest/gop"
	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/pipeline"
	"signwire/services/stage"
	"signwire/services/telemetry"
)

const (
	originTimeout = 2 * time.Second
	originRetry   = 250 * time.Millisecond
	// The origin moves little, so this mainly restores it to a NATS that has lost its store.
	originInterval = 2 * time.Second
)

// Run publishes a source's picture and sound. testSignal says that the source is the test bulletin.
func Run(ctx context.Context, w stage.Wiring, source ingest.Source, testSignal bool) error {
	sink := newFeedSink(w, testSignal, &gop.Cache{})
	sink.status.Starting("connecting to the source")
	return sink.run(ctx, func() {
		if clock := ingest.NewClock(awaitOrigin(ctx, w, sink.status)); ctx.Err() == nil {
			sink.originNow = clock.Origin
			ingest.Run(ctx, source, clock, sink)
		}
	})
}

// awaitOrigin blocks until the channel's clock can be read or ctx is done, since starting without it could take media time back.
func awaitOrigin(ctx context.Context, w stage.Wiring, status *stage.Reporter) time.Time {
	for {
		attempt, cancel := context.WithTimeout(ctx, originTimeout)
		origin, err := w.Bus.Origin(attempt)
		cancel()
		if err == nil || ctx.Err() != nil {
			return origin
		}
		status.Result(fmt.Errorf("the channel's clock cannot be read from JetStream: %w", err))
		select {
		case <-time.After(originRetry):
		case <-ctx.Done():
		}
	}
}

type feedSink struct {
	wiring    stage.Wiring
	status    *stage.Reporter
	stamper   telemetry.Stamper
	publisher *bus.Publisher
	sound     *bus.Publisher
	originals *originalSender
	recent    *gop.Cache
	// Only Video may call it.
	originNow func() time.Time
	origin    atomic.Pointer[time.Time]
	// What was last logged of each track, so that a reconnect does not repeat it.
	treatments map[string]string
}

func newFeedSink(w stage.Wiring, testSignal bool, recent *gop.Cache) *feedSink {
	sink := &feedSink{
		wiring: w, status: w.Reporter(pipeline.Ingest).WorksOn("video"), stamper: w.Metrics.Stamper(w.Bus.Name(), pipeline.Ingest),
		publisher: w.Bus.Publisher(bus.Video), sound: w.Bus.Publisher(bus.Audio), recent: recent,
		originals: newOriginalSender(w), treatments: map[string]string{},
	}
	sink.status.TestSignal = testSignal
	return sink
}

// run does an owner's other work beside play, which must block until ctx is done.
func (s *feedSink) run(ctx context.Context, play func()) error {
	if err := errors.Join(s.wiring.Bus.ServeCatchUp(ctx, s.recent.Frames), s.wiring.Bus.ServeHistory(ctx, s.recent.Page)); err != nil {
		return err
	}
	wants, err := bus.Subscribe[pb.Want](ctx, s.wiring.Bus, bus.Want, stage.SmallQueue)
	if err != nil {
		return err
	}
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { s.status.Run(ctx) })
	running.Go(func() { s.keepOrigin(ctx) })
	running.Go(func() { s.originals.run(ctx, wants) })
	play()
	return nil
}

func (s *feedSink) Video(video *pb.Video, arrived time.Time) {
	defer s.status.Work()()
	video.Header.CaptureTime, video.Header.Traceparent = timestamppb.New(arrived), telemetry.NewTraceparent()
	video.Header = s.stamper.Follow(video.Header, arrived, arrived)
	// It is kept before it is sent, so that the answer to a receiver who has seen it includes it.
	s.publisher.Number(video)
	s.recent.Add(video, s.wiring.Delay.Load())
	s.publisher.Send(video)
	s.origin.Store(new(s.originNow()))
	s.status.Result(nil)
}

func (s *feedSink) Audio(audio *pb.Audio) {
	audio.Header.CaptureTime = timestamppb.Now()
	s.sound.Publish(audio)
	s.originals.heard(audio)
}

func (s *feedSink) Original(original *pb.Original) { s.originals.send(original) }

func (s *feedSink) AudioDropped() { s.wiring.Dropped(bus.Audio, "queue_full") }

func (s *feedSink) Treating(track, treatment string) {
	if s.treatments[track] != treatment {
		s.treatments[track] = treatment
		s.wiring.Log.Info("the "+track+" is "+treatment, "channel", s.wiring.Bus.Name(), "stage", pipeline.Ingest)
	}
}

func (s *feedSink) Waiting(reason string) { s.status.Set(pb.State_STATE_DOWN, reason) }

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
