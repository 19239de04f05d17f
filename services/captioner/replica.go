package captioner

import (
	"context"
	"errors"
	"sync"
	"time"

	"signwire/captioner"
	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/captioner/channel"
	"signwire/services/stage"
	"signwire/services/telemetry"
	"signwire/translator/spelled"
)

const (
	// Five seconds of packets of 20 ms.
	audioQueue = 256
	// How often the gate looks at the clock: once a frame.
	gateInterval = 40 * time.Millisecond
)

// Leased blocks until ctx is done, and calls run for as long as this replica holds the captioner's lease.
type Leased func(ctx context.Context, run func(context.Context, stage.Wiring) error)

// Run is one replica of a channel. It airs the picture and sound after the delay, and whatever the holder of the
// lease lets through its gate. While it holds the lease itself, it also runs that gate. The lexicon knows the swear words.
func Run(ctx context.Context, w stage.Wiring, air *channel.Channel, tracer telemetry.Tracer, lexicon *spelled.Lexicon, leased Leased) error {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	airings, noAirings := bus.Subscribe[pb.Airing](ctx, w.Bus, bus.Airing, airingQueue)
	poses, noPoses := bus.Subscribe[pb.Pose](ctx, w.Bus, bus.Pose, stage.PoseQueue)
	statuses, noStatuses := bus.Subscribe[pb.Status](ctx, w.Bus, bus.Status, stage.SmallQueue)
	sounds, noSounds := bus.Subscribe[pb.Audio](ctx, w.Bus, bus.Audio, audioQueue)
	if err := errors.Join(noAirings, noPoses, noStatuses, noSounds); err != nil {
		return err
	}

	notices := newNotifier(w, air)
	line := newDelayLine(air.Delay, func(d delayed) {
		switch {
		case d.video != nil:
			air.OnAir.MoveTo(stage.MediaTime(d.video))
			air.OnAir.Air(captioner.Item{Video: d.video}, time.Now())
			notices.video()
		case d.audio != nil:
			air.OnAir.Air(captioner.Item{Audio: d.audio}, time.Now())
		default:
			notices.statusOnAir(d.status)
		}
	}, func(d delayed) {
		if d.video != nil {
			w.Dropped(bus.Video, "delay")
		} else {
			w.Dropped(bus.Audio, "delay")
		}
	})
	w.Metrics.Queue(ctx, w.Bus.Name(), "delay_bytes", delayLineBytes, line.size)
	r := &replica{wiring: w, air: air, line: line, notices: notices, started: time.Now()}

	running.Go(func() { air.Latency.Run(ctx, tracer, w.Log) })
	running.Go(func() { line.run(ctx) })
	running.Go(func() { notices.run(ctx, statuses, line) })
	running.Go(func() { r.relay(ctx, airings) })
	running.Go(func() { r.showPoses(ctx, poses) })
	running.Go(func() {
		leased(ctx, func(ctx context.Context, w stage.Wiring) error { return newHolder(w, r, lexicon).run(ctx) })
	})
	// Picture and sound have goroutines of their own, so that they never wait for captions or the record.
	running.Go(func() {
		for {
			select {
			case delivery := <-sounds:
				air.Preview.Air(captioner.Item{Audio: delivery.Message}, time.Now())
				line.add(delayed{came: delivery.Received, audio: delivery.Message}, time.Now())
			case <-ctx.Done():
				return
			}
		}
	})
	return stage.FollowVideo(ctx, w, func(video *pb.Video, came stage.Arrival) {
		line.add(delayed{came: came.Received.Add(-came.Behind), video: video}, time.Now())
		air.Preview.MoveTo(stage.MediaTime(video))
		air.Preview.Air(captioner.Item{Video: video}, time.Now())
		notices.liveVideo(video)
	})
}
