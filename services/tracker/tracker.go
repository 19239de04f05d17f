package tracker

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/proto"

	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/pipeline"
	"signwire/services/stage"
	"signwire/services/telemetry"
	"signwire/tracker"
	"signwire/tracker/handover"
	"signwire/tracker/pace"
)

const (
	// After this long without a picture, the poses that the tracker holds back are sent as they are.
	flushAfter = 2 * time.Second
	// Reading a smaller share of the frames than this is reported.
	degradedShare = 0.9
)

// Run decodes a channel's video, and publishes poses and backdrops. When it is too slow it reads fewer
// frames, and below the floor it publishes no poses, because letters would be misread.
func Run(ctx context.Context, w stage.Wiring, models *tracker.Models, options tracker.Options) error {
	t := newTracking(w, models, options)
	if !t.resume(ctx) {
		return nil
	}
	source := newDecoder(w, t.status)
	defer source.close()

	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if err := w.Bus.Answer(ctx, bus.RecentPoses, func() proto.Message { return &pb.RecentPoses{Poses: t.poses.All()} }); err != nil {
		return err
	}
	w.Metrics.Queue(ctx, w.Bus.Name(), "decoded", decodedQueue, func() int { return len(source.pictures) })
	running.Go(func() { t.status.Run(ctx) })
	running.Go(func() {
		defer cancel()
		t.run(ctx, source)
	})
	running.Go(func() { w.Bus.WatchSettings(ctx, func(settings *pb.Settings) { t.pin.Store(settings.GetPin()) }) })
	return stage.FollowVideo(ctx, w, func(video *pb.Video, came stage.Arrival) {
		came.Behind = t.joiner.Admit(video, came.Behind)
		source.write(ctx, video, came)
	})
}

type tracking struct {
	wiring    stage.Wiring
	status    *stage.Reporter
	stamper   telemetry.Stamper
	poses     *stage.Recent[*pb.Pose]
	backdrops *bus.Publisher
	joiner    handover.Joiner
	models    *tracker.Models
	options   tracker.Options
	// The operator's, which takes the place of the channel's region.
	pin atomic.Pointer[pb.Box]

	core *tracker.Tracker
	// The pin that the core was started with.
	pinned *pb.Box
	pacer  pace.Pacer
	last   time.Duration
	// The frames whose poses have not come out yet, oldest first.
	owed []tracked
}

type tracked struct {
	header                    *pb.Header
	received, started, worked time.Time
}

func newTracking(w stage.Wiring, models *tracker.Models, options tracker.Options) *tracking {
	t := &tracking{
		wiring: w, status: w.Reporter(pipeline.Tracker).WorksOn("pictures"), stamper: w.Metrics.Stamper(w.Bus.Name(), pipeline.Tracker),
		poses: &stage.Recent[*pb.Pose]{Publisher: w.Bus.Publisher(bus.Pose)}, backdrops: w.Bus.Publisher(bus.Backdrop),
		models: models, options: options,
	}
	t.restart()
	return t
}

// run returns when ctx is done, or when it has handed over.
func (t *tracking) run(ctx context.Context, source *decoder) {
	leaving := t.wiring.Bus.Leaving()
	var overdue <-chan time.Time
	for leaveAt := 2 * stage.MaxMediaTime; t.last < leaveAt; {
		select {
		case picture := <-source.pictures:
			t.take(picture)
			source.recycle(picture)
			if overdue != nil && picture.keyframe {
				leaveAt = min(leaveAt, t.last+handover.WarmUp)
			}
		case <-time.After(flushAfter):
			t.publish(t.core.Flush())
		case <-leaving:
			leaving, overdue = nil, time.After(keyframePatience)
		case <-overdue:
			leaveAt = 0
		case <-ctx.Done():
			return
		}
	}
	t.leave(ctx)
}

func (t *tracking) take(picture decoded) {
	defer t.status.Work()()
	if picture.frame.Time < t.last {
		t.joiner.Rewind()
		t.restart()
	} else if !proto.Equal(t.pin.Load(), t.pinned) {
		t.publish(t.core.Flush())
		t.restart()
	}
	t.last = picture.frame.Time
	switch t.pacer.Next(picture.frame.Time, picture.Age()) {
	case pace.Read:
		if err := t.track(picture); err != nil {
			t.status.Result(fmt.Errorf("tracking failed: %w", err))
			t.restart()
		} else {
			t.reportPace()
		}
	case pace.Shed:
		t.wiring.Dropped(bus.Pose, "overload")
	case pace.Stale:
		t.wiring.Dropped(bus.Pose, "stale")
		t.reportPace()
	case pace.Surplus:
	}
	t.status.AskToShed(t.pacer.Shed())
}

func (t *tracking) track(picture decoded) error {
	started := time.Now()
	var result tracker.Result
	err := t.wiring.Contain(func() (err error) {
		result, err = t.core.Track(&picture.frame)
		return err
	})
	t.pacer.Took(time.Since(started))
	if err != nil {
		return err
	}
	t.owed = append(t.owed, tracked{header: picture.header, received: picture.ready, started: started, worked: time.Now()})
	t.publish(result.Poses)
	if result.Backdrop == nil || !t.joiner.Fresh(picture.frame.Time) {
		return nil
	}
	backdrop, err := result.Backdrop.Message()
	if err != nil {
		return err
	}
	backdrop.Header = t.stamper.Follow(picture.header, picture.ready, started)
	t.backdrops.Publish(backdrop)
	return nil
}

func (t *tracking) publish(poses []*pb.Pose) {
	for _, pose := range poses {
		var frame tracked
		for len(t.owed) > 0 && t.owed[0].header.GetMediaTime().AsDuration() <= stage.MediaTime(pose) {
			frame, t.owed = t.owed[0], t.owed[1:]
		}
		if !t.joiner.Fresh(stage.MediaTime(pose)) {
			continue
		}
		if t.pacer.Overloaded() {
			t.poses.Skip()
			t.wiring.Dropped(bus.Pose, "suspended")
			continue
		}
		if sequence, unbroken := t.joiner.Join(pose); unbroken {
			t.poses.Continue(sequence)
		}
		pose.Header = t.stamper.FollowHeld(frame.header, frame.received, frame.started, frame.worked)
		t.wiring.Metrics.Pose(t.wiring.Bus.Name(), pose)
		t.poses.Publish(pose)
	}
}

func (t *tracking) reportPace() {
	switch read, offered := t.pacer.Rates(); {
	case t.pacer.Overloaded():
		t.status.Set(pb.State_STATE_OVERLOADED,
			fmt.Sprintf("captions are suspended: this machine tracks %.0f of %.0f frames a second", read, offered))
	case read < degradedShare*offered:
		t.status.Set(pb.State_STATE_DEGRADED, fmt.Sprintf("this machine tracks only %.0f of %.0f frames a second", read, offered))
	default:
		t.status.Result(nil)
	}
}

func (t *tracking) restart() {
	if t.core != nil {
		t.poses.Skip()
	}
	t.pinned = t.pin.Load()
	options := t.options
	options.Region = cmp.Or(t.pinned, options.Region)
	t.core, t.owed = tracker.New(t.models, options), nil
}
