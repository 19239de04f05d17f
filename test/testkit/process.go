package testkit

import (
	"cmp"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// A failed test shows this much of the end of each process's output.
const shownOutput = 16 << 10

// Process is a running program. It is killed when the test ends, or when the test's own process dies.
type Process struct {
	Command *exec.Cmd

	output Output
	ended  chan struct{}
	err    error
}

// Launch starts a command, and does not wait for it.
func Launch(tb testing.TB, command *exec.Cmd) *Process {
	tb.Helper()
	p := &Process{Command: command, ended: make(chan struct{})}
	command.Stdout, command.Stderr = &p.output, &p.output
	command.WaitDelay = time.Second
	command.SysProcAttr = cmp.Or(command.SysProcAttr, &syscall.SysProcAttr{})
	command.SysProcAttr.Pdeathsig = syscall.SIGKILL
	require.NoError(tb, command.Start(), "make test puts the programs that tests need on PATH")
	go func() {
		defer close(p.ended)
		p.err = command.Wait()
	}()
	tb.Cleanup(func() {
		p.Kill()
		if tb.Failed() {
			output := p.Output()
			tb.Logf("%s:\n%s", command.Args, output[max(0, len(output)-shownOutput):])
		}
	})
	return p
}

// Pid returns the process's id.
func (p *Process) Pid() int { return p.Command.Process.Pid }

// Output returns all that the process has written so far.
func (p *Process) Output() string { return p.output.String() }

// Running is true until the process has ended, and also while it is frozen.
func (p *Process) Running() bool {
	select {
	case <-p.ended:
		return false
	default:
		return true
	}
}

// Kill ends the process as a crash would, and waits for that.
func (p *Process) Kill() {
	p.signal(syscall.SIGKILL)
	<-p.ended
}

// Freeze stops the process with its connections open, as a paused machine would.
// It returns once the process stands still, since its threads run on for a moment after the signal.
func (p *Process) Freeze() {
	p.signal(syscall.SIGSTOP)
	// This fails only if the process has ended.
	_ = unix.Waitid(unix.P_PID, p.Pid(), new(unix.Siginfo), unix.WSTOPPED|unix.WEXITED|unix.WNOWAIT, nil)
}

// Thaw lets a frozen process go on.
func (p *Process) Thaw() { p.signal(syscall.SIGCONT) }

// Terminate sends SIGTERM, and does not wait.
func (p *Process) Terminate() { p.signal(syscall.SIGTERM) }

// AwaitExit requires a clean exit. A Go program that hangs is made to print its goroutines.
func (p *Process) AwaitExit(tb testing.TB) {
	tb.Helper()
	overdue := time.AfterFunc(Patience, func() { p.signal(syscall.SIGQUIT) })
	defer overdue.Stop()
	<-p.ended
	require.NoError(tb, p.err)
}

// signal does nothing to a process that has ended.
func (p *Process) signal(signal syscall.Signal) { _ = p.Command.Process.Signal(signal) }
