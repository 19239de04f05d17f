package e2e

import (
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

func TestMain(m *testing.M) { fleettest.Main(m) }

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
