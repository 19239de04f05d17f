package registry

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signwire/ingest/webcam"
	"signwire/internal/bus"
	"signwire/internal/secret"
	pb "signwire/proto/signwire/v1"
	"signwire/services/settings"
	"signwire/services/telemetry"
	"signwire/test/bustest"
)

const (
	token     = "viewer-0123456789abcdef"
	newSource = `{"source": "rtsp://encoder.example/sport"}`
)

var (
	quiet = slog.New(slog.DiscardHandler)
	keys  = secret.Keys{Sealing: []string{"key-0123456789abcdef"}, Shared: true}
	news  = settings.Channel{Name: "news", Source: "rtsp://me:hunter2@encoder.example/news", Glossary: "/srv/terms.csv", Delay: time.Second}
)

func join(t *testing.T, server *bustest.Server, channels ...settings.Channel) *Registry {
	t.Helper()
	connection, err := bus.Join(bus.Options{Addresses: server.URL}, telemetry.NewMetrics(), quiet)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, connection.Close()) })
	return New(connection, Declared{Channels: channels, ServesViewers: true, Keys: keys}, func([]Channel) {}, quiet)
}

func change(t *testing.T, text string) settings.Change {
	t.Helper()
	parsed, err := settings.ParseChange([]byte(text))
	require.NoError(t, err)
	return parsed
}

func put(t *testing.T, r *Registry, name, text string) error {
	t.Helper()
	_, err := r.Put(t.Context(), name, change(t, text))
	return err
}

// read returns the channels that a process has once it has read the list.
func read(t *testing.T, r *Registry) map[string]Channel {
	r.Read(t.Context())
	channels := map[string]Channel{}
	for _, channel := range r.Channels() {
		channels[channel.Name] = channel
	}
	return channels
}

func TestChangesReachEveryProcessAndTheFilesSecretsDoNot(t *testing.T) {
	server := bustest.Start(t)
	api, other := join(t, server, news), join(t, server, news)
	require.NoError(t, put(t, api, "sport", newSource))
	require.NoError(t, api.Patch(t.Context(), "news", change(t, `{"delay": 8, "approval": true}`)))
	channels := read(t, other)
	require.Equal(t, "rtsp://encoder.example/sport", channels["sport"].Source)
	want := news
	want.Delay, want.Approval = 8*time.Second, true
	require.Equal(t, Channel{Channel: want, Changed: []string{"approval", "delay"}}, channels["news"])

	data, _, err := api.bus.List(t.Context())
	require.NoError(t, err)
	require.Regexp(t, `^{"news":{"change":{"approval":true,"delay":8}},"sport":{"change":{"source":"sealed:[\w-]+"},"added":true}}$`, string(data))

	require.NoError(t, api.Delete(t.Context(), "news"))
	require.NoError(t, api.Delete(t.Context(), "sport"))
	require.Empty(t, read(t, join(t, server, news)), "a removal outlasts a restart")
	require.NoError(t, put(t, api, "news", `{}`))
	require.Equal(t, map[string]Channel{"news": {Channel: news}}, read(t, other))
}

func TestARefusedEditChangesNothing(t *testing.T) {
	r := join(t, bustest.Start(t), news)
	require.NoError(t, put(t, r, "sport", newSource))
	before := read(t, r)
	require.ErrorIs(t, put(t, r, "a.b", newSource), ErrInvalid)
	require.ErrorIs(t, put(t, r, "late", `{"title": "No source"}`), ErrInvalid)
	require.ErrorIs(t, r.Patch(t.Context(), "sport", change(t, `{"source": null}`)), ErrInvalid)
	require.ErrorIs(t, r.Patch(t.Context(), "news", change(t, `{"approval": true, "delay": 0}`)), ErrInvalid)
	require.ErrorIs(t, r.Patch(t.Context(), "late", change(t, `{}`)), ErrNotFound)
	require.ErrorIs(t, r.Delete(t.Context(), "late"), ErrNotFound)
	require.Equal(t, before, read(t, r))

	r.declared.Only = "news"
	require.ErrorIs(t, put(t, r, "late", newSource), ErrConflict)
	require.Equal(t, map[string]Channel{"news": {Channel: news}}, read(t, r))
}

func TestRacingProcessesLoseNoEditAndKeepTheLimit(t *testing.T) {
	const room = 12
	var declared []settings.Channel
	for i := range settings.MaxChannels - room {
		declared = append(declared, settings.Channel{Name: fmt.Sprint("file", i)})
	}
	server := bustest.Start(t)
	lists, results := []*Registry{join(t, server, declared...), join(t, server, declared...)}, make([]error, 2*room)
	var racing sync.WaitGroup
	for i := range results {
		added := change(t, newSource)
		racing.Go(func() { _, results[i] = lists[i%2].Put(t.Context(), fmt.Sprint("api", i), added) })
	}
	racing.Wait()
	channels := read(t, lists[0])
	require.Len(t, channels, settings.MaxChannels)
	for i, err := range results {
		if _, listed := channels[fmt.Sprint("api", i)]; listed {
			require.NoError(t, err)
		} else {
			require.ErrorIs(t, err, ErrConflict)
		}
	}
}

