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
	l := join(t, bustest.Start(t))
	for _, opening := range []string{`{"viewer_token": ""}`, `{"viewer_token": null}`} {
		require.NoError(t, put(t, l, "sport", protectedSource))
		for _, text := range []string{newSource, `{"source": "rtsp://encoder.example/other", "viewer_token": null}`} {
			require.NoError(t, put(t, l, "sport", text))
			require.Equal(t, settings.Digest("sport", token), read(t, l)["sport"].TokenDigest())
		}
		recorded := time.Now()
		require.NoError(t, l.Patch(t.Context(), "sport", change(t, opening)))
		requireOpenWithPrivatePast(t, read(t, l)["sport"], token, recorded)
	}
}

func TestARestartWithoutTheFilesTokenKeepsTheLastOne(t *testing.T) {
	server := bustest.Start(t)
	withToken := func(token string) *List {
		channel := news
		channel.ViewerToken = token
		return join(t, server, channel)
	}
	for _, given := range []string{"earlier-" + token, token} {
		read(t, withToken(given))
		require.Equal(t, settings.Digest("news", given), read(t, withToken(""))["news"].TokenDigest())
	}
	l := withToken("")
	require.NoError(t, l.Delete(t.Context(), "news"))
	require.NoError(t, put(t, l, "news", `{}`))
	require.True(t, read(t, l)["news"].Protected(), "it is the file's channel still")

	recorded := time.Now()
	require.NoError(t, l.Patch(t.Context(), "news", change(t, `{"viewer_token": ""}`)))
	requireOpenWithPrivatePast(t, read(t, withToken(""))["news"], token, recorded)
	require.True(t, read(t, withToken(token))["news"].Protected(), "having been opened does not override a later token")
}

func TestANewChannelDoesNotServeARemovedOnesPrivateRecord(t *testing.T) {
	l := join(t, bustest.Start(t))
	require.NoError(t, put(t, l, "sport", protectedSource))
	require.NoError(t, put(t, l, "public", newSource))
	session, hangUp := context.WithCancel(t.Context())
	ended, err := l.Temporary(session, "camera", webcam.New(func() {}))
	require.NoError(t, err)
	recorded := time.Now()
	hangUp()
	<-ended
	require.NoError(t, l.Delete(t.Context(), "sport"))
	require.NoError(t, l.Delete(t.Context(), "public"))
	require.Empty(t, read(t, l))

	for _, name := range []string{"sport", "public", "camera"} {
		require.NoError(t, put(t, l, name, newSource))
	}
	channels := read(t, l)
	requireOpenWithPrivatePast(t, channels["sport"], token, recorded)
	requireOpenWithPrivatePast(t, channels["camera"], "", recorded)
	require.Zero(t, channels["public"].Protection)

	require.NoError(t, l.Patch(t.Context(), "sport", change(t, `{"viewer_token": "another-`+token+`"}`)))
	require.NoError(t, l.Patch(t.Context(), "sport", change(t, `{"viewer_token": ""}`)))
	require.True(t, read(t, l)["sport"].Protection.PrivateUntil(settings.Digest("sport", "another-"+token)).After(recorded))
}

func TestARemovedNameIsListedUntilItsRecordHasGone(t *testing.T) {
	l := join(t, bustest.Start(t))
	channel, err := l.bus.Channel("sport")
	require.NoError(t, err)
	require.NoError(t, channel.Publisher(bus.Cue).Store(t.Context(), &pb.Cue{Header: &pb.Header{}}, func(error) {}))
	require.NoError(t, put(t, l, "sport", protectedSource))
	require.NoError(t, l.Delete(t.Context(), "sport"))
	listedLater := func() bool {
		l.findSpent(t.Context(), time.Now().Add(time.Hour))
		l.Read(t.Context())
		return len(l.known) > 0
	}
	require.True(t, listedLater())
	require.NoError(t, l.DeleteRecord(t.Context(), "sport"))
	require.False(t, listedLater())
}

// withStore reads the list of an embedded server, and closes that after use.
func withStore(t *testing.T, folder string, use func(*List)) {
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
		withStore(t, folder, func(l *List) {
			require.NoError(t, l.Patch(t.Context(), "news", change(t, `{"title": "News"}`)))
			require.NoError(t, l.Patch(t.Context(), "news", change(t, `{"viewer_token": "`+token+`", "approval": true}`)))
			want = read(t, l)
		})
		block := filepath.Join(folder, "jetstream", "$G", "streams", stream, "msgs", "1.blk")
		data, err := os.ReadFile(block)
		require.NoError(t, err)
		data[bytes.LastIndex(data, []byte("approval"))] ^= 1
		require.NoError(t, os.WriteFile(block, data, 0o600))
		withStore(t, folder, func(l *List) {
			got := read(t, l)
			require.NoError(t, l.Err())
			require.Equal(t, want, got, stream)
			require.NoError(t, l.Patch(t.Context(), "news", change(t, `{"delay": 9}`)))
			require.Equal(t, 9*time.Second, read(t, l)["news"].Delay)
		})
	}
}

func TestNoSecretOfTheAPILiesInTheStore(t *testing.T) {
	folder := t.TempDir()
	withStore(t, folder, func(l *List) {
		// The list as it was stored before secrets were hidden.
		require.NoError(t, l.bus.SetList(t.Context(), []byte(`{"old": {"added": true, "change": `+protectedSource+`}}`), 0))
		l.Read(t.Context())
		require.NoError(t, put(t, l, "new", protectedSource))
	})
	require.NoError(t, filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path) // A folder holds nothing.
		require.NotRegexp(t, "hunter2|"+token, string(data), path)
		return err
	}))
	withStore(t, folder, func(l *List) {
		for _, name := range []string{"old", "new"} {
			channel := read(t, l)[name]
			require.Equal(t, "rtsp://me:hunter2@encoder.example/hunter2", channel.Source)
			require.Equal(t, settings.Digest(name, token), channel.TokenDigest())
		}
		l.declared.Keys = secret.Keys{}
		stranger := read(t, l)["new"]
		require.Empty(t, stranger.Source)
		require.ErrorContains(t, stranger.SourceErr, secret.KeyVariable)
		require.True(t, stranger.Protected())
		require.ErrorContains(t, put(t, l, "late", newSource), secret.KeyVariable)
	})
}
