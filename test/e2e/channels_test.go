package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/test/bustest"
	"signwire/test/feedtest"
	"signwire/test/wheptest"
)

// tinyFeed costs the tracker and the encoder next to nothing.
var tinyFeed = []string{"-f", "lavfi", "-i", "testsrc=size=160x90:rate=5", "-pix_fmt", "yuv420p", "-c:v", "libx264", "-profile:v", "baseline", "-tune", "zerolatency", "-g", "5"}

func saved(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// ask sends METHOD PATH [BODY] with a token, and requires a status.
func (s *service) ask(t *testing.T, token, request string, status int) string {
	t.Helper()
	parts := append(strings.SplitN(request, " ", 3), "")
	r, err := http.NewRequestWithContext(t.Context(), parts[0], s.url+parts[1], strings.NewReader(parts[2]))
	require.NoError(t, err)
	r.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(r)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.Equal(t, status, response.StatusCode, "%s gave %s", request, body)
	return string(body)
}

// awaitMore waits for another few of a channel's messages to be published.
func (s *service) awaitMore(t *testing.T, channel, kind string) {
	t.Helper()
	series := fmt.Sprintf("signwire_messages_total{channel=%q,kind=%q}", channel, kind)
	before := metric(t, s, series)
	eventually(t, series, func() bool { return metric(t, s, series) > before+3 })
}

func TestChannelsComeAndGoWhileOthersStayOnAir(t *testing.T) {
	dir, rtsp := t.TempDir(), feedtest.Start(t)
	rtsp.Publish(t, "private", tinyFeed...)
	rtsp.Publish(t, "news", tinyFeed...)
	saved(t, dir, "password", feedtest.Password+"\n")
	file := saved(t, dir, "signwire.yaml", fmt.Sprintf(`store: store
channels:
  - {name: first, source: "rtsp://%s@%s/private", password: {file: password}}
  - {name: broken, source: missing.mp4, glossary: missing.csv}
`, feedtest.User, rtsp.Address))
	launch := func() (*service, string) {
		command := signwire(t, "run", "--config", file, "--no-scene")
		command.Env = append(command.Env, "SIGNWIRE_OPERATOR_TOKEN=")
		run := start(t, without(t, command, languageModel))
		path := filepath.Join(dir, "store", "operator-token")
		eventually(t, "the token's file", func() bool { return strings.Contains(run.output.String(), "with the token in "+path) })
		info, err := os.Stat(path)
		require.NoError(t, err)
		require.Equal(t, os.FileMode(0o600), info.Mode())
		token, err := os.ReadFile(path)
		require.NoError(t, err)
		return run, strings.TrimSpace(string(token))
	}
	run, token := launch()
	run.await(t, "readyz", "missing.mp4: no such file")
	run.await(t, "readyz", "missing.csv: no such file")
	run.awaitMore(t, "first", "video")
	viewer := wheptest.New(t, "udp").Watch(t, run.url+"channels/first/whep")
	stillWatching := func() {
		t.Helper()
		before := len(viewer.Frames())
		eventually(t, "more of the first channel", func() bool { return len(viewer.Frames()) > before+3 })
	}

	run.ask(t, operatorToken, "DELETE api/channels/first", http.StatusUnauthorized)
	run.ask(t, token, `PUT api/channels/second {"source": "`+rtsp.URL("nothing")+`"}`, http.StatusCreated)
	run.await(t, "readyz", "rtsp://"+rtsp.Address)
	run.ask(t, token, `PATCH api/channels/second {"source": "`+rtsp.URL("news")+`", "title": "Second", "region": [0, 0, 0.5, 1]}`, http.StatusOK)
	run.awaitMore(t, "second", "video")
	run.await(t, "metrics", `signwire_stage_work_seconds_count{channel="second",stage="tracker"}`)
	run.ask(t, token, `PATCH api/channels/first {"delay": 0.5, "threshold": 0.8, "approval": true}`, http.StatusOK)
	stillWatching()

	// Whoever watched without a token is put out when the channel gets one.
	events, err := http.Get(run.url + "channels/second/events")
	require.NoError(t, err)
	defer events.Body.Close()
	run.ask(t, token, `PATCH api/channels/second {"viewer_token": "viewer-0123456789abcdef"}`, http.StatusOK)
	_, err = io.ReadAll(events.Body)
	require.NoError(t, err)
	run.ask(t, "", "GET channels/second/captions.vtt", http.StatusUnauthorized)
	run.ask(t, "viewer-0123456789abcdef", "GET channels/second/captions.vtt", http.StatusOK)

	run.ask(t, token, "DELETE api/channels/broken", http.StatusNoContent)
	run.ask(t, "", "GET channels/broken/events", http.StatusNotFound)
	eventually(t, "the removed channel to be forgotten", func() bool {
		return !strings.Contains(run.ask(t, "", "GET readyz", http.StatusOK)+run.ask(t, "", "GET metrics", http.StatusOK), "broken")
	})
	stillWatching()
	told := run.ask(t, token, "GET api/channels", http.StatusOK)
	run.stop(t)
	require.NotRegexp(t, "w0rd|viewer-0123|"+token, told+run.output.String())

	run, sameToken := launch()
	require.Equal(t, token, sameToken)
	require.JSONEq(t, `[{"name": "first", "title": "first", "protected": false}, {"name": "second", "title": "Second", "protected": true}]`,
		run.ask(t, "", "GET channels", http.StatusOK))
	require.Regexp(t, `"approval":true,.*"delay":0.5,.*"threshold":0.8,`, run.ask(t, token, "GET api/channels/first", http.StatusOK))
	run.awaitMore(t, "second", "video")
	run.stop(t)
}

func TestTheAPIReachesStagesInOtherProcesses(t *testing.T) {
	nats, rtsp := bustest.Start(t), feedtest.Start(t)
	rtsp.Publish(t, "news", tinyFeed...)
	file := saved(t, t.TempDir(), "signwire.yaml", "nats: "+nats.URL+"\nchannels: []\n")
	captioner, ingest := start(t, signwire(t, "serve", "captioner", "--config", file)), start(t, signwire(t, "serve", "ingest", "--config", file))
	ingest.ask(t, operatorToken, "GET api/channels", http.StatusNotFound)

	captioner.ask(t, operatorToken, `PUT api/channels/news {"source": "`+rtsp.URL("news")+`"}`, http.StatusCreated)
	captioner.await(t, "readyz", `"ingest":{"state":"working"}`)
	captioner.ask(t, operatorToken, "DELETE api/channels/news", http.StatusNoContent)
	ingest.await(t, "readyz", `"channels":{}`)
	ingest.stop(t)
	captioner.stop(t)
}

// certify writes a new certificate for loopback and its key, and returns a client that trusts that one alone.
func certify(t *testing.T, dir string) *http.Client {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	require.NoError(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(t, err)
	chain, trusted := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), x509.NewCertPool()
	saved(t, dir, "cert.pem", string(chain))
	saved(t, dir, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})))
	require.True(t, trusted.AppendCertsFromPEM(chain))
	return &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}, ForceAttemptHTTP2: true}}
}

