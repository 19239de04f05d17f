package soak

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/proto"

	"signwire/internal/bus"
	"signwire/internal/video"
	pb "signwire/proto/signwire/v1"
	"signwire/services/pipeline"
	"signwire/services/telemetry"
	"signwire/tracker"
)

// take is what the tracker made of one story, by the time into it.
type take struct {
	poses     map[time.Duration]*pb.Pose
	backdrops map[time.Duration]*pb.Backdrop
	err       error
}

// understudy stands in for the tracker's stage, which would need many hours. It answers each frame with a recorded
// pose. One real tracker lives through the run, and makes each recording at the media time at which it is first needed.
type understudy struct {
	programme programme
	channel   bus.Channel
	takes     chan take
	// Offered a value as fsdetect moves on.
	news chan<- struct{}
	// Media time less programme time, and the programme time of fsdetect's last reading.
	ahead, read atomic.Int64
	// The turn before which there are recordings.
	rehearsed atomic.Int64
}

// rehearse keeps one recording ahead.
func (u *understudy) rehearse(ctx context.Context, models *tracker.Models) {
	core := tracker.New(models, tracker.Options{})
	for turn := 0; ; turn += u.programme.repeats {
		next := track(ctx, core, u.programme.story(turn).path, u.programme.start(turn))
		u.rehearsed.Store(int64(turn + u.programme.repeats))
		select {
		case u.takes <- next:
		case <-ctx.Done():
			return
		}
	}
}

func track(ctx context.Context, core *tracker.Tracker, path string, start time.Duration) take {
	t := take{poses: map[time.Duration]*pb.Pose{}, backdrops: map[time.Duration]*pb.Backdrop{}}
	file, err := video.OpenFile(ctx, path)
	if err != nil {
		return take{err: err}
	}
	defer file.Close()
	keep := func(poses []*pb.Pose) {
		for _, pose := range poses {
			t.poses[pose.GetHeader().GetMediaTime().AsDuration()-start] = pose
		}
	}
	for into := time.Duration(0); ; into += frameInterval {
		frame, err := file.Next()
		if errors.Is(err, io.EOF) {
			keep(core.Flush())
			return t
		}
		var result tracker.Result
		if err == nil {
			result, err = core.Track(&video.Frame{Time: start + into, Image: frame.Image})
		}
		if result.Backdrop != nil {
			t.backdrops[into], err = result.Backdrop.Message()
		}
		if err != nil {
			return take{err: err}
		}
		keep(result.Poses)
	}
}

// perform answers frames until ctx is done.
func (u *understudy) perform(ctx context.Context) error {
	const queue = 256
	frames, noFrames := bus.Subscribe[pb.Video](ctx, u.channel, bus.Video, queue)
	readings, noReadings := bus.Subscribe[pb.Reading](ctx, u.channel, bus.Spelling, queue)
	if err := errors.Join(noFrames, noReadings); err != nil {
		return err
	}
	poses, backdrops, statuses := u.channel.Publisher(bus.Pose), u.channel.Publisher(bus.Backdrop), u.channel.Publisher(bus.Status)
	stamper, second := telemetry.NewMetrics().Stamper(u.channel.Name(), pipeline.Tracker), time.NewTicker(time.Second)
	defer second.Stop()
	var current take
	for until := 0; ; {
		select {
		case frame := <-frames:
			header := frame.Message.GetHeader()
			at, _ := markIn(frame.Message.GetData())
			u.ahead.Store(int64(header.GetMediaTime().AsDuration() - at))
			turn, into := u.programme.turnAt(at)
			if turn >= until {
				select {
				case current = <-u.takes:
				case <-ctx.Done():
				}
				until += u.programme.repeats
				if current.err != nil || ctx.Err() != nil {
					return current.err
				}
			}
			pose := &pb.Pose{Width: current.poses[0].GetWidth(), Height: current.poses[0].GetHeight()}
			if recorded := current.poses[into]; recorded != nil {
				pose = proto.CloneOf(recorded)
			}
			pose.Header = stamper.Follow(header, frame.Received, time.Now())
			poses.Publish(pose)
			if recorded := current.backdrops[into]; recorded != nil {
				backdrops.Publish(&pb.Backdrop{Header: stamper.Follow(header, frame.Received, time.Now()), Jpeg: recorded.GetJpeg(), Cut: recorded.GetCut()})
			}
		case reading := <-readings:
			u.read.Store(int64(reading.Message.GetHeader().GetMediaTime().AsDuration()) - u.ahead.Load())
			offer(u.news)
		case <-second.C:
			statuses.Publish(&pb.Status{Header: &pb.Header{}, Stage: pipeline.Tracker, State: pb.State_STATE_WORKING})
		case <-ctx.Done():
			return nil
		}
	}
}
