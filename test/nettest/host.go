package nettest

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/test/testkit"
)

// isolatedVariable tells a test binary that it was started by [Isolate].
const isolatedVariable = "SIGNWIRE_TEST_ISOLATED"

// Isolate runs a top-level test again, with some more variables, in a process that has a network of its own.
// It returns true in that process, where the test should go on, and false here once that has passed.
// It skips the test on a machine that allows no such network.
func Isolate(t *testing.T, variables ...string) bool {
	t.Helper()
	if os.Getenv(isolatedVariable) != "" {
		return true
	}
	if output, err := isolated(ip("link add type veth")).CombinedOutput(); err != nil {
		t.Skipf("skipped: this test needs iproute2, and leave to make a network namespace with a veth pair: %v %s", err, output)
	}
	again := isolated(exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$"))
	again.Env = append(append(os.Environ(), variables...), isolatedVariable+"=1")
	again.Stdout, again.Stderr = t.Output(), t.Output()
	require.NoError(t, again.Run())
	return false
}

// isolated makes a command root of a new user namespace, which lets it arrange the network that it is given.
func isolated(command *exec.Cmd) *exec.Cmd {
	command.SysProcAttr = &syscall.SysProcAttr{
		Pdeathsig:   syscall.SIGKILL,
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
	}
	return command
}

func ip(arguments string) *exec.Cmd { return exec.Command("ip", strings.Fields(arguments)...) }

// Host is a network namespace, in which the interface eth0 leads to the other host.
type Host struct {
	// A process that is in the namespace.
	pid int
}

// Connect returns the host of a test that is isolated, and a new one. Neither has an address on eth0 yet.
func Connect(t *testing.T) (own, other Host) {
	t.Helper()
	holder := exec.Command("sleep", "infinity")
	holder.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	own, other = Host{os.Getpid()}, Host{testkit.Launch(t, holder).Pid()}
	own.IP(t, fmt.Sprint("link add name eth0 type veth peer name eth0 netns ", other.pid))
	for _, host := range []Host{own, other} {
		host.IP(t, "link set lo up", "link set eth0 up")
	}
	return own, other
}

// IP runs the program ip on the host, once for each line of arguments.
func (h Host) IP(t *testing.T, lines ...string) {
	t.Helper()
	for _, line := range lines {
		output, err := h.Enter(ip(line)).CombinedOutput()
		require.NoError(t, err, "ip %s: %s", line, output)
	}
}

// Enter returns a command that runs another on the host.
func (h Host) Enter(command *exec.Cmd) *exec.Cmd {
	entered := exec.Command("nsenter", append([]string{"--net", "--target", fmt.Sprint(h.pid)}, command.Args...)...)
	entered.Env = command.Env
	return entered
}
