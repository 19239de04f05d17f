package e2e

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/test/bustest"
	"signwire/test/feedtest"
	"signwire/test/fleettest"
	"signwire/test/testkit"
	"signwire/test/wheptest"
)

// tinyFeed costs the tracker and the encoder next to nothing.
var tinyFeed = []string{"-f", "lavfi", "-i", "testsrc=size=160x90:rate=5", "-pix_fmt", "yuv420p", "-c:v", "libx264", "-profile:v", "baseline", "-tune", "zerolatency", "-g", "5"}

func TestChannelsComeAndGoWhileOthersStayOnAir(t *testing.T) {
	t.Parallel()
	dir, rtsp := t.TempDir(), feedtest.Start(t)
	rtsp.Publish(t, "private", tinyFeed...)
	rtsp.Publish(t, "news", tinyFeed...)
	testkit.WriteFile(t, dir, "password", feedtest.Password+"\n")
	file := testkit.WriteFile(t, dir, "signwire.yaml", fmt.Sprintf(`store: store
channels:
  - {name: first, source: "rtsp://%s@%s/private", password: {file: password}}
  - {name: broken, source: missing.mp4, glossary: missing.csv}
`, feedtest.User, rtsp.Address))
	launch := func() (*fleettest.Service, string) {
		command := fleettest.Signwire(t, "run", "--config", file, "--no-scene")
		command.Env = append(command.Env, "SIGNWIRE_OPERATOR_TOKEN=")
		run := fleettest.Start(t, without(t, command, languageModel))
		path := filepath.Join(dir, "store", "operator-token")
		testkit.Eventually(t, "the token's file", func() bool { return strings.Contains(run.Output(), "with the token in "+path) })
		info, err := os.Stat(path)
		require.NoError(t, err)
		require.Equal(t, os.FileMode(0o600), info.Mode())
		token, err := os.ReadFile(path)
		require.NoError(t, err)
		return run, strings.TrimSpace(string(token))
	}
	run, token := launch()
	run.Await(t, "readyz", "missing.mp4: no such file")
	run.Await(t, "readyz", "missing.csv: no such file")
	run.AwaitMore(t, "first", "video")
	viewer := wheptest.New(t, "udp").Watch(t, run.URL+"channels/first/whep")
	stillWatching := func() {
		t.Helper()
		before := len(viewer.Frames())
		testkit.Eventually(t, "more of the first channel", func() bool { return len(viewer.Frames()) > before+3 })
	}

	run.Ask(t, operatorToken, "DELETE api/channels/first", http.StatusUnauthorized)
	run.Ask(t, token, `PUT api/channels/second {"source": "`+rtsp.URL("nothing")+`"}`, http.StatusCreated)
	run.Await(t, "readyz", "rtsp://"+rtsp.Address)
	run.Ask(t, token, `PATCH api/channels/second {"source": "`+rtsp.URL("news")+`", "title": "Second", "region": [0, 0, 0.5, 1]}`, http.StatusOK)
	run.AwaitMore(t, "second", "video")
	run.Await(t, "metrics", `signwire_stage_work_seconds_count{channel="second",stage="tracker"}`)
	run.Ask(t, token, `PATCH api/channels/first {"delay": 0.5, "threshold": 0.8, "approval": true}`, http.StatusOK)
	stillWatching()

	// Whoever watched without a token is put out when the channel gets one.
	events, err := http.Get(run.URL + "channels/second/events")
	require.NoError(t, err)
	defer events.Body.Close()
	run.Ask(t, token, `PATCH api/channels/second {"viewer_token": "viewer-0123456789abcdef"}`, http.StatusOK)
	_, err = io.ReadAll(events.Body)
	require.NoError(t, err)
	run.Ask(t, "", "GET channels/second/captions.vtt", http.StatusUnauthorized)
	run.Ask(t, "viewer-0123456789abcdef", "GET channels/second/captions.vtt", http.StatusOK)

	run.Ask(t, token, "DELETE api/channels/broken", http.StatusNoContent)
	run.Ask(t, "", "GET channels/broken/events", http.StatusNotFound)
	testkit.Eventually(t, "the removed channel to be forgotten", func() bool {
		return !strings.Contains(run.Ask(t, "", "GET readyz", http.StatusOK)+run.Ask(t, "", "GET metrics", http.StatusOK), "broken")
	})
	stillWatching()
	told := run.Ask(t, token, "GET api/channels", http.StatusOK)
	run.Stop(t)
	require.NotRegexp(t, "w0rd|viewer-0123|"+token, told+run.Output())

	run, sameToken := launch()
	require.Equal(t, token, sameToken)
	require.JSONEq(t, `[{"name": "first", "title": "first", "protected": false}, {"name": "second", "title": "Second", "protected": true}]`,
		run.Ask(t, "", "GET channels", http.StatusOK))
	require.Regexp(t, `"approval":true,.*"delay":0.5,.*"threshold":0.8,`, run.Ask(t, token, "GET api/channels/first", http.StatusOK))
	run.AwaitMore(t, "second", "video")
	run.Stop(t)
}

