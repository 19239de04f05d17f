package telemetry

import (
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "signwire/proto/signwire/v1"
)

// StageDesk stamps a cue that did not air as its sentence came. Its waiting is on purpose: for the picture, or for an operator.
const StageDesk = "desk"

// Stamper records one stage's work on one channel.
type Stamper struct {
	stage, host string
	wait, work  prometheus.Observer
}

// Stamper returns the stamper of a stage.
func (m *Metrics) Stamper(channel, stage string) Stamper {
	return Stamper{stage: stage, host: m.host, wait: m.wait.WithLabelValues(channel, stage), work: m.work.WithLabelValues(channel, stage)}
}

// Follow returns the header of a message that follows from cause and is finished now. It keeps the cause's
// media time, capture time and trace context, and adds this stage's stamp. Both times must be readings of this
// process's clock, never estimates, or the stamps of a trace fall out of order.
func (s Stamper) Follow(cause *pb.Header, received, started time.Time) *pb.Header {
	finished := time.Now()
	s.Observe(received, started, finished)
	stamp := &pb.Stamp{
		Stage: s.stage, Host: s.host,
		Received: timestamppb.New(received), Started: timestamppb.New(started), Finished: timestamppb.New(finished),
	}
	return &pb.Header{
		MediaTime: cause.GetMediaTime(), CaptureTime: cause.GetCaptureTime(), Traceparent: cause.GetTraceparent(),
		Stamps: append(slices.Clip(cause.GetStamps()), stamp),
	}
}

// Observe times work that gives no message of its own.
func (s Stamper) Observe(received, started, finished time.Time) {
	s.wait.Observe(started.Sub(received).Seconds())
	s.work.Observe(finished.Sub(started).Seconds())
}

// NewTraceparent returns a fresh W3C trace context.
func NewTraceparent() string {
	var ids [24]byte
	_, _ = rand.Read(ids[:]) // It never fails.
	return fmt.Sprintf("00-%x-%x-01", ids[:16], ids[16:])
}
