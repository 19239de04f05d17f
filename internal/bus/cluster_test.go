package bus

import (
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	pb "signwire/proto/signwire/v1"
	"signwire/test/bustest"
)

func TestClusterKeepsEverythingThroughALostLeaderAndARestart(t *testing.T) {
	t.Parallel()
	cluster, ctx := bustest.StartCluster(t), t.Context()
	persist := func(attempt func() error) error { return retry(ctx, attempt, ignore) }

	// Replicas that start together race to create everything, and disagree on how.
	replicas, faults := make([]Channel, 4), make([]error, 4)
	var racing sync.WaitGroup
	for i := range replicas {
		bus, err := Join(Options{Addresses: cluster.URL, Keep: time.Duration(i) * time.Hour}, &tally{drops: map[string]int{}}, quiet)
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, bus.Close()) })
		c, _ := bus.Channel(fmt.Sprint("c", i))
		replicas[i] = c.Under(Lease{Stage: "captioner", Number: 1})
		racing.Go(func() {
			faults[i] = errors.Join(
				replicas[i].Publisher(Cue).Store(ctx, &pb.Cue{Header: &pb.Header{}, Id: "first"}, ignore),
				replicas[i].SetSettings(ctx, &pb.Settings{Held: true}, ignore),
				persist(func() error { return c.SaveState(ctx, "gate", &pb.Cue{Id: "place"}) }),
				persist(func() error { return c.SetOrigin(ctx, time.Now()) }),
			)
		})
	}
	racing.Wait()
	require.NoError(t, errors.Join(faults...))
	owner := replicas[0]
	require.NoError(t, persist(func() error { return lists().open(ctx, owner.bus) }))
	require.NoError(t, persist(func() error { return owner.bus.Leases("ingest").bucket().open(ctx, owner.bus.control) }))
	copies := map[string]int{}
	for stream := range owner.bus.streams.ListStreams(ctx).Info() {
		copies[stream.Config.Name] = stream.Config.Replicas
	}
	require.Equal(t, map[string]int{
		"signwire-record-v1": 3, "KV_signwire-settings-v1": 3, "KV_signwire-state-v1": 3,
		"KV_signwire-origins-v1": 3, "KV_signwire-channels-v1": 3, "KV_signwire-leases-v1": 3,
	}, copies)

	raced, _ := join(t, cluster.URL)
	successor, _ := join(t, cluster.URL)
	requireCompleteReplayAfterClaim(t, raced, successor)

	leader := cluster.Leader(recordStream)
	leader.Stop()
	storeCue(t, owner, "without a server")
	for _, server := range cluster.Servers {
		server.Stop()
	}
	for _, server := range cluster.Servers {
		server.Resume()
	}
	storeCue(t, owner, "after a restart")

	var ids []string
	require.NoError(t, persist(func() error {
		ids = nil
		return Replay(ctx, owner, Cue, time.Time{}, func(d Delivery[*pb.Cue]) bool { ids = append(ids, d.Message.Id); return true })
	}))
	require.Equal(t, []string{"first", "without a server", "after a restart"}, ids)
	settings, err := owner.Settings(ctx, ignore)
	require.NoError(t, err)
	require.True(t, settings.Held)
}

func TestCopiesThatALoneServerCannotKeepAreNamed(t *testing.T) {
	t.Parallel()
	bus, err := Join(Options{Addresses: bustest.Start(t).URL, Copies: 3}, nil, quiet)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, bus.Close()) })
	_, err = bus.record(t.Context())
	require.ErrorContains(t, err, "cannot be made in 3 copies, which --nats-replicas sets")
}

func TestCopiesAreAddedToAStreamOnlyWhenAskedFor(t *testing.T) {
	t.Parallel()
	cluster := bustest.StartCluster(t)
	for _, step := range []struct{ given, want int }{{1, 1}, {0, 1}, {3, 3}, {1, 3}} {
		bus, err := Join(Options{Addresses: cluster.URL, Copies: step.given}, nil, quiet)
		require.NoError(t, err)
		require.Eventually(t, func() bool {
			stream, err := bus.record(t.Context())
			return err == nil && stream.CachedInfo().Config.Replicas == step.want
		}, patience, recordRetry, "given %d", step.given)
		require.NoError(t, bus.Close())
	}
}
