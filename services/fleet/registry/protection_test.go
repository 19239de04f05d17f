package registry

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/ingest/webcam"
	"signwire/internal/bus"
	"signwire/internal/secret"
	pb "signwire/proto/signwire/v1"
	"signwire/services/settings"
	"signwire/services/telemetry"
	"signwire/test/bustest"
)

const protectedSource = `{"source": "rtsp://me:hunter2@encoder.example/hunter2", "viewer_token": "` + token + `"}`

// requireOpenWithPrivatePast requires that anyone can watch, and that only a token reads what was recorded before.
func requireOpenWithPrivatePast(t *testing.T, channel Channel, token string, recorded time.Time) {
	t.Helper()
	require.False(t, channel.Protected())
	require.False(t, channel.Protection.PrivateUntil("").Before(recorded.Truncate(time.Millisecond)))
	require.Equal(t, token != "", channel.Protection.PrivateUntil(settings.Digest(channel.Name, token)).IsZero())
}

func TestOnlyAnEmptyTokenOpensAChannel(t *testing.T) {
	r := join(t, bustest.Start(t))
	for _, opening := range []string{`{"viewer_token": ""}`, `{"viewer_token": null}`} {
		require.NoError(t, put(t, r, "sport", protectedSource))
		for _, text := range []string{newSource, `{"source": "rtsp://encoder.example/other", "viewer_token": null}`} {
			require.NoError(t, put(t, r, "sport", text))
			require.Equal(t, settings.Digest("sport", token), read(t, r)["sport"].TokenDigest())
		}
		recorded := time.Now()
		require.NoError(t, r.Patch(t.Context(), "sport", change(t, opening)))
		requireOpenWithPrivatePast(t, read(t, r)["sport"], token, recorded)
	}
}

func TestARestartWithoutTheFilesTokenKeepsTheLastOne(t *testing.T) {
	server := bustest.Start(t)
	withToken := func(token string) *Registry {
		channel := news
		channel.ViewerToken = token
		return join(t, server, channel)
	}
	for _, given := range []string{"earlier-" + token, token} {
		read(t, withToken(given))
		require.Equal(t, settings.Digest("news", given), read(t, withToken(""))["news"].TokenDigest())
	}
	r := withToken("")
	require.NoError(t, r.Delete(t.Context(), "news"))
	require.NoError(t, put(t, r, "news", `{}`))
	require.True(t, read(t, r)["news"].Protected(), "it is the file's channel still")

	recorded := time.Now()
	require.NoError(t, r.Patch(t.Context(), "news", change(t, `{"viewer_token": ""}`)))
	requireOpenWithPrivatePast(t, read(t, withToken(""))["news"], token, recorded)
	require.True(t, read(t, withToken(token))["news"].Protected(), "having been opened does not override a later token")
}

func TestANewChannelDoesNotServeARemovedOnesPrivateRecord(t *testing.T) {
	r := join(t, bustest.Start(t))
	require.NoError(t, put(t, r, "sport", protectedSource))
	require.NoError(t, put(t, r, "public", newSource))
	session, hangUp := context.WithCancel(t.Context())
	ended, err := r.Temporary(session, "camera", webcam.New(func() {}))
	require.NoError(t, err)
	recorded := time.Now()
	hangUp()
	<-ended
	require.NoError(t, r.Delete(t.Context(), "sport"))
	require.NoError(t, r.Delete(t.Context(), "public"))
	require.Empty(t, read(t, r))

	for _, name := range []string{"sport", "public", "camera"} {
		require.NoError(t, put(t, r, name, newSource))
	}
	channels := read(t, r)
	requireOpenWithPrivatePast(t, channels["sport"], token, recorded)
	requireOpenWithPrivatePast(t, channels["camera"], "", recorded)
	require.Zero(t, channels["public"].Protection)

	require.NoError(t, r.Patch(t.Context(), "sport", change(t, `{"viewer_token": "another-`+token+`"}`)))
	require.NoError(t, r.Patch(t.Context(), "sport", change(t, `{"viewer_token": ""}`)))
	require.True(t, read(t, r)["sport"].Protection.PrivateUntil(settings.Digest("sport", "another-"+token)).After(recorded))
}

func TestARemovedNameIsListedUntilItsRecordHasGone(t *testing.T) {
	r := join(t, bustest.Start(t))
	channel, err := r.bus.Channel("sport")
	require.NoError(t, err)
	require.NoError(t, channel.Publisher(bus.Cue).Store(t.Context(), &pb.Cue{Header: &pb.Header{}}, func(error) {}))
	require.NoError(t, put(t, r, "sport", protectedSource))
	require.NoError(t, r.Delete(t.Context(), "sport"))
	listedLater := func() bool {
		r.findExpired(t.Context(), time.Now().Add(time.Hour))
		r.Read(t.Context())
		return len(r.known) > 0
	}
	require.True(t, listedLater())
	require.NoError(t, r.DeleteRecord(t.Context(), "sport"))
	require.False(t, listedLater())
}

