package captioner

import (
	"context"
	"sync"
	"time"

	"signwire/captioner"
	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/captioner/channel"
	"signwire/services/stage"
)

// The video is taken for this long after the last viewer has gone, in case that one is only loading the page again.
const videoLinger = 5 * time.Second

// videoFeed takes a channel's video from the bus, and airs it after the delay, only while it is wanted. The programme's
// clock does not depend on it.
type videoFeed struct {
	wiring stage.Wiring
	air    *channel.Channel

	mutex sync.Mutex
	live  stage.Moment
	line  *delayLine
	// begun is closed at the first tick.
	begun chan struct{}
}

func newVideoFeed(w stage.Wiring, air *channel.Channel) *videoFeed {
	return &videoFeed{wiring: w, air: air, begun: make(chan struct{})}
}

// tick notes where the live picture is.
func (v *videoFeed) tick(live stage.Moment) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if v.live.Came.IsZero() {
		close(v.begun)
	}
	v.live = live
}

// run blocks until ctx is done.
func (v *videoFeed) run(ctx context.Context) error {
	return v.air.Video.Supply(ctx, videoLinger, v.supply)
}

// supply starts with the frames that are on air and in the delay now, which ingest has kept.
func (v *videoFeed) supply(ctx context.Context, flowing func()) error {
	select {
	case <-v.begun:
	case <-ctx.Done():
		return nil
	}
	line := newDelayLine(v.air.Delay,
		func(d delayed) { v.air.OnAir.Air(captioner.Item{Video: d.video}, time.Now()) },
		func(delayed) { v.wiring.Dropped(bus.Video, "delay") })
	live := v.use(line)
	defer v.use(nil)
	defer v.air.Viewers.Forget()
	defer v.air.Console.Forget()

	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	running.Go(func() { line.run(ctx) })
	return stage.FollowDelayedVideo(ctx, v.wiring, live, v.air.Delay(), flowing, func(video *pb.Video, came stage.Arrival) {
		line.add(delayed{came: came.Received.Add(-came.Behind), video: video}, time.Now())
		v.air.Preview.Air(captioner.Item{Video: video}, time.Now())
	})
}

// use notes the line that holds the video, and returns where the live picture is.
func (v *videoFeed) use(line *delayLine) stage.Moment {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	v.line = line
	return v.live
}

// size is that of the video in the delay.
func (v *videoFeed) size() int {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if v.line == nil {
		return 0
	}
	return v.line.size()
}
