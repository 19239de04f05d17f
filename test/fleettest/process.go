package fleettest

import (
	"io"
	"net/http"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/test/feedtest"
	"signwire/test/testkit"
)

// A failed test shows this much of the end of each process's output.
const shownOutput = 4 << 10

// Process is a running program. It is killed when the test ends, or when the test's own process dies.
type Process struct {
	// The address that signwire printed, ending in a slash.
	URL string

	command *exec.Cmd
	output  testkit.Output
	ended   chan struct{}
	err     error
}

// Launch runs any command, and does not wait for it.
func Launch(tb testing.TB, command *exec.Cmd) *Process {
	tb.Helper()
	p := &Process{command: command, ended: make(chan struct{})}
	command.Stdout, command.Stderr, command.WaitDelay = &p.output, &p.output, time.Second
	command.SysProcAttr = diesWithParent()
	require.NoError(tb, command.Start())
	go func() {
		defer close(p.ended)
		p.err = command.Wait()
	}()
	tb.Cleanup(func() {
		if p.Kill(); tb.Failed() {
			output := p.Output()
			tb.Logf("%s:\n%s", command.Args[1:], output[max(0, len(output)-shownOutput):])
		}
	})
	return p
}

// Start runs signwire, and waits for the address that it prints.
func Start(tb testing.TB, command *exec.Cmd) *Process {
	tb.Helper()
	return Launch(tb, command).AwaitAddress(tb)
}

// AwaitAddress sets the URL of a signwire that was launched.
func (p *Process) AwaitAddress(tb testing.TB) *Process {
	tb.Helper()
	printed := regexp.MustCompile(` at (https?://\S+/)\n`)
	Eventually(tb, "an address", func() bool {
		require.True(tb, p.Running(), "it has ended: %s", p.Output())
		if found := printed.FindStringSubmatch(p.Output()); found != nil {
			p.URL = found[1]
		}
		return p.URL != ""
	})
	return p
}

// Pid returns the process's id.
func (p *Process) Pid() int { return p.command.Process.Pid }

// Output returns all that it has written so far.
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
func (p *Process) Freeze() { _ = testkit.Freeze(p.command.Process) } // It fails if the process has ended.

// Thaw lets a frozen process go on.
func (p *Process) Thaw() { p.signal(syscall.SIGCONT) }

// Terminate sends SIGTERM, and does not wait.
func (p *Process) Terminate() { p.signal(syscall.SIGTERM) }

// Stop sends SIGTERM, and requires a clean exit.
func (p *Process) Stop(tb testing.TB) {
	tb.Helper()
	p.Terminate()
	p.AwaitExit(tb)
}

// AwaitExit requires a clean exit. A process that hangs is made to print its goroutines.
func (p *Process) AwaitExit(tb testing.TB) {
	tb.Helper()
	overdue := time.AfterFunc(feedtest.Patience, func() { p.signal(syscall.SIGQUIT) })
	defer overdue.Stop()
	<-p.ended
	require.NoError(tb, p.err)
}

// A process that has ended needs no signal.
func (p *Process) signal(signal syscall.Signal) { _ = p.command.Process.Signal(signal) }

// Get asks for a path, without its first slash, as the operator.
func (p *Process) Get(tb testing.TB, path string) (status int, body string) {
	tb.Helper()
	return p.Ask(tb, http.MethodGet, path, "")
}

// Ask sends a request with a JSON body, as the operator.
func (p *Process) Ask(tb testing.TB, method, path, body string) (status int, answer string) {
	tb.Helper()
	request, err := http.NewRequestWithContext(tb.Context(), method, p.URL+path, strings.NewReader(body))
	require.NoError(tb, err)
	request.Header.Set("Authorization", "Bearer "+OperatorToken)
	request.Header.Set("Content-Type", "application/json")
	response, err := (&http.Client{Timeout: feedtest.Patience}).Do(request)
	require.NoError(tb, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	require.NoError(tb, err)
	return response.StatusCode, string(data)
}

// AwaitReady waits until /readyz answers 200.
func (p *Process) AwaitReady(tb testing.TB) *Process {
	tb.Helper()
	Eventually(tb, p.URL+"readyz", func() bool {
		status, _ := p.Get(tb, "readyz")
		return status == http.StatusOK
	})
	return p
}
