package bus

import (
	"bytes"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func firstBlock(store Store, stream string) string {
	return filepath.Join(folder{path: store.Folder}.streamPath(stream), "msgs", "1.blk")
}

func TestADamagedRecordLosesOnlyTheDamagedCues(t *testing.T) {
	t.Parallel()
	whole := Store{Folder: t.TempDir()}
	var ids []string
	within(t, whole, func(channel Channel) {
		for i := range 26 {
			ids = append(ids, fmt.Sprintf("cue%02d", i))
			storeCue(t, channel, ids[i])
		}
	})
	within(t, whole, func(channel Channel) { require.Empty(t, channel.Gaps()) })
	original := must(os.ReadFile(firstBlock(whole, recordStream)))
	at := func(id string) int { return bytes.Index(original, []byte(id)) }

	for name, harm := range map[string]func([]byte) []byte{
		"512 zeros": func(data []byte) []byte {
			return slices.Replace(data, at("cue03"), at("cue03")+512, make([]byte, 512)...)
		},
		"a flipped bit":    func(data []byte) []byte { data[at("cue10")] ^= 1; return data },
		"the first record": func(data []byte) []byte { clear(data[:at("cue00")+5]); return data },
		"a short file":     func(data []byte) []byte { return data[:at("cue24")] },
	} {
		store := Store{Folder: t.TempDir()}
		require.NoError(t, os.CopyFS(store.Folder, os.DirFS(whole.Folder)))
		damaged := harm(bytes.Clone(original))
		require.NoError(t, os.WriteFile(firstBlock(store, recordStream), damaged, 0o600))

		var log bytes.Buffer
		bus, err := Embed(store, &tally{drops: map[string]int{}}, slog.New(slog.NewTextHandler(&log, nil)))
		require.NoError(t, err)
		storeCue(t, must(bus.Channel("news")), "later")
		require.NoError(t, bus.Close())
		require.Contains(t, log.String(), "the store is damaged", name)
		kept := must(filepath.Glob(filepath.Join(store.Folder, damagedFolder, "*", recordStream, "1.blk")))
		require.Equal(t, damaged, must(os.ReadFile(kept[0])), name)

		// A cue survives if all of its record does, and every record has the same length.
		var want []string
		for i, record := range slices.Collect(slices.Chunk(original, len(original)/len(ids))) {
			if bytes.Contains(damaged, record) {
				want = append(want, ids[i])
			}
		}
		require.Greater(t, len(want), 18)
		within(t, store, func(channel Channel) {
			require.Equal(t, append(want, "later"), storedCues(t, channel), name)
			require.Len(t, channel.Gaps(), 1, name)
			require.WithinRange(t, channel.Gaps()[0].Until, channel.Gaps()[0].From, time.Now())
		})
	}
}

func TestDamageToTheRecordsOtherFilesLosesNothing(t *testing.T) {
	t.Parallel()
	for _, file := range []string{"meta.inf", "msgs/index.db"} {
		store := Store{Folder: t.TempDir()}
		within(t, store, func(channel Channel) { storeCue(t, channel, "a") })
		path := filepath.Join(folder{path: store.Folder}.streamPath(recordStream), file)
		require.NoError(t, os.WriteFile(path, make([]byte, len(must(os.ReadFile(path)))), 0o600))
		within(t, store, func(channel Channel) { require.Equal(t, []string{"a"}, storedCues(t, channel), file) })
	}
}

func TestADamagedListWithNoBackupStopsTheStart(t *testing.T) {
	t.Parallel()
	store := Store{Folder: t.TempDir()}
	within(t, store, func(channel Channel) { require.NoError(t, channel.bus.SetList(t.Context(), []byte(`{"news": {}}`), 0)) })
	require.NoError(t, os.RemoveAll(folder{path: store.Folder}.streamPath(listBackups().stream())))
	block := firstBlock(store, lists().stream())
	require.NoError(t, os.WriteFile(block, bytes.Replace(must(os.ReadFile(block)), []byte("news"), []byte("newt"), 1), 0o600))
	for range 2 {
		_, err := Embed(store, nil, quiet)
		require.ErrorContains(t, err, "could open a protected channel")
	}
}

func FuzzBlock(f *testing.F) {
	f.Add(append([]byte{40, 0, 0, 0x80}, make([]byte, 40)...))
	f.Fuzz(func(t *testing.T, data []byte) {
		var reading salvage
		sound := reading.block(data, fileChecksum("fuzz-1"))
		require.Equal(t, len(sound) < len(data), len(reading.gaps) > 0)
	})
}
