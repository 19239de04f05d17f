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

// Stamper records one stage's work on one channel.
type Stamper struct {
	metrics    *Metrics
	stage      string
	wait, work prometheus.Observer
}

// Stamper returns the stamper of a stage.
func (m *Metrics) Stamper(channel, stage string) Stamper {
	return Stamper{
		metrics: m, stage: stage,
		wait: m.wait.WithLabelValues(channel, stage), work: m.work.WithLabelValues(channel, stage),
	}
}

// Follow returns the header of a message that follows from cause and is finished now. It keeps the cause's
// media time, capture time, trace context and links, and adds this stage's stamp. Both times must come from this
// process's clock, never estimates, or the stamps of a trace fall out of order.
func (s Stamper) Follow(cause *pb.Header, received, started time.Time) *pb.Header {
	finished := time.Now()
	s.Observe(received, started, finished)
	return following(cause, s.metrics.Stamp(s.stage, received, started, finished))
}

// FollowHeld is Follow for a result that was computed earlier, and has been held back since.
func (s Stamper) FollowHeld(cause *pb.Header, received, started, worked time.Time) *pb.Header {
	s.Observe(received, started, worked)
	stamp := s.metrics.Stamp(s.stage, received, started, time.Now())
	stamp.Worked = timestamppb.New(worked)
	return following(cause, stamp)
}

// Observe times work that gives no message of its own.
func (s Stamper) Observe(received, started, finished time.Time) {
	s.wait.Observe(started.Sub(received).Seconds())
	s.work.Observe(finished.Sub(started).Seconds())
}

func following(cause *pb.Header, stamp *pb.Stamp) *pb.Header {
	return &pb.Header{
		MediaTime: cause.GetMediaTime(), CaptureTime: cause.GetCaptureTime(), Traceparent: cause.GetTraceparent(),
		Stamps: append(slices.Clip(cause.GetStamps()), stamp), Links: cause.GetLinks(),
	}
}

// Stamp returns a stamp of this process's, and counts it in no metric.
func (m *Metrics) Stamp(stage string, received, started, finished time.Time) *pb.Stamp {
	stamp := &pb.Stamp{
		Stage: stage, Host: m.host, Replica: m.replica,
		Received: timestamppb.New(received), Started: timestamppb.New(started), Finished: timestamppb.New(finished),
	}
	if paused, resumed, found := m.pauses.last(finished); found {
		stamp.Paused, stamp.Resumed = timestamppb.New(paused), timestamppb.New(resumed)
	}
	return stamp
}

// Skews lists the clocks in some stamps that are not known to agree with this process's.
func (m *Metrics) Skews(stamps []*pb.Stamp) (skews []*pb.Skew) {
	for _, stamp := range stamps {
		replica := stamp.GetReplica()
		if replica == m.replica || slices.ContainsFunc(skews, func(s *pb.Skew) bool { return s.GetReplica() == replica }) {
			continue
		}
		if skew := m.Clocks.Skew(replica); skew.GetAhead() == nil || skew.GetAhead().AsDuration() != 0 {
			skews = append(skews, skew)
		}
	}
	return skews
}

// NewTraceparent returns a fresh W3C trace context.
func NewTraceparent() string {
	var ids [24]byte
	_, _ = rand.Read(ids[:]) // It never fails.
	return fmt.Sprintf("00-%x-%x-01", ids[:16], ids[16:])
}