func TestNoChannelOpensBecauseNATSIsAwayOrEmptied(t *testing.T) {
	server := bustest.Start(t)
	running, late := join(t, server, news), join(t, server, news)
	require.NoError(t, running.Patch(t.Context(), "news", change(t, `{"viewer_token": "`+token+`"}`)))
	server.Stop()
	require.Eventually(t, func() bool { return running.bus.Err() != nil && late.bus.Err() != nil }, time.Minute, 10*time.Millisecond)
	require.Equal(t, settings.Digest("news", token), read(t, running)["news"].TokenDigest())
	require.ErrorContains(t, put(t, running, "sport", newSource), "the channel list is out of reach")
	require.Empty(t, read(t, late))
	require.Error(t, late.Err())

	server.Restart()
	require.Eventually(t, func() bool { return running.bus.Err() == nil && late.bus.Err() == nil }, time.Minute, 10*time.Millisecond)
	require.Equal(t, settings.Digest("news", token), read(t, running)["news"].TokenDigest())
	require.Equal(t, settings.Digest("news", token), read(t, late)["news"].TokenDigest())
	require.NoError(t, late.Err())
}

func TestABadEntryTakesOnlyItsOwnChannelOffAir(t *testing.T) {
	r := join(t, bustest.Start(t), news)
	require.NoError(t, r.bus.SetList(t.Context(), []byte(`{
		"local": {"added": true, "change": {"source": "news.mp4"}}, "newer": {"added": true, "change": {"colour": 1}},
		"a.>": {"added": true, "change": `+newSource+`}}`), 0))
	require.Equal(t, map[string]Channel{"news": {Channel: news}}, read(t, r))
	require.NoError(t, put(t, r, "local", newSource))
	require.Contains(t, read(t, r), "local")
}

func TestATemporaryChannelLastsAsLongAsItsSession(t *testing.T) {
	server := bustest.Start(t)
	holder, other := join(t, server, news), join(t, server, news)
	camera := webcam.New(func() {})
	session, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	ended, err := holder.Temporary(session, "camera", camera)
	require.NoError(t, err)
	require.Same(t, camera, read(t, holder)["camera"].Pushed)
	require.Nil(t, read(t, other)["camera"].Pushed)
	require.True(t, read(t, other)["camera"].Protected())
	for _, name := range []string{"camera", "news"} {
		for _, r := range []*Registry{holder, other} {
			_, err = r.Temporary(session, name, camera)
			require.ErrorIs(t, err, ErrConflict)
		}
	}
	require.ErrorIs(t, put(t, other, "camera", newSource), ErrConflict)
	hangUp()
	<-ended
	require.NotContains(t, read(t, other), "camera")

	ended, err = holder.Temporary(t.Context(), "camera", camera)
	require.NoError(t, err)
	require.NoError(t, other.Delete(t.Context(), "camera"))
	require.NotContains(t, read(t, holder), "camera")
	<-ended

	for i := range maxSessions {
		_, err = holder.Temporary(t.Context(), fmt.Sprint("camera", i), camera)
		require.NoError(t, err)
	}
	_, err = holder.Temporary(t.Context(), "camera", camera)
	require.ErrorContains(t, err, "already 8 WHIP sessions")
}

func TestALeaseLapsesOnlyWhileItCouldHaveBeenRenewed(t *testing.T) {
	r, now := join(t, bustest.Start(t)), time.Now()
	survives := func(wait time.Duration, renewals uint64) bool {
		list := stored{"camera": {Added: true, Lease: lease{Holder: "another", Renewals: renewals}}}
		now = now.Add(wait)
		r.dropLapsed(list, now)
		return len(list) == 1
	}
	for renewals := range uint64(30) {
		require.True(t, survives(time.Second, renewals))
	}
	require.True(t, survives(time.Hour, 29), "NATS was away")
	for range int(leaseTTL / time.Second) {
		require.True(t, survives(time.Second, 29))
	}
	require.False(t, survives(time.Second, 29))
}

func TestATemporaryChannelDoesNotOutliveAKilledRun(t *testing.T) {
	connection, err := bus.Embed(bus.Store{}, telemetry.NewMetrics(), quiet)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, connection.Close()) })
	_, err = New(connection, Declared{}, func([]Channel) {}, quiet).Temporary(t.Context(), "camera", webcam.New(func() {}))
	require.NoError(t, err)
	next := New(connection, Declared{}, func([]Channel) {}, quiet)
	require.Empty(t, read(t, next))
	require.NoError(t, next.Err())
}

