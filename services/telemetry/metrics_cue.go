package telemetry

import (
	"encoding/hex"
	"slices"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	pb "signwire/proto/signwire/v1"
)

// The most pairs of stage and step. Their names come from messages, and so from any release.
const maxSteps = 64

// CueLatency records the time from a cue's last frame to its sending.
func (m *Metrics) CueLatency(channel string, final bool, latency time.Duration, traceID string) {
	observe(m.delay.WithLabelValues(channel), latency.Seconds(), traceID)
	// The series has to stand at zero before its first final, or no rate sees that one.
	if finals := m.finals.WithLabelValues(channel); final {
		observe(finals, latency.Seconds(), traceID)
	}
}

// CueShown records the time from a cue's last frame to one player's showing it.
func (m *Metrics) CueShown(channel string, final bool, latency time.Duration, traceID string) {
	observe(m.shown.WithLabelValues(channel, strconv.FormatBool(final)), latency.Seconds(), traceID)
}

// CueStep records one part of a cue's latency.
func (m *Metrics) CueStep(stage, step string, took time.Duration, traceID string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	name := [2]string{stage, step}
	if !slices.Contains(m.stepNames, name) {
		if len(m.stepNames) == maxSteps || len(stage)+len(step) > 64 {
			return
		}
		m.stepNames = append(m.stepNames, name)
	}
	if histogram, err := m.steps.GetMetricWithLabelValues(stage, step); err == nil {
		observe(histogram, took.Seconds(), traceID)
	}
}

// CueConfidence records how sure a cue is, if it is final and the machine wrote it.
func (m *Metrics) CueConfidence(cue *pb.Cue) {
	aired := m.aired.WithLabelValues(cue.GetHeader().GetChannel())
	if cue.GetFinal() && cue.GetText() != "" && !cue.GetEdited() {
		observe(aired, float64(cue.GetConfidence()), TraceID(cue.GetHeader()))
	}
}

// observe counts what is negative or no number as zero: a sum that falls reads as a restart, and NaN would stay in it.
func observe(histogram prometheus.Observer, value float64, traceID string) {
	if !(value > 0) {
		value = 0
	}
	var exemplar prometheus.Labels
	if id, err := hex.DecodeString(traceID); err == nil && len(id) == 16 && [16]byte(id) != [16]byte{} {
		exemplar = prometheus.Labels{"trace_id": traceID}
	}
	histogram.(prometheus.ExemplarObserver).ObserveWithExemplar(value, exemplar)
}
