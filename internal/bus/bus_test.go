package bus

import (
	"bytes"
	"context"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "signwire/proto/signwire/v1"
	"signwire/test/bustest"
)

const patience = time.Minute

type tally struct {
	mutex sync.Mutex
	drops map[string]int
}

func (*tally) Published(_, _ string) {}

func (*tally) Queue(context.Context, string, string, int, func() int) {}

func (t *tally) Dropped(_, _, reason string) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.drops[reason]++
}

func (t *tally) await(tb testing.TB, reason string, count int) {
	tb.Helper()
	require.Eventually(tb, func() bool {
		t.mutex.Lock()
		defer t.mutex.Unlock()
		return t.drops[reason] == count
	}, patience, time.Millisecond)
}

// join connects to a server, or embeds one if the address is empty.
func join(t *testing.T, address string) (Channel, *tally) {
	t.Helper()
	counter, log := &tally{drops: map[string]int{}}, slog.New(slog.DiscardHandler)
	var bus *Bus
	var err error
	if address == "" {
		bus, err = Embed(Store{}, counter, log)
	} else {
		bus, err = Join(Options{Addresses: address}, counter, log)
	}
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, bus.Close()) })
	channel, err := bus.Channel("news")
	require.NoError(t, err)
	return channel, counter
}

func receive[M any](t *testing.T, queue <-chan Delivery[M]) M {
	t.Helper()
	select {
	case delivery := <-queue:
		return delivery.Message
	case <-time.After(patience):
		require.FailNow(t, "nothing came")
		panic("unreachable")
	}
}

func TestKeyframeAboveThePayloadLimitArrivesLiveAndOnRequest(t *testing.T) {
	channel, _ := join(t, "")
	_, err := channel.CatchUp(t.Context())
	require.ErrorIs(t, err, nats.ErrNoResponders)

	queue, err := Subscribe[pb.Video](t.Context(), channel, Video, 4)
	require.NoError(t, err)
	large := &pb.Video{Header: &pb.Header{}, Data: bytes.Repeat([]byte("0123456"), 500_000)}
	channel.Publisher(Video).Publish(large)
	got := receive(t, queue)
	require.True(t, bytes.Equal(large.Data, got.Data))
	require.Equal(t, "news", got.Header.Channel)

	require.NoError(t, channel.ServeCatchUp(t.Context(), func() []*pb.Video { return []*pb.Video{large, large} }))
	asked := time.Now()
	answer, err := channel.CatchUp(t.Context())
	require.NoError(t, err)
	require.False(t, answer.Received.Before(asked))
	require.Len(t, answer.Message, 2)
	require.True(t, bytes.Equal(large.Data, answer.Message[1].Data))
}

func TestOnlyTheSlowSubscriberLosesAndKeepsTheNewest(t *testing.T) {
	channel, counter := join(t, "")
	slow, err := Subscribe[pb.Pose](t.Context(), channel, Pose, 3)
	require.NoError(t, err)
	quick, err := Subscribe[pb.Pose](t.Context(), channel, Pose, 3)
	require.NoError(t, err)
	publisher := channel.Publisher(Pose)
	for sequence := range uint64(10) {
		publisher.Publish(&pb.Pose{Header: &pb.Header{}})
		require.Equal(t, sequence+1, receive(t, quick).Header.Sequence)
	}
	counter.await(t, "queue_full", 7)
	require.EqualValues(t, 8, receive(t, slow).Header.Sequence)
}

func TestMalformedMessagesAreCountedAndSkipped(t *testing.T) {
	channel, counter := join(t, "")
	queue, err := Subscribe[pb.Pose](t.Context(), channel, Pose, 3)
	require.NoError(t, err)
	for _, part := range []string{"", "x", "5/9", "0/99999999999", "0/1", "-1/-1"} {
		bad := &nats.Msg{Subject: channel.subject(Pose), Header: nats.Header{partHeader: {part}}, Data: []byte{0xff, 0xff}}
		require.NoError(t, channel.bus.conn.PublishMsg(bad))
	}
	channel.Publisher(Pose).Publish(&pb.Pose{Header: &pb.Header{}, Width: 7})
	require.EqualValues(t, 7, receive(t, queue).Width)
	counter.await(t, "malformed", 6)
}