func TestWhatIsNotAListIsWrittenOverByAProcessThatKnowsTheList(t *testing.T) {
	server := bustest.Start(t)
	running, late := join(t, server, news), join(t, server, news)
	require.NoError(t, running.Patch(t.Context(), "news", change(t, `{"viewer_token": "`+token+`"}`)))
	_, revision, err := running.bus.List(t.Context())
	require.NoError(t, err)
	require.NoError(t, running.bus.SetList(t.Context(), []byte("[1]"), revision))
	require.Empty(t, read(t, late))
	require.ErrorContains(t, late.Err(), "not a channel list")
	require.Equal(t, settings.Digest("news", token), read(t, running)["news"].TokenDigest())
	require.Equal(t, settings.Digest("news", token), read(t, late)["news"].TokenDigest())
}

func TestARemovedChannelsStateGoesOnceItHasStopped(t *testing.T) {
	r := join(t, bustest.Start(t), news)
	channel, err := r.bus.Channel("news")
	require.NoError(t, err)
	keptAfter := func(wait time.Duration) bool {
		r.cleanUp(t.Context(), time.Now().Add(wait))
		found, err := channel.LoadState(t.Context(), "gate", &pb.Cue{})
		require.NoError(t, err)
		return found
	}
	require.NoError(t, channel.SaveState(t.Context(), "gate", &pb.Cue{Id: "a"}))
	require.NoError(t, r.Delete(t.Context(), "news"))
	require.NoError(t, put(t, r, "news", "{}"))
	require.True(t, keptAfter(time.Hour), "it is back on the list")
	require.NoError(t, r.Delete(t.Context(), "news"))
	require.True(t, keptAfter(-time.Hour))
	require.False(t, keptAfter(time.Hour))
}

func TestOutputsAreStoredEncryptedAndRacingEditsLoseNone(t *testing.T) {
	server, sending := bustest.Start(t), news
	sending.Outputs = []string{"rtmp://site.example/live/hunter2"}
	want := slices.Clone(sending.Outputs)
	var racing sync.WaitGroup
	for i := range 4 {
		r, added := join(t, server, sending), fmt.Sprintf("srt://chain.example:900%d?passphrase=hunter2hunter2", i)
		want = append(want, added)
		racing.Go(func() {
			assert.NoError(t, r.EditOutputs(t.Context(), "news", func(outputs []string) ([]string, error) { return append(outputs, added), nil }))
		})
	}
	racing.Wait()
	r := join(t, server, sending)
	require.ElementsMatch(t, want, read(t, r)["news"].Outputs)
	data, _, err := r.bus.List(t.Context())
	require.NoError(t, err)
	require.Regexp(t, `^{"news":{"change":{"outputs":\[("sealed:[\w-]+",?){5}\]}}}$`, string(data))

	removeAll := func(outputs []string) ([]string, error) { return outputs[:0], nil }
	stranger := join(t, server, sending)
	stranger.declared.Keys = secret.Keys{Sealing: []string{"another-0123456789abcdef"}}
	locked := read(t, stranger)["news"]
	require.Empty(t, locked.Outputs, "the file's output must not come back")
	require.ErrorContains(t, locked.SecretErrs[outputsKey], "a key that this process lacks")
	require.ErrorIs(t, stranger.EditOutputs(t.Context(), "news", removeAll), ErrConflict)

	require.NoError(t, r.EditOutputs(t.Context(), "news", removeAll))
	require.Empty(t, read(t, r)["news"].Outputs)
	require.NoError(t, r.Patch(t.Context(), "news", change(t, `{"outputs": null}`)))
	require.Equal(t, sending.Outputs, read(t, r)["news"].Outputs)
}

func TestAReloadKeepsTheAPIsChangesAndTheLastToken(t *testing.T) {
	server, before := bustest.Start(t), news
	before.ViewerToken = token
	r := join(t, server, before, settings.Channel{Name: "old"})
	require.NoError(t, r.Patch(t.Context(), "news", change(t, `{"delay": 8}`)))

	after := news
	after.Title, after.ViewerToken = "Tonight", token+"-new"
	r.Declare([]settings.Channel{after, {Name: "added"}})
	channels := read(t, r)
	require.Equal(t, []string{"news", "added"}, r.Declared())
	require.NotContains(t, channels, "old")
	require.Equal(t, "Tonight", channels["news"].Title)
	require.Equal(t, 8*time.Second, channels["news"].Delay)

	r.Declare([]settings.Channel{news})
	require.Equal(t, after.TokenDigest(), read(t, r)["news"].TokenDigest(), "neither open, nor back at the old token")
}
