package telemetry

import (
	"context"
	"maps"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
)

// Queue reports a queue's depth until ctx is done. Of queues with the same name, the fullest is reported.
// depth is called at each scrape, and must not block.
func (m *Metrics) Queue(ctx context.Context, channel, queue string, capacity int, depth func() int) {
	m.watched.add(ctx, series{m.watched.depth, channel, queue}, func() float64 { return float64(depth()) })
	m.watched.add(ctx, series{m.watched.room, channel, queue}, constant(capacity))
}

// Lease records that this replica has taken a lease, or no longer holds it.
func (m *Metrics) Lease(channel, stage string, held bool) {
	if held {
		m.takes.WithLabelValues(channel, stage).Inc()
	}
	m.watched.mutex.Lock()
	defer m.watched.mutex.Unlock()
	if lease := (series{m.watched.held, channel, stage}); held {
		m.watched.leases[lease] = 1
	} else {
		delete(m.watched.leases, lease)
	}
}

// Unowned records whether a stage of a channel has no owner, because no replica has room.
func (m *Metrics) Unowned(channel, stage string, unowned bool) {
	if unowned {
		m.unowned.WithLabelValues(channel, stage).Set(1)
	} else {
		m.unowned.DeleteLabelValues(channel, stage)
	}
}

// Capacity says that this replica serves a stage, and how many of its leases it takes at most. Zero means no limit.
func (m *Metrics) Capacity(stage string, channels int) {
	m.watched.add(context.Background(), series{desc: m.watched.serves, first: stage}, constant(1))
	if channels > 0 {
		m.watched.add(context.Background(), series{desc: m.watched.capacity, first: stage}, constant(channels))
	}
}

// Connection reports whether the process is connected to NATS. fault is called at each scrape, and must not block.
func (m *Metrics) Connection(fault func() error) {
	m.watched.add(context.Background(), series{desc: m.watched.connected}, func() float64 { return oneIf(fault() == nil) })
}

// watched are the gauges that are read at each scrape, and that go when what they measure does.
type watched struct {
	depth, room, held, serves, capacity, usage, connected *prometheus.Desc

	mutex   sync.Mutex
	sources map[*source]struct{}
	leases  map[series]float64
}

// series has up to two labels, of which none is empty.
type series struct {
	desc          *prometheus.Desc
	first, second string
}

type source struct {
	series
	ended <-chan struct{}
	read  func() float64
}

func newWatched() *watched {
	describe := func(name, help string, labels ...string) *prometheus.Desc {
		return prometheus.NewDesc(name, help, labels, nil)
	}
	return &watched{
		depth:     describe("signwire_queue_depth", "What waits in a queue.", "channel", "queue"),
		room:      describe("signwire_queue_capacity", "The depth past which a queue drops.", "channel", "queue"),
		held:      describe("signwire_lease_held", "1 for each lease that this replica holds.", "channel", "stage"),
		serves:    describe("signwire_replica_info", "1 for each stage that this replica serves.", "stage"),
		capacity:  describe("signwire_lease_capacity", "The most leases that this replica takes.", "stage"),
		usage:     describe("signwire_lease_usage_ratio", "The leases that this replica holds, over its capacity.", "stage"),
		connected: describe("signwire_nats_connected", "1 while the process is connected to NATS."),
		sources:   map[*source]struct{}{},
		leases:    map[series]float64{},
	}
}

func constant(value int) func() float64 { return func() float64 { return float64(value) } }

func (w *watched) add(ctx context.Context, of series, read func() float64) {
	added := &source{series: of, ended: ctx.Done(), read: read}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.sources[added] = struct{}{}
	context.AfterFunc(ctx, func() {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		delete(w.sources, added)
	})
}

// live leaves out the sources that have ended and are yet to be removed.
func (w *watched) live() (sources []*source, leases map[series]float64) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for source := range w.sources {
		select {
		case <-source.ended:
		default:
			sources = append(sources, source)
		}
	}
	return sources, maps.Clone(w.leases)
}

func (w *watched) all() []*prometheus.Desc {
	return []*prometheus.Desc{w.depth, w.room, w.held, w.serves, w.capacity, w.usage, w.connected}
}

// Describe is called by the registry.
func (w *watched) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range w.all() {
		out <- desc
	}
}

// Collect is called by the registry.
func (w *watched) Collect(out chan<- prometheus.Metric) {
	sources, values := w.live()
	leases := map[string]float64{}
	for _, source := range sources {
		values[source.series] = max(values[source.series], source.read())
	}
	for of, value := range values {
		out <- of.metric(value)
		if of.desc == w.held {
			leases[of.second] += value
		}
	}
	for of, capacity := range values {
		if of.desc == w.capacity {
			out <- series{desc: w.usage, first: of.first}.metric(leases[of.first] / capacity)
		}
	}
}

func (s series) metric(value float64) prometheus.Metric {
	labels := []string{s.first, s.second}
	for len(labels) > 0 && labels[len(labels)-1] == "" {
		labels = labels[:len(labels)-1]
	}
	metric, err := prometheus.NewConstMetric(s.desc, prometheus.GaugeValue, value, labels...)
	if err != nil {
		return prometheus.NewInvalidMetric(s.desc, err)
	}
	return metric
}
