package captioner

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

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
	// Five seconds of pictures, sound and teletext.
	originalQueue = 1024
	// How often the gate looks at the clock: once a frame.
	gateInterval = 40 * time.Millisecond
)

// Leased blocks until ctx is done, and calls run for as long as this replica holds the captioner's lease.
type Leased func(ctx context.Context, run func(context.Context, stage.Wiring) error)

// Run is one replica of a channel. It airs the picture and sound after the delay, and whatever the holder of the
// lease lets through its gate. While it holds the lease itself, it also runs that gate and sends to the
// destinations. The lexicon knows the swear words.
func Run(ctx context.Context, w stage.Wiring, air *channel.Channel, tracer telemetry.Tracer, lexicon *spelled.Lexicon, leased Leased) error {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	airings, noAirings := bus.Subscribe[pb.Airing](ctx, w.Bus, bus.Airing, airingQueue)
	poses, noPoses := bus.Subscribe[pb.Pose](ctx, w.Bus, bus.Pose, stage.PoseQueue)
	statuses, noStatuses := bus.Subscribe[pb.Status](ctx, w.Bus, bus.Status, stage.SmallQueue)
	sounds, noSounds := bus.Subscribe[pb.Audio](ctx, w.Bus, bus.Audio, audioQueue)
	originals, noOriginals := bus.Subscribe[pb.Original](ctx, w.Bus, bus.Original, originalQueue)
	if err := errors.Join(noAirings, noPoses, noStatuses, noSounds, noOriginals); err != nil {
		return err
	}

	notices := newNotifier(w, air)
	line := newDelayLine(air.Delay, func(d delayed) {
		switch {
		case d.video != nil:
			air.OnAir.MoveTo(stage.MediaTime(d.video))
			notices.video()
		case d.audio != nil:
			air.OnAir.Air(captioner.Item{Audio: d.audio}, time.Now())
		case d.original != nil:
			air.OnAir.Air(captioner.Item{Original: d.original}, time.Now())
		default:
			notices.statusOnAir(d.status)
		}
	}, func(d delayed) {
		if d.audio != nil {
			w.Dropped(bus.Audio, "delay")
		} else if d.original != nil {
			w.Dropped(bus.Original, "delay")
		}
	})
	video := newVideoFeed(w, air)
	w.Metrics.Queue(ctx, w.Bus.Name(), "delay_bytes", delayLineBytes, func() int { return max(line.size(), video.size()) })
	r := &replica{wiring: w, air: air, line: line, notices: notices, started: time.Now()}

	running.Go(func() { air.Latency.Run(ctx, tracer, w.Log) })
	running.Go(func() { line.run(ctx) })
	running.Go(func() { notices.run(ctx, statuses, line) })
	running.Go(func() { r.relay(ctx, airings) })
	running.Go(func() { r.showPoses(ctx, poses) })
	running.Go(func() {
		leased(ctx, func(ctx context.Context, w stage.Wiring) error { return r.lead(ctx, newHolder(w, r, lexicon)) })
	})
	running.Go(func() {
		w.Bus.KeepWanting(ctx, func() (picture, aac bool) {
			picture, aac = air.Outputs.Wants()
			return picture, aac || air.AAC.Wanted()
		})
	})
	// Picture and sound have goroutines of their own, so that they never wait for captions or the record.
	running.Go(func() {
		for {
			select {
			case delivery := <-sounds:
				air.Preview.Air(captioner.Item{Audio: delivery.Message}, time.Now())
				line.add(delayed{came: delivery.Received, audio: delivery.Message}, time.Now())
			case delivery := <-originals:
				if w.Accepts(bus.Original, delivery.Message) {
					line.add(delayed{came: delivery.Received, original: delivery.Message}, time.Now())
				}
			case <-ctx.Done():
				return
			}
		}
	})
	following, followed := errgroup.WithContext(ctx)
	following.Go(func() error { return video.run(followed) })
	following.Go(func() error {
		return stage.FollowTicks(followed, w, func(tick *pb.Video, arrival stage.Arrival) {
			came := arrival.Received.Add(-arrival.Behind)
			line.add(delayed{came: came, video: tick}, time.Now())
			air.Preview.MoveTo(stage.MediaTime(tick))
			notices.liveVideo(tick)
			video.tick(stage.Moment{MediaTime: stage.MediaTime(tick), Came: came})
		})
	})
	return following.Wait()
}
