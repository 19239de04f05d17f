package captioner

import (
	"context"
	"sync"

	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/stage"
)

// lead is the work of the replica that holds the lease: it runs the gate, and sends the programme to its destinations.
func (r *replica) lead(ctx context.Context, h *holder) error {
	var sending sync.WaitGroup
	defer sending.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	sending.Go(func() {
		meter := outputMeter{r.wiring, h.status}
		defer r.wiring.Metrics.Outputs(r.wiring.Bus.Name(), nil)
		r.air.Outputs.Send(ctx, meter)
	})
	return h.run(ctx)
}

// outputMeter puts the destinations in the captioner's status and in the metrics.
type outputMeter struct {
	wiring stage.Wiring
	status *stage.Reporter
}

func (m outputMeter) Statuses(outputs []*pb.OutputStatus) {
	m.status.Outputs(outputs)
	m.wiring.Metrics.Outputs(m.wiring.Bus.Name(), outputs)
}

func (m outputMeter) Sent(place, bytes int) {
	m.wiring.Metrics.OutputSent(m.wiring.Bus.Name(), place, bytes)
}
func (m outputMeter) Failed(place int) { m.wiring.Metrics.OutputFailed(m.wiring.Bus.Name(), place) }
func (m outputMeter) Skipped()         { m.wiring.Dropped(bus.Video, "slow_destination") }
