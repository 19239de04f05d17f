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
	vitals             *Vitals
	channel, stage     string
	waitName, workName string
	wait, work         prometheus.Observer
}

// Stamper returns the stamper of a stage.
func (m *Metrics) Stamper(channel, stage string) Stamper {
	return Stamper{
		vitals: m.Vitals, channel: channel, stage: stage, waitName: stage + TimingWait, workName: stage + TimingWork,
		wait: m.wait.WithLabelValues(channel, stage), work: m.work.WithLabelValues(channel, stage),
	}
}

// Follow returns the header of a message that follows from cause and is finished now. It keeps the cause's
// media time, capture time, trace context and links, and adds this stage's stamp. Both times must be readings of this
// process's clock, never estimates, or the stamps of a trace fall out of order.
func (s Stamper) Follow(cause *pb.Header, received, started time.Time) *pb.Header {
	finished := time.Now()
	s.Observe(received, started, finished)
	return following(cause, s.vitals.Stamp(s.stage, received, started, finished))
}

// FollowHeld is Follow for a result that was computed earlier, and has been held back since.
func (s Stamper) FollowHeld(cause *pb.Header, received, started, worked time.Time) *pb.Header {
	s.Observe(received, started, worked)
	stamp := s.vitals.Stamp(s.stage, received, started, time.Now())
	stamp.Worked = timestamppb.New(worked)
	return following(cause, stamp)
}

// Observe times work that gives no message of its own.
func (s Stamper) Observe(received, started, finished time.Time) {
	wait, work := started.Sub(received), finished.Sub(started)
	s.wait.Observe(wait.Seconds())
	s.work.Observe(work.Seconds())
	s.vitals.Timed(s.channel, s.waitName, wait)
	s.vitals.Timed(s.channel, s.workName, work)
}

func following(cause *pb.Header, stamp *pb.Stamp) *pb.Header {
	return &pb.Header{
		MediaTime: cause.GetMediaTime(), CaptureTime: cause.GetCaptureTime(), Traceparent: cause.GetTraceparent(),
		Stamps: append(slices.Clip(cause.GetStamps()), stamp), Links: cause.GetLinks(),
	}
}

// Stamp returns a stamp of this process's, and counts it in no metric.
func (v *Vitals) Stamp(stage string, received, started, finished time.Time) *pb.Stamp {
	stamp := &pb.Stamp{
		Stage: stage, Host: v.host, Replica: v.replica,
		Received: timestamppb.New(received), Started: timestamppb.New(started), Finished: timestamppb.New(finished),
	}
	if paused, resumed, found := v.pauses.last(finished); found {
		stamp.Paused, stamp.Resumed = timestamppb.New(paused), timestamppb.New(resumed)
	}
	return stamp
}

// Skews lists the clocks in some stamps that are not known to agree with this process's.
func (v *Vitals) Skews(stamps []*pb.Stamp) (skews []*pb.Skew) {
	for _, stamp := range stamps {
		replica := stamp.GetReplica()
		if replica == v.replica || slices.ContainsFunc(skews, func(s *pb.Skew) bool { return s.GetReplica() == replica }) {
			continue
		}
		if skew := v.Clocks.Skew(replica); skew.GetAhead() == nil || skew.GetAhead().AsDuration() != 0 {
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