// follow reads sentences from a place. stop returns the place that it has reached.
func follow(t *testing.T, channel Channel, place Place) (queue chan Delivery[*pb.Sentence], stop func() Place) {
	queue = make(chan Delivery[*pb.Sentence], 10)
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		channel.Follow(ctx, place, func(input Input) {
			if input.Sentence != nil {
				place = input.Place
				queue <- Delivery[*pb.Sentence]{Message: input.Sentence}
			}
		})
	})
	t.Cleanup(running.Wait)
	return queue, func() Place { cancel(); running.Wait(); return place }
}

func TestRecordIsFollowedFromAPlaceAndReplayed(t *testing.T) {
	channel, _ := join(t, "")
	publisher := channel.Publisher(Sentence)
	store := func(id string) {
		require.NoError(t, publisher.Store(t.Context(), &pb.Sentence{Header: &pb.Header{}, Id: id}, func(error) {}))
	}
	queue, stop := follow(t, channel, Place{Stored: time.Now().Add(-time.Hour)})
	store("a")
	store("b")
	require.Equal(t, "a", receive(t, queue).Id)
	require.Equal(t, "b", receive(t, queue).Id)
	place := stop()

	between := time.Now()
	store("c")
	queue, _ = follow(t, channel, place)
	require.Equal(t, "c", receive(t, queue).Id)

	for since, want := range map[time.Time]string{{}: "abc", between: "c", between.AddDate(500, 0, 0): ""} {
		var ids string
		require.NoError(t, Replay(t.Context(), channel, Sentence, since, func(d Delivery[*pb.Sentence]) bool { ids += d.Message.Id; return true }))
		require.Equal(t, want, ids)
	}
}

func TestEverythingComesBackAfterNATSWasAway(t *testing.T) {
	server := bustest.Start(t)
	channel, counter := join(t, server.URL)
	require.Negative(t, channel.bus.conn.Opts.MaxReconnect, "the default gives up after 60 attempts")
	poses, err := Subscribe[pb.Pose](t.Context(), channel, Pose, 3)
	require.NoError(t, err)
	sentences, _ := follow(t, channel, Place{Stored: time.Now().Add(-time.Hour)})

	server.Stop()
	require.Eventually(t, func() bool { return channel.bus.Err() != nil }, patience, time.Millisecond)
	publisher := channel.Publisher(Pose)
	publisher.Publish(&pb.Pose{Header: &pb.Header{}})
	counter.await(t, "unsent", 1)

	restart := sync.OnceFunc(server.Restart)
	require.NoError(t, channel.Publisher(Sentence).Store(t.Context(), &pb.Sentence{Header: &pb.Header{}, Id: "kept"}, func(err error) {
		require.ErrorContains(t, err, "the record is out of reach")
		restart()
	}))
	require.Equal(t, "kept", receive(t, sentences).Id)
	publisher.Publish(&pb.Pose{Header: &pb.Header{}})
	require.EqualValues(t, 2, receive(t, poses).Header.Sequence, "the stale pose is not delivered")
}

func TestOriginIsKept(t *testing.T) {
	channel, _ := join(t, "")
	origin, err := channel.Origin(t.Context())
	require.NoError(t, err)
	require.Zero(t, origin)
	now := time.Now()
	require.NoError(t, channel.SetOrigin(t.Context(), now))
	origin, err = channel.Origin(t.Context())
	require.NoError(t, err)
	require.True(t, now.Equal(origin))
}

func TestNamesAndAddressesAreChecked(t *testing.T) {
	for _, name := range []string{"", "a.b", "*", ">", "a b", "-a", "a\n", "é"} {
		_, err := new(Bus).Channel(name)
		require.ErrorContains(t, err, "cannot name a channel")
	}
	_, err := Join(Options{Addresses: "nats://user:hunter%zz@127.0.0.1:1"}, nil, nil)
	require.ErrorContains(t, err, "nats://***@127.0.0.1:1")
	require.NotContains(t, err.Error(), "hunter")
}

func TestCursor(t *testing.T) {
	var cursor Cursor
	step := func(sequence uint64, at time.Duration) Step {
		return cursor.Advance(&pb.Header{Sequence: sequence, MediaTime: durationpb.New(at)})
	}
	require.Equal(t, []Step{Next, Next, Gap, Gap, Rewind}, []Step{step(5, 10), step(6, 11), step(8, 12), step(1, 13), step(2, 0)})
}
