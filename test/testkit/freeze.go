package testkit

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// Freeze stops a child process, and returns once it stands still: its threads run on for a moment after the signal.
func Freeze(child *os.Process) error {
	if err := child.Signal(syscall.SIGSTOP); err != nil {
		return err
	}
	return unix.Waitid(unix.P_PID, child.Pid, new(unix.Siginfo), unix.WSTOPPED|unix.WEXITED|unix.WNOWAIT, nil)
}
