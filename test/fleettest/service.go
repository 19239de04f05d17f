package fleettest

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/test/testkit"
)

// Service is a running signwire.
type Service struct {
	*testkit.Process
	// The address that it printed, ending in a slash.
	URL string
}

// Start runs a command, and waits for the address that it prints.
func Start(tb testing.TB, command *exec.Cmd) *Service {
	tb.Helper()
	return Launch(tb, command).AwaitAddress(tb)
}

// Launch runs a command, and does not wait for it.
func Launch(tb testing.TB, command *exec.Cmd) *Service {
	tb.Helper()
	return &Service{Process: testkit.Launch(tb, command)}
}

// AwaitAddress sets the URL of a service that was launched.
func (s *Service) AwaitAddress(tb testing.TB) *Service {
	tb.Helper()
	printed := regexp.MustCompile(` at (https?://\S+/)\n`)
	testkit.Eventually(tb, "an address", func() bool {
		require.True(tb, s.Running(), "it has ended")
		return printed.MatchString(s.Output())
	})
	s.URL = printed.FindStringSubmatch(s.Output())[1]
	return s
}

// Stop sends SIGTERM, and requires a clean exit that leaves no process and no temporary file.
func (s *Service) Stop(tb testing.TB) {
	tb.Helper()
	children := testkit.Children(s.Pid())
	s.Terminate()
	s.AwaitExit(tb)
	for _, pid := range children {
		require.NoDirExists(tb, fmt.Sprint("/proc/", pid))
	}
	for _, variable := range s.Command.Env {
		if dir, found := strings.CutPrefix(variable, "TMPDIR="); found {
			left, err := os.ReadDir(dir)
			require.NoError(tb, err)
			require.Empty(tb, left)
		}
	}
}

// Get asks for a path, without its first slash, and gives no token.
func (s *Service) Get(tb testing.TB, path string) (status int, body string) {
	tb.Helper()
	status, body = Request(tb, http.MethodGet, s.URL+path, "", "")
	require.NotZero(tb, status, body)
	return status, body
}

// Ask sends a request, written METHOD PATH [BODY], with a token. It requires a status, and returns the answer.
func (s *Service) Ask(tb testing.TB, token, request string, want int) string {
	tb.Helper()
	parts := append(strings.SplitN(request, " ", 3), "")
	status, answer := Request(tb, parts[0], s.URL+parts[1], token, parts[2])
	require.Equal(tb, want, status, "%s gave %s", request, answer)
	return answer
}

// Await waits until the body at a path holds a text, and returns that answer.
func (s *Service) Await(tb testing.TB, path, text string) (status int, body string) {
	tb.Helper()
	testkit.Eventually(tb, text+" at /"+path, func() bool {
		status, body = s.Get(tb, path)
		return strings.Contains(body, text)
	})
	return status, body
}

// AwaitOK waits until an address answers 200.
func AwaitOK(tb testing.TB, address string) {
	tb.Helper()
	testkit.Eventually(tb, address, func() bool {
		status, _ := Request(tb, http.MethodGet, address, "", "")
		return status == http.StatusOK
	})
}

// Request sends a JSON body and a token, either of which can be empty. If nothing answers, it returns the status 0
// and the reason. It leaves no connection open, which a soak would count as the server's.
func Request(tb testing.TB, method, address, token, body string) (status int, answer string) {
	tb.Helper()
	request := newRequest(tb, method, address, token, body)
	request.Close = true
	response, err := (&http.Client{Timeout: testkit.Patience}).Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	require.NoError(tb, err)
	return response.StatusCode, string(data)
}

func newRequest(tb testing.TB, method, address, token, body string) *http.Request {
	tb.Helper()
	request, err := http.NewRequestWithContext(tb.Context(), method, address, strings.NewReader(body))
	require.NoError(tb, err)
	request.Header.Set("Content-Type", "application/json")
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	return request
}
