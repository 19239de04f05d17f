package ffmpeg

import (
	"io"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWatchdogKillsOnlyAnFFmpegThatOwesOutput(t *testing.T) {
	t.Parallel()
	start := func() (output io.Reader, signal func(syscall.Signal), wait func() error) {
		command := Command(t.Context(), "ffmpeg", strings.Fields("-nostdin -f lavfi -i color=s=320x240:d=1 -f rawvideo -")...)
		pipe, err := command.StdoutPipe()
		require.NoError(t, err)
		watchdog := &Watchdog{Patience: 2}
		wait, err = watchdog.Start(command)
		require.NoError(t, err)
		return watchdog.Reader(pipe, true), func(signal syscall.Signal) { require.NoError(t, command.Process.Signal(signal)) }, wait
	}
	unread, signalUnread, waitUnread := start()
	signalUnread(syscall.SIGSTOP)
	awaited, signalAwaited, waitAwaited := start()
	signalAwaited(syscall.SIGSTOP)
	_, err := io.ReadAll(awaited)
	require.NoError(t, err)
	require.ErrorIs(t, waitAwaited(), ErrHung)

	signalUnread(syscall.SIGCONT)
	_, err = io.ReadAll(unread)
	require.NoError(t, err)
	require.NoError(t, waitUnread(), "it stood still for as long, while nobody waited for it")
}
