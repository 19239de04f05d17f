package telemetry

import (
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	pb "signwire/proto/signwire/v1"
	"signwire/services/pipeline"
)

// Status records how one of this process's stages is doing.
func (m *Metrics) Status(channel string, status *pb.Status) {
	stage, state := status.GetStage(), status.GetState()
	up := state == pb.State_STATE_WORKING || state == pb.State_STATE_DEGRADED
	m.up.WithLabelValues(channel, stage).Set(oneIf(up))
	if stage == pipeline.Ingest {
		m.feed.WithLabelValues(channel).Set(oneIf(up))
	}
	for number, name := range pb.State_name {
		if number != 0 {
			m.state.WithLabelValues(channel, stage, labelOf(name)).Set(oneIf(pb.State(number) == state))
		}
	}
	for number, name := range pb.Ability_name {
		if slices.Contains(status.GetLost(), pb.Ability(number)) {
			m.lost.WithLabelValues(channel, stage, labelOf(name)).Set(1)
		} else {
			m.lost.DeleteLabelValues(channel, stage, labelOf(name))
		}
	}
}

// Stopped removes a stage's gauges, which would otherwise contradict those of its next owner.
func (m *Metrics) Stopped(channel, stage string) {
	for _, gauge := range []*prometheus.GaugeVec{m.up, m.state, m.lost} {
		gauge.DeletePartialMatch(prometheus.Labels{"channel": channel, "stage": stage})
	}
	switch stage {
	case pipeline.Ingest:
		m.feed.DeleteLabelValues(channel)
	case pipeline.Tracker:
		m.signer.DeleteLabelValues(channel)
	}
}

// Pose records whether the tracker has a signer, and whether they are signing.
func (m *Metrics) Pose(channel string, pose *pb.Pose) {
	signer := "signing"
	if pose.GetSigner() == nil {
		signer = "absent"
	} else if !pose.GetActive() {
		signer = "resting"
	}
	m.signer.WithLabelValues(channel).Set(oneIf(pose.GetSigner() != nil))
	m.signing.WithLabelValues(channel, signer).Inc()
}

// Word records the confidence of a final spelling or a sign.
func (m *Metrics) Word(channel string, word *pb.Word) {
	kind := "spelling"
	if word.GetSign() != nil {
		kind = "sign"
	}
	observe(m.read.WithLabelValues(channel, kind), float64(word.GetConfidence()), "")
}

// Notice records what viewers are being told, as package captioner names it.
func (m *Metrics) Notice(channel, notice string) {
	for _, known := range [...]string{"live", "not-captioned", "captions-down", "overloaded", "held", "filling", "feed-down"} {
		m.notice.WithLabelValues(channel, known).Set(oneIf(known == notice))
	}
}

// ClockSkew records the largest offset of any replica's clock from this one's.
func (m *Metrics) ClockSkew(largest time.Duration) {
	m.skew.WithLabelValues().Set(largest.Abs().Seconds())
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