func TestBeyondLoopbackItNeedsATokenAndCanServeTLS(t *testing.T) {
	dir, nats := t.TempDir(), bustest.Start(t)
	for _, arguments := range [][]string{{"run", "--listen", "0.0.0.0:0"}, {"serve", "captioner", "--nats", nats.URL, "--listen", ":0"}} {
		command := signwire(t, arguments...)
		command.Env = append(command.Env, "SIGNWIRE_OPERATOR_TOKEN=")
		output, err := command.CombinedOutput()
		require.Error(t, err)
		require.Regexp(t, "^signwire: .* needs an operator token.*\n$", string(output))
	}

	client := certify(t, dir)
	captioner := start(t, signwire(t, "serve", "captioner", "--nats", nats.URL, "--listen", "0.0.0.0:0", "--tls-cert", dir+"/cert.pem", "--tls-key", dir+"/key.pem"))
	events, err := client.Get(captioner.url + "channels/main/events")
	require.NoError(t, err)
	require.NoError(t, events.Body.Close())
	require.Equal(t, "HTTP/2.0 200 OK", events.Proto+" "+events.Status)
	plain, err := http.Get(strings.Replace(captioner.url, "https:", "http:", 1) + "healthz")
	if err == nil {
		require.NoError(t, plain.Body.Close())
		require.Equal(t, http.StatusBadRequest, plain.StatusCode)
	}

	renewed := certify(t, dir)
	eventually(t, "the renewed certificate", func() bool {
		response, err := renewed.Get(captioner.url + "healthz")
		return err == nil && response.Body.Close() == nil
	})
	captioner.stop(t)
}

func TestCheckNamesEveryFaultOrListsTheChannels(t *testing.T) {
	dir := t.TempDir()
	check := func(text string) (string, error) {
		command := signwire(t, "check", "signwire.yaml")
		command.Dir, command.Env = filepath.Dir(saved(t, dir, "signwire.yaml", text)), append(command.Env, "SIGNWIRE_OPERATOR_TOKEN=")
		output, err := command.CombinedOutput()
		return regexp.MustCompile(" +").ReplaceAllString(string(output), " "), err
	}
	const news = "channels:\n  - name: news\n    source: rtsp://me:hunter2@encoder.example/news\n    glossary: terms.csv\n    delay: 8s\n"
	output, err := check(news + "    treshold: 0.6\n  - {name: loop, source: loop.mp4}\n")
	require.Error(t, err)
	require.Regexp(t, `^signwire.yaml:4: glossary: .*no such file.*\nsignwire.yaml:6: unknown key "treshold".*\nsignwire.yaml:7: source: .*no such file.*\n$`, output)

	saved(t, dir, "terms.csv", "Perth\n")
	output, err = check(news + "listen: 0.0.0.0:8080\n")
	require.Error(t, err)
	require.Contains(t, output, "needs an operator token")
	output, err = check(news)
	require.NoError(t, err)
	require.Equal(t, "CHANNEL SOURCE REGION THRESHOLD DELAY APPROVAL VIEWERS TITLE\nnews rtsp://encoder.example - 0.5 8s no anyone -\n", output)
}
