package stage

import (
	"cmp"
	"context"
	"slices"
	"time"

	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
)

const (
	catchUpTimeout = 2 * time.Second
	// A receiver that keeps losing frames is not helped by asking for more.
	catchUpInterval = time.Second
	// Two hosts' readings of when one frame came differ by less than this.
	captureDoubt = time.Second
	// Frames that seem old for this long show that the last one delivered was wrong.
	longestOvertaken = 2 * time.Second
)

// Arrival is when a frame reached this process, which is the only time that may go into its stamp.
type Arrival struct {
	Received time.Time
	// How far behind the live picture it was then. Only the frames of a catch-up, and those that a standby held, are.
	Behind time.Duration
}

// Age is how far behind the live picture the frame is now.
func (a Arrival) Age() time.Duration { return time.Since(a.Received) + a.Behind }

// FollowVideo hands over a channel's frames until ctx is done, such that each can be decoded after the one before.
// At the start and after a loss it asks ingest for the frames since the last keyframe, or else waits for the next.
func FollowVideo(ctx context.Context, w Wiring, deliver func(*pb.Video, Arrival)) error {
	return followVideo(ctx, w, deliver, func(*videoFollower) {})
}

// Moment is a frame's media time, and when the frame came.
type Moment struct {
	MediaTime time.Duration
	Came      time.Time
}

// FollowDelayedVideo is [FollowVideo] for one that joins with the live picture at a moment. It first hands over the
// frames that ingest has kept, from the last keyframe before the picture of a delay ago, and then calls caughtUp.
func FollowDelayedVideo(ctx context.Context, w Wiring, live Moment, delay time.Duration, caughtUp func(), deliver func(*pb.Video, Arrival)) error {
	return followVideo(ctx, w, deliver, func(f *videoFollower) {
		defer caughtUp()
		ctx, cancel := context.WithTimeout(ctx, catchUpTimeout)
		defer cancel()
		for from := live.MediaTime - delay; from <= live.MediaTime; {
			page, _ := w.Bus.History(ctx, from) // Without an answer, the next keyframe will do.
			began := from
			for _, video := range page.Message {
				if w.Accepts(bus.Video, video) && !f.passed(video) {
					came := live.Came.Add(MediaTime(video) - live.MediaTime)
					f.last, from = video.GetHeader(), max(from, MediaTime(video)+1)
					deliver(video, Arrival{Received: page.Received, Behind: max(page.Received.Sub(came), 0)})
				}
			}
			if from == began {
				return
			}
		}
	})
}

// followVideo calls begin once the live frames are being queued.
func followVideo(ctx context.Context, w Wiring, deliver func(*pb.Video, Arrival), begin func(*videoFollower)) error {
	queue, err := bus.Subscribe[pb.Video](ctx, w.Bus, bus.Video, VideoQueue)
	if err != nil {
		return err
	}
	follower := videoFollower{deliver: deliver, catchUp: func() bus.Delivery[[]*pb.Video] {
		ctx, cancel := context.WithTimeout(ctx, catchUpTimeout)
		defer cancel()
		answer, _ := w.Bus.CatchUp(ctx) // Without an answer, the next keyframe will do.
		answer.Message = slices.DeleteFunc(answer.Message, func(video *pb.Video) bool { return !w.Accepts(bus.Video, video) })
		return answer
	}}
	begin(&follower)
	for {
		select {
		case delivery := <-queue:
			if w.Accepts(bus.Video, delivery.Message) && !follower.take(delivery.Message, delivery.Received) {
				w.Dropped(bus.Video, "awaiting_keyframe")
			}
		case <-ctx.Done():
			return nil
		}
	}
}

// FollowTicks hands over a channel's frames without their data until ctx is done, each once and in order.
func FollowTicks(ctx context.Context, w Wiring, deliver func(*pb.Video, Arrival)) error {
	queue, err := bus.Subscribe[pb.Video](ctx, w.Bus, bus.Tick, VideoQueue)
	if err != nil {
		return err
	}
	follower := videoFollower{deliver: deliver}
	for {
		select {
		case delivery := <-queue:
			// A tick needs none before it, so a loss is not made up.
			delivery.Message.Keyframe = true
			if w.Accepts(bus.Tick, delivery.Message) {
				follower.take(delivery.Message, delivery.Received)
			}
		case <-ctx.Done():
			return nil
		}
	}
}

type videoFollower struct {
	deliver func(*pb.Video, Arrival)
	catchUp func() bus.Delivery[[]*pb.Video]

	// The frame delivered last, and when the last catch-up was asked for.
	last    *pb.Header
	askedAt time.Time
	// Since when every live frame has been no newer than last.
	overtakenAt time.Time
}

// take reports whether the frame was delivered, or is one that a catch-up has overtaken.
func (f *videoFollower) take(video *pb.Video, received time.Time) bool {
	if f.passed(video) {
		f.overtakenAt = cmp.Or(f.overtakenAt, received)
		if received.Sub(f.overtakenAt) < longestOvertaken {
			return true
		}
		f.last = nil
	}
	f.overtakenAt = time.Time{}
	if video.GetKeyframe() || f.last != nil && video.GetHeader().GetSequence() == f.last.GetSequence()+1 {
		f.last = video.GetHeader()
		f.deliver(video, Arrival{Received: received, Behind: video.GetHeld().AsDuration()})
		return true
	}
	if received.Sub(f.askedAt) < catchUpInterval {
		return false
	}

	f.askedAt = received
	answer := f.catchUp()
	live := MediaTime(video) + video.GetHeld().AsDuration() + answer.Received.Sub(received)
	for _, missed := range answer.Message {
		if !f.passed(missed) {
			f.last = missed.GetHeader()
			f.deliver(missed, Arrival{Received: answer.Received, Behind: max(live-MediaTime(missed), 0)})
		}
	}
	return f.passed(video)
}

// passed reports whether a frame is no newer than the last one delivered. A standby may repeat its predecessor's last
// frames. An ingest with a new clock starts again from zero, which only the capture time tells apart.
func (f *videoFollower) passed(video *pb.Video) bool {
	header := video.GetHeader()
	return f.last != nil && header.GetSequence() <= f.last.GetSequence() && MediaTime(video) <= f.last.GetMediaTime().AsDuration()+time.Millisecond &&
		header.GetCaptureTime().AsTime().Sub(f.last.GetCaptureTime().AsTime()) < captureDoubt
}

// MediaTime returns the time in the programme that a message is about.
func MediaTime(message bus.Message) time.Duration {
	return message.GetHeader().GetMediaTime().AsDuration()
}
