package fleetstatus

import (
	"context"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/telemetry"
	"signwire/test/bustest"
)

const patience = 2 * time.Minute

// join starts a process whose clock is some way ahead of the machine's.
func join(t *testing.T, nats *bustest.Server, name string, ahead time.Duration, stages ...string) (_ *Poller, stop func()) {
	metrics := telemetry.NewMetrics()
	metrics.SetReplica(name)
	connection, err := bus.Join(bus.Options{Addresses: nats.URL}, metrics, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	c := New(connection, metrics, stages, func() time.Time { return time.Now().Add(ahead) })
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = c.Run(ctx, stages[0] == "captioner")
	}()
	stop = func() {
		cancel()
		<-ended
		_ = connection.Close()
	}
	t.Cleanup(stop)
	return c, stop
}

func (c *Poller) awaitMembers(t *testing.T, count int) {
	require.Eventually(t, func() bool { return len(c.members()) == count }, patience, 10*time.Millisecond)
}

func TestAPollerAddsUpTheFleetAndSaysWhoIsSilent(t *testing.T) {
	t.Parallel()
	nats := bustest.Start(t)
	tracker, stopTracker := join(t, nats, "tracker-a", 3*time.Minute, "tracker")
	other, _ := join(t, nats, "captioner-b", 0, "captioner")
	asked, _ := join(t, nats, "captioner-a", 0, "captioner")
	asked.awaitMembers(t, 3)

	now := time.Now()
	tracker.metrics.Stamper("news", "tracker").Observe(now, now.Add(4*time.Millisecond), now.Add(34*time.Millisecond))
	for range 3 {
		tracker.metrics.Dropped("news", "pose", "overload")
	}
	other.metrics.Viewers("news", 5)
	asked.metrics.Viewers("news", 2)
	other.metrics.CueShown("news", true, 900*time.Millisecond, "")
	asked.metrics.CueShown("news", true, 100*time.Millisecond, "")
	heard := map[string]map[string]Stage{"news": {"tracker": {Owner: "tracker-a", State: "degraded", Detail: "slow"}}}
	var fleet Fleet
	require.Eventually(t, func() bool {
		tracker.metrics.Published("news", "pose")
		fleet = asked.Poll(t.Context(), heard)
		return fleet.Channels[0].Poses > 0 && fleet.Channels[0].Viewers == 7
	}, patience, 40*time.Millisecond)

	news := fleet.Channels[0]
	require.Equal(t, []Drop{{Replica: "tracker-a", Kind: "pose", Reason: "overload", Count: 3}}, news.Drops)
	require.InEpsilon(t, 100*time.Millisecond, time.Duration(news.Latency["screen"].P50), 0.05)
	require.InEpsilon(t, 900*time.Millisecond, time.Duration(news.Latency["screen"].P95), 0.05)
	require.Equal(t, Stage{Name: "ingest", State: "down", Detail: "not heard from", Parts: []Part{}}, news.Stages[0])
	require.Equal(t, "tracker-a", news.Stages[1].Owner)
	require.Equal(t, news.Poses, news.Stages[1].Rate)
	require.InEpsilon(t, 30*time.Millisecond, time.Duration(news.Stages[1].Parts[0].Work.P50), 0.05)
	require.Zero(t, *fleet.Replicas[1].Ahead)
	require.InDelta(t, 3*time.Minute, time.Duration(*fleet.Replicas[2].Ahead), float64(*fleet.Replicas[2].Doubt))

	stopTracker()
	gone := asked.Poll(t.Context(), heard).Replicas[2]
	require.Equal(t, "tracker-a", gone.Name)
	require.True(t, gone.Silent)

	nats.Stop()
	require.Eventually(t, func() bool { return asked.bus.Err() != nil }, patience, 10*time.Millisecond)
	alone := asked.Poll(t.Context(), heard)
	require.Contains(t, alone.Fault, "not connected to NATS")
	require.EqualValues(t, 2, alone.Channels[0].Viewers)
}

func TestAnswersTooLargeForOneMessageDoNotMix(t *testing.T) {
	t.Parallel()
	const channels = 300
	nats := bustest.Start(t)
	for _, name := range []string{"a", "b"} {
		c, _ := join(t, nats, name, 0, "tracker")
		for i := range channels {
			c.metrics.Dropped(fmt.Sprintf("%04000d", i), "video", "awaiting_keyframe")
		}
		require.Greater(t, proto.Size(c.answer(&pb.RollCall{Figures: true})), 1<<20)
	}
	asked, _ := join(t, nats, "c", 0, "captioner")
	asked.awaitMembers(t, 3)
	require.Eventually(t, func() bool {
		answered, _, _ := asked.gather(t.Context())
		count := 0
		for _, presence := range answered {
			count += len(presence.GetChannels())
		}
		return count == 2*channels
	}, patience, 10*time.Millisecond)
}
