package telemetry

import (
	"context"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
)

// Queue reports a queue's depth until ctx is done. Of queues with the same name, the fullest is reported.
// depth must not block.
func (m *Metrics) Queue(ctx context.Context, channel, name string, capacity int, depth func() int) {
	added := &queue{labels: [2]string{channel, name}, capacity: capacity, depth: depth, ended: ctx.Err}
	m.queues.all.Store(added, nil)
	context.AfterFunc(ctx, func() { m.queues.all.Delete(added) })
}

type queue struct {
	labels   [2]string
	capacity int
	depth    func() int
	ended    func() error
}

// queueCollector reads the queues at each scrape. A GaugeFunc for each would not do, since several can have one name.
type queueCollector struct {
	depth, capacity *prometheus.Desc
	// Its keys are the queues.
	all sync.Map
}

func newQueueCollector() *queueCollector {
	labels := []string{"channel", "queue"}
	return &queueCollector{
		depth:    prometheus.NewDesc("signwire_queue_depth", "What waits in a queue.", labels, nil),
		capacity: prometheus.NewDesc("signwire_queue_capacity", "The depth past which a queue drops.", labels, nil),
	}
}

// Describe is called by the registry.
func (c *queueCollector) Describe(out chan<- *prometheus.Desc) {
	out <- c.depth
	out <- c.capacity
}

// Collect is called by the registry.
func (c *queueCollector) Collect(out chan<- prometheus.Metric) {
	depths, capacities := map[[2]string]int{}, map[[2]string]int{}
	for key := range c.all.Range {
		if q := key.(*queue); q.ended() == nil {
			depths[q.labels] = max(depths[q.labels], q.depth())
			capacities[q.labels] = max(capacities[q.labels], q.capacity)
		}
	}
	for labels, depth := range depths {
		out <- prometheus.MustNewConstMetric(c.depth, prometheus.GaugeValue, float64(depth), labels[:]...)
		out <- prometheus.MustNewConstMetric(c.capacity, prometheus.GaugeValue, float64(capacities[labels]), labels[:]...)
	}
}
