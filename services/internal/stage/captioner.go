package stage

import (
	"context"
	"errors"
	"sync"
	"time"

	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/internal/telemetry"
	"signwire/services/internal/web"
	"signwire/translator"
)

const (
	smallQueue = 64
	// Five seconds of packets of 20 ms.
	audioQueue = 256
	// How often the gate looks at the clock: once a frame.
	gateInterval = 40 * time.Millisecond
)

// Captioner airs a channel's picture and sound after its delay, and what the gate lets through of all that is read.
// The lexicon knows the swear words.
func Captioner(ctx context.Context, w Wiring, air *web.Channel, tracer telemetry.Tracer, lexicon *translator.Lexicon) error {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	poses, noPoses := bus.Subscribe[pb.Pose](ctx, w.Bus, bus.Pose, poseQueue)
	resolutions, noResolutions := bus.Subscribe[pb.Resolution](ctx, w.Bus, bus.Resolution, smallQueue)
	statuses, noStatuses := bus.Subscribe[pb.Status](ctx, w.Bus, bus.Status, smallQueue)
	sounds, noSounds := bus.Subscribe[pb.Audio](ctx, w.Bus, bus.Audio, audioQueue)
	if err := errors.Join(noPoses, noResolutions, noStatuses, noSounds); err != nil {
		return err
	}

	notices := newNoticing(w, air)
	line := newDelayLine(air.Delay, func(d delayed) {
		switch {
		case d.video != nil:
			air.Video(d.video)
			notices.video()
		case d.audio != nil:
			air.Audio(d.audio)
		default:
			notices.statusOnAir(d.status)
		}
	}, func(d delayed) {
		if d.video != nil {
			w.dropped(bus.Video, "delay")
		} else {
			w.dropped(bus.Audio, "delay")
		}
	})
	g := newGating(w, air, tracer, lexicon, line, notices)

	running.Go(func() { g.status.run(ctx) })
	running.Go(func() { line.run(ctx) })
	running.Go(func() { notices.run(ctx, statuses, line) })
	running.Go(func() { g.run(ctx, poses, resolutions) })
	// Picture and sound have goroutines of their own, so that they never wait for captions or the record.
	running.Go(func() {
		for {
			select {
			case delivery := <-sounds:
				air.Preview.Audio(delivery.Message)
				line.add(delayed{came: delivery.Received, audio: delivery.Message}, time.Now())
			case <-ctx.Done():
				return
			}
		}
	})
	return followVideo(ctx, w, func(video *pb.Video, came arrival) {
		line.add(delayed{came: came.received.Add(-came.behind), video: video}, time.Now())
		air.Preview.Video(video)
		notices.liveVideo(video)
	})
}
