package ffmpeg

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFFmpegInheritsNoSecret(t *testing.T) {
	t.Setenv("SIGNWIRE_OPERATOR_TOKEN", "hunter2")
	t.Setenv("BOARD_SOURCE", "hunter2")
	t.Setenv("LD_LIBRARY_PATH", "/opt/ffmpeg/lib")
	p := drawing(t)
	// Its first output shows that it has been executed.
	_, err := p.Outputs[0].Read(make([]byte, 1))
	require.NoError(t, err)
	variables, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", p.Pid()))
	require.NoError(t, err)
	require.NotContains(t, string(variables), "hunter2")
	require.Contains(t, string(variables), "LD_LIBRARY_PATH=/opt/ffmpeg/lib\x00")
}

// drawing starts an ffmpeg with more to write than its pipe holds.
func drawing(t *testing.T) *Process {
	p, err := Start(t.Context(), Job{Arguments: strings.Fields("-f lavfi -i color=s=320x240:d=1 -f rawvideo " + Pipe(0)), Patience: 2, Outputs: 1})
	require.NoError(t, err)
	t.Cleanup(p.Close)
	return p
}

func TestOnlyAnFFmpegThatOwesOutputIsKilled(t *testing.T) {
	t.Parallel()
	unread, awaited := drawing(t), drawing(t)
	require.NoError(t, syscall.Kill(unread.Pid(), syscall.SIGSTOP))
	require.NoError(t, syscall.Kill(awaited.Pid(), syscall.SIGSTOP))
	_, err := io.ReadAll(awaited.Outputs[0])
	require.NoError(t, err)
	require.ErrorIs(t, awaited.Wait(), ErrHung)

	require.NoError(t, syscall.Kill(unread.Pid(), syscall.SIGCONT))
	_, err = io.ReadAll(unread.Outputs[0])
	require.NoError(t, err)
	require.NoError(t, unread.Wait(), "it stood still for as long, while nobody waited for it")
}

func TestAWriteFailsWithWhatFFmpegLogged(t *testing.T) {
	t.Parallel()
	p, err := Start(t.Context(), Job{Arguments: strings.Fields("-f nonsense -i pipe:0 -f null -"), Patience: FilePatience, Input: true})
	require.NoError(t, err)
	defer p.Close()
	failure, found := errors.AsType[*Failure](p.Write(make([]byte, 2*largePipe)))
	require.True(t, found)
	require.Contains(t, failure.Log, "nonsense")
}

func FuzzLog(f *testing.F) {
	f.Add([]byte("first\n[h264 @ 0x55d0c] [in @ 0x1] moov atom not found\n"), uint16(200))
	f.Fuzz(func(t *testing.T, data []byte, times uint16) {
		var p Process
		for range times {
			_, _ = p.log.Write(data)
		}
		require.LessOrEqual(t, len(p.Log()), 2*logLimit)
		require.NotContains(t, (&Failure{Log: p.Log()}).LastLine(), "\n")
	})
}
