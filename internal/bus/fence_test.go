package bus

import (
	"bytes"
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	pb "signwire/proto/signwire/v1"
	"signwire/test/bustest"
)

func ignore(error) {}

func TestASuccessorsStatusShutsOutEveryLiveKindOfItsPredecessor(t *testing.T) {
	t.Parallel()
	channel, counter := join(t, "")
	old, next := channel.Under(Lease{Stage: "tracker", Number: 1}), channel.Under(Lease{Stage: "tracker", Number: 2})
	poses, err := Subscribe[pb.Pose](t.Context(), channel, Pose, 9)
	require.NoError(t, err)
	statuses, err := Subscribe[pb.Status](t.Context(), channel, Status, 9)
	require.NoError(t, err)
	publish := func(from Channel) { from.Publisher(Pose).Publish(&pb.Pose{Header: &pb.Header{}}) }

	publish(old)
	require.EqualValues(t, 1, receive(t, poses).Header.Lease)
	next.Publisher(Status).Publish(&pb.Status{Header: &pb.Header{}})
	receive(t, statuses)
	publish(old)
	publish(next)
	publish(channel)
	require.EqualValues(t, 2, receive(t, poses).Header.Lease)
	require.Zero(t, receive(t, poses).Header.Lease, "a sender that needs no lease is not fenced")
	counter.await(t, "fenced", 1)

	channel.Under(Lease{Stage: "ingest", Number: 1}).Publisher(Status).Publish(&pb.Status{Header: &pb.Header{}, Stage: "ingest"})
	require.Equal(t, "ingest", receive(t, statuses).Stage, "each stage has its own numbers")
}

func TestOnlyTheOwnersCatchUpIsTaken(t *testing.T) {
	t.Parallel()
	channel, counter := join(t, "")
	old, next := channel.Under(Lease{Stage: "ingest", Number: 1}), channel.Under(Lease{Stage: "ingest", Number: 2})
	videos, err := Subscribe[pb.Video](t.Context(), channel, Video, 1)
	require.NoError(t, err)
	next.Publisher(Video).Publish(&pb.Video{Header: &pb.Header{}})
	receive(t, videos)

	frames := func(fill string) []*pb.Video { return []*pb.Video{{Data: bytes.Repeat([]byte(fill), 1_500_000)}} }
	refused := make(chan struct{})
	require.NoError(t, old.ServeCatchUp(t.Context(), func() []*pb.Video { return frames("o") }))
	require.NoError(t, next.ServeCatchUp(t.Context(), func() []*pb.Video { <-refused; return frames("n") }))
	var asking sync.WaitGroup
	var answer Delivery[[]*pb.Video]
	asking.Go(func() { answer, err = channel.CatchUp(t.Context()) })
	counter.await(t, "fenced", 2)
	close(refused)
	asking.Wait()
	require.NoError(t, err)
	require.True(t, proto.Equal(frames("n")[0], answer.Message[0]))
}

func TestAStrayHighNumberDoesNotFenceTheOwnerForEver(t *testing.T) {
	var f fence
	at, now := post{"news", "tracker"}, time.Now()
	admits := func(wait time.Duration, number uint64) bool {
		now = now.Add(wait)
		return f.admits(at, number, now)
	}
	require.True(t, admits(0, 9))
	require.False(t, admits(time.Hour, 5), "however long it was frozen")
	require.True(t, admits(time.Second, 9))
	require.False(t, admits(fencePatience, 5), "the successor has been heard meanwhile")
	require.False(t, admits(fencePatience/2, 5))
	require.True(t, admits(fencePatience/2, 5))
}

func TestAPredecessorCanStoreNothingOnceItsSuccessorHasClaimed(t *testing.T) {
	t.Parallel()
	channel, counter := join(t, "")
	ctx := t.Context()
	var told uint64
	old := channel.Under(Lease{Stage: "captioner", Number: 1, Superseded: func(by uint64) { told = by }})
	next := channel.Under(Lease{Stage: "captioner", Number: 2})
	storeCue(t, old, "a")
	require.NoError(t, old.SetSettings(ctx, &pb.Settings{Held: true}, ignore))
	require.NoError(t, old.SaveState(ctx, "gate", &pb.Cue{Id: "place"}))

	require.NoError(t, next.Claim(ctx, ignore, Cue))
	_, err := next.Settings(ctx, ignore)
	require.NoError(t, err)
	_, err = next.LoadState(ctx, "gate", &pb.Cue{})
	require.NoError(t, err)
	require.NoError(t, next.SetOrigin(ctx, time.Now()))

	require.ErrorIs(t, old.Publisher(Cue).Store(ctx, &pb.Cue{Header: &pb.Header{}, Id: "late"}, ignore), ErrSuperseded)
	require.ErrorIs(t, old.SetSettings(ctx, &pb.Settings{}, ignore), ErrSuperseded)
	require.ErrorIs(t, old.SaveState(ctx, "gate", &pb.Cue{Id: "late"}), ErrSuperseded)
	require.ErrorIs(t, old.SetOrigin(ctx, time.Now()), ErrSuperseded)
	require.EqualValues(t, 2, told)

	storeCue(t, next, "b")
	require.Equal(t, []string{"a", "b"}, storedCues(t, channel))
	settings, err := channel.ReadSettings(ctx)
	require.NoError(t, err)
	require.True(t, settings.Held)
	var state pb.Cue
	found, err := next.LoadState(ctx, "gate", &state)
	require.NoError(t, err)
	require.True(t, found)
	require.Equal(t, "place", state.Id)
	counter.await(t, "malformed", 0)
}

