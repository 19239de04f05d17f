package fleettest

import (
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/test/testkit"
)

// OperatorToken is the one that [Signwire] gives every process.
const OperatorToken = "operator-0123456789abcdef"

// programsVariable names a folder that holds signwire or nats-server already, which is then not built.
const programsVariable = "SIGNWIRE_TEST_PROGRAMS"

// work holds the programs that have been built and the footage that has been drawn, for all the tests of a package.
var work struct {
	sync.Mutex
	dir string
}

// Main runs a package's tests, and removes the programs that they built.
func Main(m *testing.M) {
	dir, err := os.MkdirTemp("", "signwire-fleet-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	work.dir = dir
	m.Run()
}

// Program returns the path of signwire, which is built at the first call.
func Program(tb testing.TB) string {
	tb.Helper()
	return program(tb, "signwire", "signwire/services/signwire")
}

// NATSServer returns the path of nats-server, of the release that signwire embeds, which is built at the first call.
func NATSServer(tb testing.TB) string {
	tb.Helper()
	return program(tb, "nats-server", "github.com/nats-io/nats-server/v2")
}

func program(tb testing.TB, name, importPath string) string {
	tb.Helper()
	if dir := os.Getenv(programsVariable); dir != "" && exists(filepath.Join(dir, name)) {
		return filepath.Join(dir, name)
	}
	work.Lock()
	defer work.Unlock()
	require.NotEmpty(tb, work.dir, "call fleettest.Main from TestMain")
	path := filepath.Join(work.dir, name)
	if !exists(path) {
		build := exec.CommandContext(tb.Context(), "go", "build", "-ldflags=-s", "-o", path, importPath)
		build.Dir = testkit.Root()
		output, err := build.CombinedOutput()
		require.NoError(tb, err, "%s", output)
	}
	return path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Signwire prepares a command that listens on a free port of loopback. A variable appended to its Env overrides.
func Signwire(tb testing.TB, arguments ...string) *exec.Cmd {
	tb.Helper()
	command := exec.Command(Program(tb), arguments...)
	// The cache is the user's, so that the test bulletin is not drawn for each process.
	cache, _ := os.UserCacheDir()
	command.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + tb.TempDir(), "TMPDIR=" + tb.TempDir(), "XDG_CACHE_HOME=" + cache,
		"SIGNWIRE_ASSETS=" + testkit.Assets(tb), "SIGNWIRE_DEVICE=cpu", "SIGNWIRE_LISTEN=127.0.0.1:0", "SIGNWIRE_OPERATOR_TOKEN=" + OperatorToken,
	}
	return command
}

// LightAssets is a variable for a command's Env that leaves out the model that describes pictures, and saves its CPU.
func LightAssets(tb testing.TB) string {
	tb.Helper()
	return "SIGNWIRE_ASSETS=" + testkit.AssetsWithout(tb, "vision")
}