func TestTheAPIReachesStagesInOtherProcesses(t *testing.T) {
	t.Parallel()
	nats, rtsp := bustest.Start(t), feedtest.Start(t)
	rtsp.Publish(t, "news", tinyFeed...)
	file := testkit.WriteFile(t, t.TempDir(), "signwire.yaml", "nats: "+nats.URL+"\nchannels: []\n")
	captioner, ingest := start(t, "serve", "captioner", "--config", file), start(t, "serve", "ingest", "--config", file)
	ingest.Ask(t, operatorToken, "GET api/channels", http.StatusNotFound)

	captioner.Ask(t, operatorToken, `PUT api/channels/news {"source": "`+rtsp.URL("news")+`"}`, http.StatusCreated)
	captioner.Await(t, "readyz", `"ingest":{"state":"working"}`)
	captioner.Ask(t, operatorToken, "DELETE api/channels/news", http.StatusNoContent)
	ingest.Await(t, "readyz", `"channels":{}`)
	ingest.Stop(t)
	captioner.Stop(t)
}

// certify writes a new certificate for loopback and its key, and returns a client that trusts that one alone.
func certify(t *testing.T, dir string) *http.Client {
	t.Helper()
	authority, err := os.ReadFile(testkit.Certify(t, dir, "127.0.0.1").Authority)
	require.NoError(t, err)
	trusted := x509.NewCertPool()
	require.True(t, trusted.AppendCertsFromPEM(authority))
	return &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}, ForceAttemptHTTP2: true}}
}

func TestBeyondLoopbackItNeedsATokenAndCanServeTLS(t *testing.T) {
	t.Parallel()
	dir, nats := t.TempDir(), bustest.Start(t)
	for _, arguments := range [][]string{{"run", "--listen", "0.0.0.0:0"}, {"serve", "captioner", "--nats", nats.URL, "--listen", ":0"}} {
		command := fleettest.Signwire(t, arguments...)
		command.Env = append(command.Env, "SIGNWIRE_OPERATOR_TOKEN=")
		output, err := command.CombinedOutput()
		require.Error(t, err)
		require.Regexp(t, "^signwire: .* needs an operator token.*\n$", string(output))
	}

	client := certify(t, dir)
	captioner := start(t, "serve", "captioner", "--nats", nats.URL, "--listen", "0.0.0.0:0", "--tls-cert", dir+"/cert.pem", "--tls-key", dir+"/key.pem")
	events, err := client.Get(captioner.URL + "channels/main/events")
	require.NoError(t, err)
	require.NoError(t, events.Body.Close())
	require.Equal(t, "HTTP/2.0 200 OK", events.Proto+" "+events.Status)
	plain, err := http.Get(strings.Replace(captioner.URL, "https:", "http:", 1) + "healthz")
	if err == nil {
		require.NoError(t, plain.Body.Close())
		require.Equal(t, http.StatusBadRequest, plain.StatusCode)
	}

	renewed := certify(t, dir)
	testkit.Eventually(t, "the renewed certificate", func() bool {
		response, err := renewed.Get(captioner.URL + "healthz")
		return err == nil && response.Body.Close() == nil
	})
	captioner.Stop(t)
}

func TestCheckNamesEveryFaultOrListsTheChannels(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	check := func(text string) (string, error) {
		command := fleettest.Signwire(t, "check", "signwire.yaml")
		command.Dir, command.Env = filepath.Dir(testkit.WriteFile(t, dir, "signwire.yaml", text)), append(command.Env, "SIGNWIRE_OPERATOR_TOKEN=")
		output, err := command.CombinedOutput()
		return regexp.MustCompile(" +").ReplaceAllString(string(output), " "), err
	}
	const news = "channels:\n  - name: news\n    source: rtsp://me:hunter2@encoder.example/news\n    glossary: terms.csv\n    delay: 8s\n"
	output, err := check(news + "    treshold: 0.6\n  - {name: loop, source: loop.mp4}\n")
	require.Error(t, err)
	require.Regexp(t, `^signwire.yaml:4: glossary: .*no such file.*\nsignwire.yaml:6: unknown key "treshold".*\nsignwire.yaml:7: source: .*no such file.*\n$`, output)

	testkit.WriteFile(t, dir, "terms.csv", "Perth\n")
	output, err = check(news + "listen: 0.0.0.0:8080\n")
	require.Error(t, err)
	require.Contains(t, output, "needs an operator token")
	output, err = check(news)
	require.NoError(t, err)
	require.Equal(t, "CHANNEL SOURCE REGION THRESHOLD DELAY APPROVAL VIEWERS TITLE\nnews rtsp://encoder.example - 0.5 8s no anyone -\n", output)
}
