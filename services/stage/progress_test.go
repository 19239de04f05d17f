package stage

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	pb "signwire/proto/signwire/v1"
)

func TestAStageIsWorkingOnlyWhileItDelivers(t *testing.T) {
	s := wire(t).reporter(NameFsdetect).worksOn("poses")
	after := func(pause time.Duration) *pb.Status {
		s.progress.at = s.progress.at.Add(-pause)
		return s.status()
	}
	require.Equal(t, pb.State_STATE_DEGRADED, after(longestIdle+time.Second).GetState())
	require.Contains(t, s.status().GetDetail(), "no poses")

	done := s.work()
	require.Equal(t, pb.State_STATE_DOWN, after(longestWork+time.Second).GetState())
	require.Contains(t, s.status().GetDetail(), "stuck")
	done()
	require.Equal(t, pb.State_STATE_WORKING, s.status().GetState())

	s.set(pb.State_STATE_OVERLOADED, "too slow to decode")
	require.Equal(t, pb.State_STATE_OVERLOADED, after(time.Hour).GetState())
	s.result(errors.New("the model broke"))
	require.Equal(t, "the model broke", after(time.Hour).GetDetail())
}
