package stage_test

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/pipeline"
	"signwire/services/stage"
	"signwire/test/stagetest"
	"signwire/test/testkit"
)

func TestOnlyATrackerOnThisHostIsGivenWayTo(t *testing.T) {
	w := stagetest.Wire(t)
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	sheds, err := stage.FollowShedding(t.Context(), w, &running)
	require.NoError(t, err)
	statuses := w.Bus.Publisher(bus.Status)
	statuses.Publish(&pb.Status{Header: &pb.Header{}, Stage: pipeline.Tracker, Host: w.Metrics.Host() + "-2", Shed: pb.Shed_SHED_PARTIALS})
	tracker := w.Reporter(pipeline.Tracker)
	tracker.AskToShed(pb.Shed_SHED_TEXT)
	running.Go(func() { tracker.Run(t.Context()) })
	require.Eventually(t, func() bool { return sheds(pb.Shed_SHED_DESCRIPTIONS) }, testkit.Patience, time.Millisecond)
	require.True(t, sheds(pb.Shed_SHED_TEXT))
	require.False(t, sheds(pb.Shed_SHED_PARTIALS))
}
