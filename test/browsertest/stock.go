package browsertest

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/test/testkit"
)

// The page asks for one expression after another, each time with the outcome of the last.
const stockPage = `<!doctype html><body><script>%s</script><script type="module">
for (let outcome = {}; ; ) {
  const expression = await (await fetch("next", { method: "POST", body: JSON.stringify(outcome) })).text();
  outcome = await (async () => ({ value: await eval(expression) }))().catch((error) => ({ error: String(error) }));
}
</script>`

// Stock is a headless browser with the WebRTC settings that it ships with, and no leave to use a camera, which would
// make it show more of its addresses. Its page is on a site of its own.
type Stock struct {
	site        *http.ServeMux
	expressions chan string
	outcomes    chan outcome
}

type outcome struct {
	Value json.RawMessage
	Error string
}

// StockChromium opens a page that holds a script.
func StockChromium(tb testing.TB, script string) *Stock {
	tb.Helper()
	// Without a debugging port, a headless Chromium ends once its page has loaded.
	return openStock(tb, script, exec.Command("chromium",
		"--headless", "--no-sandbox", "--disable-gpu", "--log-level=3", "--remote-debugging-port=0", "--user-data-dir="+profile(tb)))
}

// StockFirefox opens a page that holds a script.
func StockFirefox(tb testing.TB, script string) *Stock {
	tb.Helper()
	program := "firefox-esr"
	if _, err := exec.LookPath(program); err != nil {
		program = "firefox"
	}
	// Firefox offers H.264 only once it has downloaded the OpenH264 plug-in, although it decodes with the system's
	// ffmpeg. A test has no internet, so it declares such a plug-in, which has no code and cannot encode.
	plugin := filepath.Join(tb.TempDir(), "gmp-declared", "1")
	require.NoError(tb, os.MkdirAll(plugin, 0o700))
	testkit.WriteFile(tb, plugin, "declared.info", "Name: declared\nDescription: H.264\nVersion: 1\nAPIs: encode-video[h264], decode-video[h264]\n")
	command := exec.Command(program, "--headless", "--no-remote", "--profile", profile(tb))
	command.Env = []string{"MOZ_GMP_PATH=" + plugin}
	return openStock(tb, script, command)
}

// profile is not the test's own folder, whose removal fails the test if a browser's last children still write to it.
func profile(tb testing.TB) string {
	dir, err := os.MkdirTemp("", "signwire-browser-")
	require.NoError(tb, err)
	tb.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func openStock(tb testing.TB, script string, command *exec.Cmd) *Stock {
	tb.Helper()
	s := &Stock{site: http.NewServeMux(), expressions: make(chan string, 1), outcomes: make(chan outcome, 1)}
	s.site.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintf(w, stockPage, script) })
	s.site.HandleFunc("POST /next", s.serveNext)
	site := httptest.NewServer(s.site)
	tb.Cleanup(site.Close)
	command.Args = append(command.Args, site.URL)
	command.Env = append(command.Env, "PATH="+os.Getenv("PATH"), "HOME="+profile(tb))
	testkit.Launch(tb, command)
	s.await(tb, command.Args[0]+" to open its page")
	return s
}

// Proxy passes HTTP, and no media, from the page's own site to another, whose address ends in a slash.
// It returns the path under which the page finds that site.
func (s *Stock) Proxy(tb testing.TB, address string) string {
	tb.Helper()
	target, err := url.Parse(address)
	require.NoError(tb, err)
	prefix := "/" + rand.Text()
	s.site.Handle(prefix+"/", http.StripPrefix(prefix, httputil.NewSingleHostReverseProxy(target)))
	return prefix + "/"
}

func (s *Stock) serveNext(w http.ResponseWriter, r *http.Request) {
	var last outcome
	body, _ := io.ReadAll(r.Body)
	if err := json.Unmarshal(body, &last); err != nil {
		last.Error = err.Error()
	}
	s.outcomes <- last
	select {
	case expression := <-s.expressions:
		_, _ = io.WriteString(w, expression)
	case <-r.Context().Done():
	}
}

func (s *Stock) await(tb testing.TB, what string) json.RawMessage {
	tb.Helper()
	testkit.Eventually(tb, what, func() bool { return len(s.outcomes) > 0 })
	last := <-s.outcomes
	require.Empty(tb, last.Error, what)
	return last.Value
}

// Call runs a function of the page's script, waits for its promise, and stores its value in result.
func (s *Stock) Call(tb testing.TB, result any, function string, arguments ...any) {
	tb.Helper()
	encoded, err := json.Marshal(arguments)
	require.NoError(tb, err)
	s.expressions <- fmt.Sprintf("%s(...%s)", function, encoded)
	require.NoError(tb, json.Unmarshal(s.await(tb, function), result))
}
