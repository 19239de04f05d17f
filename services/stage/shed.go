package stage

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
)

// shedding follows what the tracker asks the other stages on its host to give up. It is safe for concurrent use.
type shedding struct {
	last atomic.Pointer[bus.Delivery[*pb.Status]]
}

func followShedding(ctx context.Context, w Wiring, running *sync.WaitGroup) (*shedding, error) {
	statuses, err := bus.Subscribe[pb.Status](ctx, w.Bus, bus.Status, smallQueue)
	if err != nil {
		return nil, err
	}
	s := &shedding{}
	running.Go(func() {
		for {
			select {
			case delivery := <-statuses:
				// A tracker elsewhere gains nothing from what is saved here.
				if status := delivery.Message; status.GetStage() == NameTracker && status.GetHost() == w.Metrics.Host() {
					s.last.Store(&delivery)
				}
			case <-ctx.Done():
				return
			}
		}
	})
	return s, nil
}

// sheds reports whether a kind of work should give way. A tracker that has gone asks for nothing.
func (s *shedding) sheds(work pb.Shed) bool {
	last := s.last.Load()
	return last != nil && last.Message.GetShed() >= work && time.Since(last.Received) < 3*statusInterval
}
