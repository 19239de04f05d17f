package bus

import (
	"bytes"
	"strconv"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	pb "signwire/proto/signwire/v1"
)

func FuzzJoiner(f *testing.F) {
	f.Add("0/4", []byte("ab"), "2/4", []byte("cd"))
	f.Add("0/-1", []byte{}, "0/99999999999", []byte("a"))
	f.Fuzz(func(t *testing.T, first string, firstData []byte, second string, secondData []byte) {
		var parts joiner
		add := func(part string, data []byte) ([]byte, bool, error) {
			return parts.add(&nats.Msg{Header: nats.Header{partHeader: {part}}, Data: data})
		}
		_, _, _ = add(first, firstData)
		if data, whole, _ := add(second, secondData); whole {
			require.True(t, bytes.Equal(data, secondData) || bytes.Equal(data, append(bytes.Clone(firstData), secondData...)))
		}
		_, _, _ = add("0/2", []byte("o"))
		data, whole, err := add("1/2", []byte("k"))
		require.NoError(t, err)
		require.True(t, whole)
		require.Equal(t, "ok", string(data), "whatever came before")
	})
}

func FuzzLeaseHeader(f *testing.F) {
	for _, seed := range []string{"tracker/7", "", "/", "a/-1", "a/18446744073709551615", "a/b/1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, header string) {
		stage, number := parseLease(header)
		require.LessOrEqual(t, number, uint64(HighestLease))
		againStage, again := parseLease(stage + "/" + strconv.FormatUint(number, 10))
		require.Equal(t, stage, againStage)
		require.Equal(t, number, again)
	})
}

func TestOnlyWhatCannotBeUsedIsDroppedFromANewerRelease(t *testing.T) {
	t.Parallel()
	channel, counter := join(t, "")
	queue, err := Subscribe[pb.Status](t.Context(), channel, Status, 3)
	require.NoError(t, err)
	require.NoError(t, channel.send(channel.subject(Status), &pb.Status{Stage: "headless"}))
	require.NoError(t, channel.send(channel.subject(Status), &pb.Status{Header: &pb.Header{}, Detail: string(make([]byte, 2<<20))}))
	require.NoError(t, channel.send(channel.subject("weather"), &pb.Status{Header: &pb.Header{}}))
	newer := protowire.AppendString(protowire.AppendTag(must(proto.Marshal(&pb.Status{Header: &pb.Header{}, State: 99})), 999, protowire.BytesType), "new")
	require.NoError(t, channel.bus.conn.PublishMsg(&nats.Msg{
		Subject: channel.subject(Status), Data: newer, Header: nats.Header{leaseHeader: {"v2:abc"}, "Signwire-New": {"1"}},
	}))
	require.EqualValues(t, 99, receive(t, queue).State)
	counter.await(t, "malformed", 1)
	counter.await(t, "too_large", 1)
}

func TestBadValuesInBucketsStopNothing(t *testing.T) {
	t.Parallel()
	channel, _ := join(t, "")
	ctx, junk := t.Context(), []byte{0xff, 0xff}
	require.NoError(t, channel.set(ctx, origins(), "news", junk))
	require.NoError(t, channel.set(ctx, states(), "news.gate", junk))
	require.NoError(t, channel.set(ctx, settingsBucket(), "news", junk))
	require.Zero(t, must(channel.Origin(ctx)))
	require.False(t, must(channel.LoadState(ctx, "gate", &pb.Cue{})))
	require.True(t, must(channel.Settings(ctx, ignore)).Held, "they may have said so")

	// As an operator would mend it, with the nats command.
	require.NoError(t, channel.bus.SetList(ctx, junk, 0))
	require.NoError(t, must(channel.bus.streams.KeyValue(ctx, lists().name)).Delete(ctx, listKey))
	data, revision, err := channel.bus.List(ctx)
	require.NoError(t, err)
	require.Nil(t, data)
	require.NoError(t, channel.bus.SetList(ctx, []byte("{}"), revision))
}
