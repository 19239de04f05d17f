package bus

import (
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	pb "signwire/proto/signwire/v1"
)

func recordSettings(t *testing.T, channel Channel) jetstream.StreamConfig {
	t.Helper()
	return must(channel.bus.record(t.Context())).CachedInfo().Config
}

func TestOnlyTheOperatorsWordShortensTheRecord(t *testing.T) {
	t.Parallel()
	const day = 24 * time.Hour
	folder := t.TempDir()
	for _, step := range []struct {
		given   time.Duration
		shorten bool
		want    time.Duration
	}{
		{0, false, 90 * day}, {time.Second, false, 90 * day}, {365 * day, false, 365 * day}, {0, false, 365 * day}, {day, true, day}, {0, false, day},
	} {
		within(t, Store{Folder: folder, Keep: step.given, ShortenKeep: step.shorten}, func(channel Channel) {
			storeCue(t, channel, "a")
			settings := recordSettings(t, channel)
			require.Equal(t, step.want, settings.MaxAge)
			require.Greater(t, settings.MaxMsgsPerSubject, 10*int64(step.want/time.Second), "the count must not cut the time short")
		})
	}
	within(t, Store{Folder: folder, Keep: time.Second, ShortenKeep: true}, func(channel Channel) {
		require.Eventually(t, func() bool { return len(storedCues(t, channel)) == 0 }, patience, 50*time.Millisecond)
	})
	_, err := Embed(Store{Keep: -time.Hour}, nil, quiet)
	require.ErrorContains(t, err, "cannot be kept for -1h")
	_, err = Embed(Store{ShortenKeep: true}, nil, quiet)
	require.ErrorContains(t, err, "give --keep too")
}

func TestARecordWithTheFormerDefaultGetsThePresentOne(t *testing.T) {
	t.Parallel()
	for given, want := range map[time.Duration]time.Duration{0: usualKeep, formerUsualKeep: formerUsualKeep} {
		store := Store{Folder: t.TempDir(), Keep: given}
		within(t, store, func(channel Channel) {
			must(channel.bus.streams.CreateStream(t.Context(), jetstream.StreamConfig{Name: recordStream, Subjects: []string{"signwire.*.cue"}, MaxAge: formerUsualKeep}))
		})
		within(t, store, func(channel Channel) { require.Equal(t, want, recordSettings(t, channel).MaxAge) })
	}
}

func TestALongerKeepHoldsBeforeTheServerExpiresAnything(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	within(t, Store{Folder: folder, Keep: 2 * time.Second}, func(channel Channel) { storeCue(t, channel, "a") })
	stored := time.Now()
	require.Eventually(t, func() bool { return time.Since(stored) > 2*time.Second }, patience, 50*time.Millisecond)
	within(t, Store{Folder: folder, Keep: time.Hour}, func(channel Channel) { require.Equal(t, []string{"a"}, storedCues(t, channel)) })
}

func TestOnlyFinalCuesAndTheLogOutlastADay(t *testing.T) {
	t.Parallel()
	within(t, Store{}, func(channel Channel) {
		record, header := must(channel.bus.record(t.Context())), &pb.Header{}
		for _, stored := range []struct {
			kind    Kind
			message Message
			life    string
		}{
			{Cue, &pb.Cue{Header: header}, "24h0m0s"}, {Cue, &pb.Cue{Header: header, Final: true}, ""}, {Log, &pb.Action{Header: header}, ""},
			{Sentence, &pb.Sentence{Header: header, Final: true}, "24h0m0s"}, {Control, &pb.Control{Header: header}, "24h0m0s"},
		} {
			require.NoError(t, channel.Publisher(stored.kind).Store(t.Context(), stored.message, ignore))
			last := must(record.GetLastMsgForSubject(t.Context(), channel.subject(stored.kind)))
			require.Equal(t, stored.life, last.Header.Get(jetstream.MsgTTLHeader), stored.kind)
		}
	})
}
