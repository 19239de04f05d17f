package telemetry

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// Lease records that this replica has taken a lease, or no longer holds it.
func (m *Metrics) Lease(channel, stage string, held bool) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if held {
		m.takes.WithLabelValues(channel, stage).Inc()
		m.held.WithLabelValues(channel, stage).Set(1)
		m.leases[stage]++
	} else {
		m.held.DeleteLabelValues(channel, stage)
		m.leases[stage]--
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
// Call it once for a stage.
func (m *Metrics) Capacity(stage string, channels int) {
	m.serves.WithLabelValues(stage).Set(1)
	if channels == 0 {
		return
	}
	m.capacity.WithLabelValues(stage).Set(float64(channels))
	promauto.With(m.registry).NewGaugeFunc(prometheus.GaugeOpts{
		Name: "signwire_lease_usage_ratio", Help: "The leases that this replica holds, over its capacity.", ConstLabels: prometheus.Labels{"stage": stage},
	}, func() float64 {
		m.mutex.Lock()
		defer m.mutex.Unlock()
		return float64(m.leases[stage]) / float64(channels)
	})
}

// Connection reports whether the process is connected to NATS. Call it once. fault must not block.
func (m *Metrics) Connection(fault func() error) {
	options := prometheus.GaugeOpts{Name: "signwire_nats_connected", Help: "1 while the process is connected to NATS."}
	promauto.With(m.registry).NewGaugeFunc(options, func() float64 { return oneIf(fault() == nil) })
}
