package bus

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	pb "signwire/proto/signwire/v1"
)

// A limit on the size of files stands for a full disk. It holds for a whole process, so the test runs in its own.
func TestTheRecordGoesOnAfterTheDiskWasFull(t *testing.T) {
	const inOwnProcess = "SIGNWIRE_TEST_FULL_DISK"
	if os.Getenv(inOwnProcess) == "" {
		t.Parallel()
		own := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		own.Env = append(os.Environ(), inOwnProcess+"=1")
		output, err := own.CombinedOutput()
		require.NoError(t, err, "%s", output)
		return
	}
	within(t, Store{Folder: t.TempDir()}, func(channel Channel) {
		var usual syscall.Rlimit
		require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
		require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 2 << 10, Max: usual.Max}))
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		defer cancel()
		var ids []string
		failures, publisher := 0, channel.Under(Lease{Stage: "captioner", Number: 1}).Publisher(Cue)
		for i := range 30 {
			ids = append(ids, fmt.Sprint("cue", i))
			require.NoError(t, publisher.Store(ctx, &pb.Cue{Header: &pb.Header{}, Id: ids[i], Final: true}, func(error) {
				failures++
				require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
			}))
		}
		require.Positive(t, failures)
		require.Equal(t, ids, storedCues(t, channel))
		require.Empty(t, channel.Gaps())
	})
}
