package stage

import (
	"errors"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	pb "signwire/proto/signwire/v1"
	"signwire/services/pipeline"
	"signwire/services/telemetry"
)

func TestAStageIsWorkingOnlyWhileItDelivers(t *testing.T) {
	s := Wiring{Metrics: telemetry.NewMetrics(), Log: slog.New(slog.DiscardHandler)}.Reporter(pipeline.Fsdetect).WorksOn("poses")
	after := func(pause time.Duration) *pb.Status {
		s.progress.at = s.progress.at.Add(-pause)
		return s.status()
	}
	require.Equal(t, pb.State_STATE_DEGRADED, after(longestIdle+time.Second).GetState())
	require.Contains(t, s.status().GetDetail(), "no poses")

	done := s.Work()
	require.Equal(t, pb.State_STATE_DOWN, after(longestWork+time.Second).GetState())
	require.Contains(t, s.status().GetDetail(), "stuck")
	done()
	require.Equal(t, pb.State_STATE_WORKING, s.status().GetState())

	s.Set(pb.State_STATE_OVERLOADED, "too slow to decode")
	require.Equal(t, pb.State_STATE_OVERLOADED, after(time.Hour).GetState())
	s.Result(errors.New("the model broke"))
	require.Equal(t, "the model broke", after(time.Hour).GetDetail())
}
