package e2e

import (
	"flag"
	"os/exec"
	"testing"

	"signwire/test/fleettest"
	"signwire/test/testkit"
)

// The folders of the assets that hold two of the models.
const (
	visionModel   = "vision"
	languageModel = "language"
)

const operatorToken = fleettest.OperatorToken

// The tests that read signing need the CPU to keep up with live video, so they run one at a time. The others are
// parallel, and mostly wait, so more of them run at once than a small machine has cores.
func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "4") // The command line, which is read later, overrides it.
	fleettest.Main(m)
}

// start runs signwire with some arguments, until the test ends.
func start(tb testing.TB, arguments ...string) *fleettest.Service {
	tb.Helper()
	return fleettest.Start(tb, fleettest.Signwire(tb, arguments...))
}

// without gives a command assets that lack some folders, as after a failed installation.
func without(tb testing.TB, command *exec.Cmd, missing ...string) *exec.Cmd {
	tb.Helper()
	command.Env = append(command.Env, "SIGNWIRE_ASSETS="+testkit.AssetsWithout(tb, missing...))
	return command
}