// withStore reads the list of an embedded server, and closes that after use.
func withStore(t *testing.T, folder string, use func(*Registry)) {
	t.Helper()
	connection, err := bus.Embed(bus.Store{Folder: folder}, telemetry.NewMetrics(), quiet)
	require.NoError(t, err)
	defer func() { require.NoError(t, connection.Close()) }()
	use(New(connection, Declared{Channels: []settings.Channel{news}, ServesViewers: true, Keys: keys}, func([]Channel) {}, quiet))
}

func TestAFlippedBitInTheListLosesNothing(t *testing.T) {
	for _, stream := range []string{"KV_signwire-channels-v1", "KV_signwire-channels-backup-v1"} {
		folder := t.TempDir()
		var want map[string]Channel
		withStore(t, folder, func(r *Registry) {
			require.NoError(t, r.Patch(t.Context(), "news", change(t, `{"title": "News"}`)))
			require.NoError(t, r.Patch(t.Context(), "news", change(t, `{"viewer_token": "`+token+`", "approval": true}`)))
			want = read(t, r)
		})
		block := filepath.Join(folder, "jetstream", "$G", "streams", stream, "msgs", "1.blk")
		data, err := os.ReadFile(block)
		require.NoError(t, err)
		data[bytes.LastIndex(data, []byte("approval"))] ^= 1
		require.NoError(t, os.WriteFile(block, data, 0o600))
		withStore(t, folder, func(r *Registry) {
			got := read(t, r)
			require.NoError(t, r.Err())
			require.Equal(t, want, got, stream)
			require.NoError(t, r.Patch(t.Context(), "news", change(t, `{"delay": 9}`)))
			require.Equal(t, 9*time.Second, read(t, r)["news"].Delay)
		})
	}
}

func TestNoSecretOfTheAPILiesInTheStore(t *testing.T) {
	folder := t.TempDir()
	withStore(t, folder, func(r *Registry) {
		// The list as it was stored before secrets were hidden.
		require.NoError(t, r.bus.SetList(t.Context(), []byte(`{"old": {"added": true, "change": `+protectedSource+`}}`), 0))
		r.Read(t.Context())
		require.NoError(t, put(t, r, "new", protectedSource))
	})
	require.NoError(t, filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path) // A folder holds nothing.
		require.NotRegexp(t, "hunter2|"+token, string(data), path)
		return err
	}))
	withStore(t, folder, func(r *Registry) {
		for _, name := range []string{"old", "new"} {
			channel := read(t, r)[name]
			require.Equal(t, "rtsp://me:hunter2@encoder.example/hunter2", channel.Source)
			require.Equal(t, settings.Digest(name, token), channel.TokenDigest())
		}
		r.declared.Keys = secret.Keys{}
		stranger := read(t, r)["new"]
		require.Empty(t, stranger.Source)
		require.ErrorContains(t, stranger.SecretErrs[sourceKey], secret.KeyVariable)
		require.True(t, stranger.Protected())
		require.ErrorContains(t, put(t, r, "late", newSource), secret.KeyVariable)
	})
}

func TestASecondRunOfASourceCannotOpenItsProtectedChannel(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	store := bus.Store{Source: news.Source}
	secondRun := func() error {
		second, err := bus.Embed(store, telemetry.NewMetrics(), quiet)
		if err != nil {
			return err
		}
		return second.Close()
	}
	first, err := bus.Embed(store, telemetry.NewMetrics(), quiet)
	require.NoError(t, err)
	defer func() { require.NoError(t, first.Close()) }()
	r := New(first, Declared{Channels: []settings.Channel{news}, ServesViewers: true, Keys: keys}, func([]Channel) {}, quiet)
	require.NoError(t, put(t, r, "sport", protectedSource))
	require.NoError(t, secondRun(), "a second run would not air the API's own channel")
	require.NoError(t, r.Patch(t.Context(), "news", change(t, `{"viewer_token": "`+token+`"}`)))
	require.ErrorContains(t, secondRun(), "another signwire is using it, and without its viewer token anyone could watch")
	require.NoError(t, r.Patch(t.Context(), "news", change(t, `{"viewer_token": ""}`)))
	require.NoError(t, secondRun())
}
