package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/test/feedtest"
	"signwire/test/testkit"
)

const operatorToken = "operator-0123456789abcdef"

// workDir holds the binary, and the cache in which it keeps the test bulletin, for all the tests.
var workDir string

func TestMain(m *testing.M) {
	var err error
	if workDir, err = os.MkdirTemp("", "signwire-e2e-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(workDir)
	if output, err := exec.Command("go", "build", "-o", workDir, "signwire/services/signwire").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("build signwire: %v\n%s", err, output))
	}
	m.Run()
}

func signwire(tb testing.TB, arguments ...string) *exec.Cmd {
	tb.Helper()
	command := exec.CommandContext(tb.Context(), filepath.Join(workDir, "signwire"), arguments...)
	command.Env = []string{
		"PATH=" + os.Getenv("PATH"), "SIGNWIRE_ASSETS=" + testkit.Assets(tb), "SIGNWIRE_DEVICE=cpu",
		"SIGNWIRE_LISTEN=127.0.0.1:0", "XDG_CACHE_HOME=" + filepath.Join(workDir, "cache"), "TMPDIR=" + tb.TempDir(),
		"SIGNWIRE_OPERATOR_TOKEN=" + operatorToken,
	}
	return command
}

// without gives a command assets that lack some folders, as after a failed installation.
func without(tb testing.TB, command *exec.Cmd, missing ...string) *exec.Cmd {
	tb.Helper()
	command.Env = append(command.Env, "SIGNWIRE_ASSETS="+testkit.AssetsWithout(tb, missing...))
	return command
}

// service is a running signwire.
type service struct {
	command *exec.Cmd
	output  testkit.Output
	wait    func() error
	// Ends in a slash.
	url string
}

// start runs a command and waits for the address that it prints.
func start(tb testing.TB, command *exec.Cmd) *service {
	tb.Helper()
	s := &service{command: command, wait: sync.OnceValue(command.Wait)}
	command.Stdout, command.Stderr = &s.output, &s.output
	require.NoError(tb, command.Start())
	tb.Cleanup(func() {
		_ = s.wait()
		if tb.Failed() {
			tb.Logf("%s:\n%s", command.Args[1:], s.output.String())
		}
	})
	eventually(tb, "an address", func() bool {
		require.NotRegexp(tb, "(?m)^signwire: ", s.output.String())
		found := regexp.MustCompile(` at (https?://\S+/)\n`).FindStringSubmatch(s.output.String())
		if found != nil {
			s.url = found[1]
		}
		return found != nil
	})
	return s
}

// stop sends SIGTERM, and requires a clean exit that leaves no process and no temporary file.
func (s *service) stop(tb testing.TB) {
	tb.Helper()
	children := s.children()
	require.NoError(tb, s.command.Process.Signal(syscall.SIGTERM))
	overdue := time.AfterFunc(feedtest.Patience, func() { _ = s.command.Process.Signal(syscall.SIGQUIT) })
	defer overdue.Stop()
	require.NoError(tb, s.wait())
	for _, pid := range children {
		require.NoDirExists(tb, "/proc/"+pid)
	}
	for _, variable := range s.command.Env {
		if dir, found := strings.CutPrefix(variable, "TMPDIR="); found {
			left, err := os.ReadDir(dir)
			require.NoError(tb, err)
			require.Empty(tb, left)
		}
	}
}

func (s *service) pid() string { return strconv.Itoa(s.command.Process.Pid) }

func (s *service) children() (pids []string) {
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range stats {
		pid := filepath.Base(filepath.Dir(path))
		if fields := processStat(pid); len(fields) > 1 && fields[1] == s.pid() {
			pids = append(pids, pid)
		}
	}
	return pids
}

// processStat returns the fields of /proc/PID/stat from the third, which follows the program's name.
func processStat(pid string) []string {
	stat, _ := os.ReadFile("/proc/" + pid + "/stat")
	return strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
}

func (s *service) get(tb testing.TB, path string) (status int, body string) {
	tb.Helper()
	response, err := http.Get(s.url + path)
	require.NoError(tb, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	require.NoError(tb, err)
	return response.StatusCode, string(data)
}

// await waits until a route's body holds a text, and returns that answer.
func (s *service) await(tb testing.TB, path, text string) (status int, body string) {
	tb.Helper()
	eventually(tb, text+" at /"+path, func() bool {
		status, body = s.get(tb, path)
		return strings.Contains(body, text)
	})
	return status, body
}

// metric returns the value of a series, or 0 if there is none yet.
func metric(tb testing.TB, s *service, series string) float64 {
	tb.Helper()
	_, body := s.get(tb, "metrics")
	_, rest, _ := strings.Cut(body, "\n"+series+" ")
	line, _, _ := strings.Cut(rest, "\n")
	value, _ := strconv.ParseFloat(line, 64)
	return value
}

// eventually checks a condition in the test's own goroutine, so that the check may fail the test.
func eventually(tb testing.TB, what string, met func() bool) {
	tb.Helper()
	ticker, deadline := time.NewTicker(100*time.Millisecond), time.Now().Add(feedtest.Patience)
	defer ticker.Stop()
	for !met() {
		if now := <-ticker.C; now.After(deadline) {
			tb.Fatalf("gave up waiting for %s", what)
		}
	}
}
