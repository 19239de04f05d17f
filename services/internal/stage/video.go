package stage

import (
	"context"
	"time"

	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
)

const (
	// Five seconds at 25 frames a second.
	videoQueue     = 128
	catchUpTimeout = 2 * time.Second
	// A receiver that keeps losing frames is not helped by asking for more.
	catchUpInterval = time.Second
)

// followVideo hands over a channel's frames until ctx is done, such that each can be decoded after the one before.
// At the start and after a loss it asks ingest for the frames since the last keyframe, or else waits for the next.
// A frame that came that way counts as received when it would have been, had it come live.
func followVideo(ctx context.Context, w Wiring, deliver func(video *pb.Video, received time.Time)) error {
	queue, err := bus.Subscribe[pb.Video](ctx, w.Bus, bus.Video, videoQueue)
	if err != nil {
		return err
	}
	follower := videoFollower{deliver: deliver, catchUp: func() []*pb.Video {
		ctx, cancel := context.WithTimeout(ctx, catchUpTimeout)
		defer cancel()
		videos, _ := w.Bus.CatchUp(ctx) // Without an answer, the next keyframe will do.
		return videos
	}}
	for {
		select {
		case delivery := <-queue:
			if !follower.take(delivery.Message, delivery.Received) {
				w.dropped(bus.Video, "awaiting_keyframe")
			}
		case <-ctx.Done():
			return nil
		}
	}
}

type videoFollower struct {
	deliver func(*pb.Video, time.Time)
	catchUp func() []*pb.Video

	// The frame delivered last, and when the last catch-up was asked for.
	last    *pb.Header
	askedAt time.Time
}

// take reports whether the frame was delivered, or is one that a catch-up has overtaken.
func (f *videoFollower) take(video *pb.Video, received time.Time) bool {
	if f.passed(video) {
		return true
	}
	if video.GetKeyframe() || f.last != nil && video.GetHeader().GetSequence() == f.last.GetSequence()+1 {
		f.last = video.GetHeader()
		f.deliver(video, received)
		return true
	}
	if received.Sub(f.askedAt) < catchUpInterval {
		return false
	}

	f.askedAt = received
	for _, missed := range f.catchUp() {
		if !f.passed(missed) {
			f.last = missed.GetHeader()
			f.deliver(missed, received.Add(min(mediaTime(missed)-mediaTime(video), 0)))
		}
	}
	return f.passed(video)
}

// passed reports whether a frame is no newer than the last one delivered. A new ingest counts from 1 again,
// which only the capture time tells apart.
func (f *videoFollower) passed(video *pb.Video) bool {
	header := video.GetHeader()
	return f.last != nil && header.GetSequence() <= f.last.GetSequence() &&
		!header.GetCaptureTime().AsTime().After(f.last.GetCaptureTime().AsTime())
}

func mediaTime(message bus.Message) time.Duration {
	return message.GetHeader().GetMediaTime().AsDuration()
}
