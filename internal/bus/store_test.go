package bus

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	pb "signwire/proto/signwire/v1"
)

var quiet = slog.New(slog.DiscardHandler)

// within runs a function on the channel of an embedded server, and closes that.
func within(t *testing.T, store Store, use func(Channel)) {
	t.Helper()
	bus, err := Embed(store, &tally{drops: map[string]int{}}, quiet)
	require.NoError(t, err)
	defer func() { require.NoError(t, bus.Close()) }()
	channel, err := bus.Channel("news")
	require.NoError(t, err)
	use(channel)
}

func storeCue(t *testing.T, channel Channel, id string) {
	t.Helper()
	require.NoError(t, channel.Publisher(Cue).Store(t.Context(), &pb.Cue{Header: &pb.Header{}, Id: id, Final: true}, func(error) {}))
}

func storedCues(t *testing.T, channel Channel) (ids []string) {
	t.Helper()
	require.NoError(t, Replay(t.Context(), channel, Cue, time.Time{}, func(d Delivery[*pb.Cue]) bool {
		ids = append(ids, d.Message.Id)
		return true
	}))
	return ids
}

func TestRecordAndClockOutliveTheServer(t *testing.T) {
	t.Parallel()
	store, origin := Store{Folder: filepath.Join(t.TempDir(), "new", "store")}, time.Now()
	within(t, store, func(channel Channel) {
		storeCue(t, channel, "a")
		require.NoError(t, channel.SetOrigin(t.Context(), origin))
		_, err := Embed(store, nil, quiet)
		require.ErrorContains(t, err, store.Folder+": another signwire is using it")
	})
	within(t, store, func(channel Channel) {
		storeCue(t, channel, "b")
		require.Equal(t, []string{"a", "b"}, storedCues(t, channel))
		kept, err := channel.Origin(t.Context())
		require.NoError(t, err)
		require.True(t, origin.Equal(kept))
	})
	folder, err := os.Stat(store.Folder)
	require.NoError(t, err)
	require.EqualValues(t, 0o700, folder.Mode().Perm())
}

func TestUsualFolderFollowsTheSource(t *testing.T) {
	state, work := t.TempDir(), t.TempDir()
	t.Setenv("XDG_STATE_HOME", state)
	t.Chdir(work)
	folderOf := func(store Store) string {
		opened, err := store.open(quiet)
		require.NoError(t, err)
		require.NoError(t, opened.close())
		require.Equal(t, filepath.Join(state, "signwire", "store-v1"), filepath.Dir(opened.path))
		return opened.path
	}
	require.NoError(t, os.WriteFile("a.mp4", []byte("one"), 0o600))
	seen := map[string]bool{}
	for _, alike := range [][2]Store{
		{{Source: "rtsp://host/news"}, {Source: "rtsp://user:p@ss@host/news"}},
		{{Source: "rtsp://user:old@host/sport"}, {Source: "rtsp://user:new@host/sport"}},
		{{Source: "srt://host:9000?passphrase=old&streamid=a"}, {Source: "srt://host:9000?passphrase=n@w&streamid=a"}},
		{{Source: "a.mp4"}, {Source: filepath.Join(work, "a.mp4")}},
		{{Config: "a.yml"}, {Config: "./a.yml", Source: "a.mp4"}},
	} {
		folder := folderOf(alike[0])
		require.Equal(t, folder, folderOf(alike[1]))
		require.NotContains(t, seen, folder)
		seen[folder] = true
	}
	require.NoError(t, os.WriteFile("a.mp4", []byte("another"), 0o600))
	require.NotContains(t, seen, folderOf(Store{Source: "a.mp4"}))
}

func TestARenamedConfigFileKeepsItsStore(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	t.Chdir(t.TempDir())
	config := func(path, contents, source string) Store {
		require.NoError(t, os.WriteFile(path, []byte(contents), 0o600))
		return Store{Config: path, Channels: map[string]string{"news": source}}
	}
	requireCues := func(store Store, want ...string) {
		t.Helper()
		within(t, store, func(channel Channel) { require.Equal(t, want, storedCues(t, channel)) })
	}
	first := config("first.yml", "one", "rtsp://me:old@host/news")
	within(t, first, func(channel Channel) {
		storeCue(t, channel, "a")
		_, err := Embed(first, nil, quiet)
		require.ErrorContains(t, err, "another signwire is using it")
	})
	requireCues(config("other.yml", "two", "rtsp://host/sport"))

	require.NoError(t, os.Remove("first.yml"))
	requireCues(config("renamed-and-edited.yml", "three", "rtsp://me:new@host/news"), "a")
	requireCues(config("copied.yml", "three", "rtsp://host/news"), "a")
	require.NoError(t, os.Remove("copied.yml"))
	moved := config("moved-with-its-video.yml", "three", "elsewhere/news.mp4")
	within(t, moved, func(channel Channel) {
		require.Equal(t, []string{"a"}, storedCues(t, channel))
		requireCues(config("beside.yml", "three", "elsewhere/news.mp4"))
	})
	_, err := Embed(config("either.yml", "three", "elsewhere/news.mp4"), nil, quiet)
	require.ErrorIs(t, err, errSeveralStores)
}

func TestSecondRunOfASourceGetsATemporaryFolder(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	store := Store{Source: "rtsp://host/news"}
	first, err := store.open(quiet)
	require.NoError(t, err)
	var log bytes.Buffer
	second, err := store.open(slog.New(slog.NewTextHandler(&log, nil)))
	require.NoError(t, err)
	require.Regexp(t, "the record is temporary.*another signwire is using it", log.String())
	require.NoError(t, second.close())
	require.NoError(t, first.close())
	require.NoDirExists(t, second.path)
	require.DirExists(t, first.path)
}

func TestUnusableStoreIsNamed(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "jetstream"), nil, 0o600))
	for _, path := range []string{folder, filepath.Join(folder, "jetstream")} {
		_, err := Embed(Store{Folder: path}, nil, quiet)
		require.ErrorContains(t, err, "the record cannot be kept in "+path)
	}
}