// storeUntilSuperseded returns the ids that were acknowledged.
func storeUntilSuperseded(ctx context.Context, channel Channel, begun func()) (ids []string, err error) {
	publisher := channel.Publisher(Cue)
	for {
		id := strconv.Itoa(len(ids))
		if err := publisher.Store(ctx, &pb.Cue{Header: &pb.Header{}, Id: id}, ignore); err != nil {
			return ids, err
		}
		ids = append(ids, id)
		begun()
	}
}

// requireCompleteReplayAfterClaim races a successor against an owner that stores as fast as it can.
func requireCompleteReplayAfterClaim(t *testing.T, owner, successor Channel) {
	t.Helper()
	var storing sync.WaitGroup
	var acknowledged []string
	var err error
	begun := make(chan struct{})
	storing.Go(func() {
		acknowledged, err = storeUntilSuperseded(t.Context(), owner.Under(Lease{Stage: "captioner", Number: 1}), sync.OnceFunc(func() { close(begun) }))
	})
	<-begun
	require.NoError(t, successor.Under(Lease{Stage: "captioner", Number: 2}).Claim(t.Context(), ignore, Cue))
	replayed := storedCues(t, successor)
	storing.Wait()
	require.ErrorIs(t, err, ErrSuperseded)
	require.Equal(t, acknowledged, replayed)
}

func TestAReplayAfterAClaimHasAllThatThePredecessorStored(t *testing.T) {
	t.Parallel()
	server := bustest.Start(t)
	owner, _ := join(t, server.URL)
	successor, _ := join(t, server.URL)
	requireCompleteReplayAfterClaim(t, owner, successor)
}

func TestAnOwnerStoresOnAfterNATSHasLostItsStore(t *testing.T) {
	t.Parallel()
	server := bustest.Start(t)
	channel, _ := join(t, server.URL)
	owner := channel.Under(Lease{Stage: "captioner", Number: 7})
	publisher := owner.Publisher(Cue)
	for _, id := range []string{"before", "after"} {
		require.NoError(t, publisher.Store(t.Context(), &pb.Cue{Header: &pb.Header{}, Id: id}, ignore))
		require.NoError(t, owner.SaveState(t.Context(), "gate", &pb.Cue{Id: id}))
		require.Equal(t, []string{id}, storedCues(t, channel))
		server.Stop()
		server.Restart()
	}
}

func TestWhatCanNeverBeStoredIsRefusedAtOnce(t *testing.T) {
	t.Parallel()
	channel, _ := join(t, "")
	large := &pb.Cue{Header: &pb.Header{}, Text: string(bytes.Repeat([]byte("a"), 2<<20))}
	require.ErrorContains(t, channel.Publisher(Cue).Store(t.Context(), large, ignore), "maximum payload")
	large.Text = strings.Repeat("a", largestState)
	require.ErrorContains(t, channel.SaveState(t.Context(), "gate", large), "the limit is")
}

func TestAStateLargerThanAMessageIsKeptWhole(t *testing.T) {
	t.Parallel()
	const payload = 8 << 10
	channel, _ := join(t, bustest.StartWith(t, func(options *server.Options) { options.MaxPayload = payload }).URL)
	owner := channel.Under(Lease{Stage: "captioner", Number: 7})
	for i, size := range []int{5 * payload, 3 * payload, 10, payload} {
		state := &pb.Cue{Text: strings.Repeat(fmt.Sprint(i), size)}
		require.NoError(t, owner.SaveState(t.Context(), "gate", state))
		// An owner that dies while it saves the next.
		must(owner.saveParts(t.Context(), "gate", make([]byte, 6*payload)))
		var loaded pb.Cue
		require.True(t, must(channel.LoadState(t.Context(), "gate", &loaded)))
		require.Equal(t, state.Text, loaded.Text)
	}
}
