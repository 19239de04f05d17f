package stage

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/pipeline"
)

// Shedding reports whether a kind of work should give way to the tracker on this host. It is safe for concurrent use.
type Shedding func(work pb.Shed) bool

// FollowShedding listens to the tracker's statuses until ctx is done. A tracker that has gone asks for nothing.
func FollowShedding(ctx context.Context, w Wiring, running *sync.WaitGroup) (Shedding, error) {
	statuses, err := bus.Subscribe[pb.Status](ctx, w.Bus, bus.Status, SmallQueue)
	if err != nil {
		return nil, err
	}
	var latest atomic.Pointer[bus.Delivery[*pb.Status]]
	running.Go(func() {
		for {
			select {
			case delivery := <-statuses:
				// A tracker elsewhere gains nothing from what is saved here.
				if status := delivery.Message; status.GetStage() == pipeline.Tracker && status.GetHost() == w.Metrics.Host() {
					latest.Store(&delivery)
				}
			case <-ctx.Done():
				return
			}
		}
	})
	return func(work pb.Shed) bool {
		last := latest.Load()
		return last != nil && last.Message.GetShed() >= work && time.Since(last.Received) < 3*StatusInterval
	}, nil
}
