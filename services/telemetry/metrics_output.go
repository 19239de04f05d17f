package telemetry

import (
	"strconv"

	"github.com/prometheus/client_golang/prometheus"

	pb "signwire/proto/signwire/v1"
)

// Outputs records how a channel's destinations stand, in place of all that it had of them. Each is labelled with its
// place among the channel's outputs, counted from 1.
func (m *Metrics) Outputs(channel string, outputs []*pb.OutputStatus) {
	m.outputUp.DeletePartialMatch(prometheus.Labels{"channel": channel})
	for i, output := range outputs {
		m.outputUp.WithLabelValues(channel, strconv.Itoa(i+1)).Set(oneIf(output.GetState() == "sending"))
		// A counter that starts at zero shows its first failure as an increase.
		m.outputFailures.WithLabelValues(channel, strconv.Itoa(i+1))
	}
}

// OutputSent counts the bytes that have gone to a destination.
func (m *Metrics) OutputSent(channel string, place, bytes int) {
	m.outputBytes.WithLabelValues(channel, strconv.Itoa(place)).Add(float64(bytes))
}

// OutputFailed counts a connection that could not be made, or has ended.
func (m *Metrics) OutputFailed(channel string, place int) {
	m.outputFailures.WithLabelValues(channel, strconv.Itoa(place)).Inc()
}
