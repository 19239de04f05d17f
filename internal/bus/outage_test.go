package bus

import (
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"

	pb "signwire/proto/signwire/v1"
	"signwire/test/bustest"
)

// TestOutageLongerThanTheDefaultRetries hurries the attempts, and runs a client with the library's defaults
// beside ours: the outage lasts until that one has given up.
func TestOutageLongerThanTheDefaultRetries(t *testing.T) {
	t.Parallel()
	server := bustest.Start(t)
	var attempts atomic.Int64
	hurry := func(int) time.Duration { return 5 * time.Millisecond }
	bus, err := connect(Options{Addresses: server.URL}, &tally{drops: map[string]int{}}, quiet,
		nats.CustomReconnectDelay(func(n int) time.Duration { attempts.Add(1); return hurry(n) }))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, bus.Close()) })
	plain, err := nats.Connect(server.URL, nats.CustomReconnectDelay(hurry))
	require.NoError(t, err)
	t.Cleanup(plain.Close)

	channel, err := bus.Channel("news")
	require.NoError(t, err)
	poses, err := Subscribe[pb.Pose](t.Context(), channel, Pose, 3)
	require.NoError(t, err)
	require.NoError(t, channel.ServeCatchUp(t.Context(), func() []*pb.Video { return []*pb.Video{{}} }))
	sentences, _ := follow(t, channel, Place{Stored: time.Now().Add(-time.Hour)})
	storeCue(t, channel, "before")

	server.Stop()
	var storing sync.WaitGroup
	t.Cleanup(storing.Wait)
	storing.Go(func() {
		_ = channel.Publisher(Sentence).Store(t.Context(), &pb.Sentence{Header: &pb.Header{}, Id: "meanwhile"}, func(error) {})
	})
	require.Eventually(t, func() bool { return plain.IsClosed() && attempts.Load() > 2*nats.DefaultMaxReconnect }, patience, time.Millisecond)
	require.ErrorContains(t, bus.Err(), "not connected to NATS")

	server.Resume()
	require.Equal(t, "meanwhile", receive(t, sentences).Id)
	channel.Publisher(Pose).Publish(&pb.Pose{Header: &pb.Header{}, Width: 7})
	require.EqualValues(t, 7, receive(t, poses).Width)
	answer, err := channel.CatchUp(t.Context())
	require.NoError(t, err)
	require.Len(t, answer.Message, 1)
	storeCue(t, channel, "after")
	require.Equal(t, []string{"before", "after"}, storedCues(t, channel))
}

func TestReplayMakesUpForMessagesLostOnTheWay(t *testing.T) {
	t.Parallel()
	channel, _ := join(t, "")
	var want, got []string
	for i := range 2*replayBatch + 10 {
		want = append(want, strconv.Itoa(i))
		storeCue(t, channel, want[i])
	}
	stream, err := channel.bus.record(t.Context())
	require.NoError(t, err)
	require.NoError(t, Replay(t.Context(), channel, Cue, time.Time{}, func(d Delivery[*pb.Cue]) bool {
		got = append(got, d.Message.Id)
		if len(got) == replayBatch {
			// These go where the end of a slow fetch would: to nobody.
			consumer, err := stream.Consumer(t.Context(), <-stream.ConsumerNames(t.Context()).Name())
			require.NoError(t, err)
			_, err = consumer.Next()
			require.NoError(t, err)
		}
		return true
	}))
	require.Equal(t, want, got)
}
