package bus

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "signwire/proto/signwire/v1"
)

func TestABackupOfABusyStoreHasAllThatWasStoredBeforeIt(t *testing.T) {
	t.Parallel()
	store, dir := Store{Folder: t.TempDir()}, t.TempDir()
	storedBefore := map[string]int{}
	within(t, store, func(channel Channel) {
		var stored atomic.Int64
		var writing sync.WaitGroup
		ctx, stop := context.WithCancel(t.Context())
		defer writing.Wait()
		defer stop()
		write := func() {
			id := fmt.Sprint(stored.Load())
			assert.NoError(t, channel.Publisher(Cue).Store(t.Context(), &pb.Cue{Header: &pb.Header{}, Id: id, Final: true}, func(error) {}))
			// A large state fills blocks quickly, so that the server begins and deletes them during a copy.
			assert.NoError(t, channel.SaveState(t.Context(), "gate", &pb.Cue{Id: strings.Repeat("x", 400<<10)}))
			stored.Add(1)
		}
		write()
		writing.Go(func() {
			for ctx.Err() == nil {
				write()
			}
		})
		for i := range 5 {
			to := filepath.Join(dir, fmt.Sprint(i))
			storedBefore[to] = int(stored.Load())
			require.Equal(t, store.Folder, must(store.Backup(t.Context(), to)))
		}
	})
	for to, count := range storedBefore {
		within(t, Store{Folder: to}, func(channel Channel) {
			ids := storedCues(t, channel)
			require.GreaterOrEqual(t, len(ids), count)
			for i, id := range ids {
				require.Equal(t, fmt.Sprint(i), id)
			}
			require.True(t, must(channel.LoadState(t.Context(), "gate", &pb.Cue{})))
			require.Empty(t, channel.Gaps())
		})
	}
}

func TestABackupDropsHalfARecordButHidesNoDamage(t *testing.T) {
	t.Parallel()
	store := Store{Folder: t.TempDir()}
	within(t, store, func(channel Channel) {
		for _, id := range []string{"a", "b", "c"} {
			storeCue(t, channel, id)
		}
	})
	block := must(os.ReadFile(firstBlock(store, recordStream)))
	restore := func(block []byte, wantIDs []string, wantGaps int) {
		require.NoError(t, os.WriteFile(firstBlock(store, recordStream), block, 0o600))
		restored := Store{Folder: filepath.Join(t.TempDir(), "copy")}
		must(store.Backup(t.Context(), restored.Folder))
		within(t, restored, func(channel Channel) {
			require.Equal(t, wantIDs, storedCues(t, channel))
			require.Len(t, channel.Gaps(), wantGaps)
		})
	}
	restore(block[:len(block)-10], []string{"a", "b"}, 0)
	block[len(block)/2] ^= 1
	restore(block, []string{"a", "c"}, 1)

	taken := t.TempDir()
	_, err := store.Backup(t.Context(), taken)
	require.ErrorContains(t, err, "is already there")
	_, err = Store{Folder: taken}.Backup(t.Context(), filepath.Join(taken, "copy"))
	require.ErrorContains(t, err, "is not a store")
	require.Empty(t, must(os.ReadDir(taken)))
}
