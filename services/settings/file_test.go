package settings

import (
	"net/netip"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"signwire/internal/bus"
	"signwire/services/pipeline"
	"signwire/test/testkit"
)

const (
	token    = "hunter2-0123456789abcdef"
	password = "hunter2 p@ss/#%?:"
)

// withFlags returns the settings of a command that takes them all.
func withFlags(t *testing.T, flags map[string][]string) Config {
	t.Helper()
	config, err := FromFlags(func(Setting) bool { return true }, flags)
	require.NoError(t, err)
	return config
}

// parse reads a file's text for a process that is given its NATS and its name, and so looks up no secret of its own.
func parse(t *testing.T, text string, options Options) (Config, error) {
	config := withFlags(t, map[string][]string{"--nats URL": {"nats://nats.example"}, "--replica NAME": {"one"}})
	err := config.readFile("f", []byte(text), options)
	return config, err
}

var trackerOnly = Options{Stages: []string{pipeline.Tracker}}

const whole = `# Every key.
listen: 0.0.0.0:8443
media_port: 8189
public_ip: 203.0.113.7
hosts: [captions.example.org]
origins: ["HTTPS://Station.example:443/", "http://bücher.example:8080", "http://[::1]:80", "*"]
operator_token: {env: TEST_TOKEN}
tls_cert: /etc/cert.pem
tls_key: /etc/key.pem
nats: nats://nats.example:4222
store: record
keep: 168h
source_ca: /etc/ca.pem
translator: /opt/pack
packs: /opt/packs
guess_words: true
replica: {env: TEST_TOKEN}
capacity: 4
nats_replicas: "3"
nats_creds: user.creds
nats_ca: /etc/nats/ca.pem
nats_cert: /etc/nats/cert.pem
nats_key: /etc/nats/key.pem
drain: 0s
trusted_proxies: [10.1.2.3/8, "::1"]
channels:
  - name: news
    title: "Tonight: <b>Café</b> news"
    source: rtsp://viewer@encoder.example/news?a=1
    password: {file: password.txt}
    glossary: &terms terms.csv
    dictionary: /srv/signs
    region: [0.6, 0, 1, 1]
    threshold: 0.7
    delay: 2.5s
    approval: yes
    viewer_token:
      env: TEST_TOKEN
    video_stream: 2
    pack: studio
    corrections: kept
    bsl: false
    scene: false
  - {name: 007, title: no, source: clip.mp4, glossary: *terms, delay: 15, threshold: "0.5", approval: "false", region: "0,0,0.5,1"}
`

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TEST_TOKEN", token)
	want := Process{
		Listen: "0.0.0.0:8443", MediaPort: 8189, PublicIP: netip.MustParseAddr("203.0.113.7"), Hosts: []string{"captions.example.org"},
		Origins:       []string{"https://station.example", "http://xn--bcher-kva.example:8080", "http://[::1]", "*"},
		OperatorToken: token, TLSCert: "/etc/cert.pem", TLSKey: "/etc/key.pem", NATS: "nats://nats.example:4222",
		Store: bus.Store{Folder: dir + "/record", Keep: 168 * time.Hour}, SourceCA: "/etc/ca.pem", Packs: "/opt/packs", Translator: "/opt/pack", GuessWords: true,
		Replica: token, Capacity: 4, NATSReplicas: 3,
		NATSFiles: bus.Files{Creds: dir + "/user.creds", CA: "/etc/nats/ca.pem", Cert: "/etc/nats/cert.pem", Key: "/etc/nats/key.pem"},
		Proxies:   []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("::1/128")},
	}
	wantChannels := []Channel{{
		Name: "news", Title: "Tonight: <b>Café</b> news", Source: "rtsp://" + url.UserPassword("viewer", password).String() + "@encoder.example/news?a=1",
		Glossary: dir + "/terms.csv", Dictionary: "/srv/signs", Region: Region{0.6, 0, 1, 1}, Threshold: 0.7, TeletextPage: 802, Delay: 2500 * time.Millisecond,
		Approval: true, ViewerToken: token, NoBSL: true, NoScene: true, VideoStream: 2, Pack: "studio", Corrections: dir + "/kept",
	}, {
		Name: "007", Title: "no", Source: dir + "/clip.mp4", Glossary: dir + "/terms.csv", Region: Region{0, 0, 0.5, 1}, Threshold: 0.5, TeletextPage: 802, Delay: 15 * time.Second,
	}}
	for name, save := range map[string]func(string) string{
		"plain":   func(text string) string { return text },
		"Notepad": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		"PowerShell": func(text string) string {
			wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			return wide
		},
	} {
		testkit.WriteFile(t, dir, "password.txt", save(password+"\n"))
		got, err := withFlags(t, nil).WithFile(testkit.WriteFile(t, dir, "signwire.yaml", save("---\n"+whole+"---\n")), Options{})
		require.NoError(t, err, name)
		require.Equal(t, want, got.Process, name)
		require.Equal(t, wantChannels, got.Channels, name)
	}
}

func TestASlipIsNamedAtItsLineWithoutTheSecret(t *testing.T) {
	dir := t.TempDir()
	testkit.WriteFile(t, dir, "two-lines", token+"\n"+token+"\n")
	const news = "channels:\n  - name: news\n    source: rtsp://me@encoder.example/news\n    "
	for text, want := range map[string]string{
		"":                                   ": the file is empty",
		"```yaml\nchannels: []":              ":1: this is not YAML",
		"- name: news":                       ":1: the file must be lines of",
		"chanels: []":                        `:1: unknown key "chanels": the keys here are capacity, channels, drain`,
		"channels:\n  news: {}":              ":1: channels: it must be a list",
		"channels: []\n---\nlisten: :1":      ":2: a second document",
		"listen: 8080":                       ":1: listen: it must be HOST:PORT",
		"media_port: 70000":                  ":1: media_port: it must be a port",
		"media_port: 81.89":                  ":1: media_port: it must be a port",
		"public_ip: 203.0.113":               ":1: public_ip: it must be an IP address",
		"hosts: [https://captions.example]":  ":1: hosts: a host is a name alone",
		"origins: [station.example]":         ":1: origins: an origin is a scheme and a host",
		"origins: [https://*.example]":       ":1: origins: an origin is a scheme and a host",
		"origins: [https://a.example/tv]":    ":1: origins: an origin is a scheme and a host",
		"hosts: captions.example":            ":1: hosts: it must be a list of names",
		"keep: 7d":                           ":1: keep: it must be a time",
		"tls_key: key.pem":                   ":1: tls_key needs tls_cert too",
		"nats_cert: cert.pem":                ":1: nats_cert needs nats_key too",
		"replica: pod 1":                     ":1: replica: a replica's name is",
		"capacity: 2.5":                      ":1: capacity: it must be a whole number",
		"capacity: -1":                       ":1: capacity: a capacity must be from 1",
		"nats_replicas: 0":                   ":1: nats_replicas: NATS keeps from 1 to 5",
		"drain: 20":                          ":1: drain: it must be a time",
		"drain: -1s":                         ":1: drain: a drain must take from 0s",
		"trusted_proxies: [proxy.example]":   ":1: trusted_proxies: a trusted proxy is an IP address",
		"operator_token: hunter2":            ":1: operator_token: a token must be 16 to 256",
		"channels:\n\t- name: news":          ":2: this is not YAML",
		"channels:\n  - title: Caf\xe9 news": "save the file as UTF-8",
		"channels:\n  - name: news":          ":2: this channel needs a source",
		"channels:\n  - name: news.>":        `:2: name: "news.>" cannot name a channel`,
		"channels:\n  - source: ftp://me:hunter2@encoder.example":            ":2: source: the source's address must start with rtsp://",
		"channels:\n  - source: rtsp:/me:hunter2@encoder.example":            ":2: source: the source's address must start with rtsp://",
		"channels:\n  - source: rtsp://me:hunter2/1@encoder.example":         ":2: source: the source's address is not valid",
		"channels:\n  - {name: a, source: a.mp4, password: hunter2}":         ":2: password needs a source with a user",
		"channels:\n  - {name: a, source: a.mp4}\n  - {name: a, source: b}":  ":3: there is already a channel called a, at line 2",
		"channels:\n  - {name: a, source:rtsp://me:hunter2@encoder.example}": `:2: unknown key starting "sour"`,

		news + "dealy: 8s":                            `:4: unknown key "dealy"`,
		news + "name: sport":                          ":4: name is already given at line 2",
		news + "video_stream: 0":                      ":4: video_stream: video streams are counted from 1",
		news + "delay: 61s":                           ":4: delay: a delay must be from 0s to 60s, not 1m1s",
		news + "delay: 8000":                          ":4: delay: a delay must be from 0s to 60s, not 8000s",
		news + "delay: -1s":                           ":4: delay: a delay must be from 0s",
		news + "delay: NaN":                           ":4: delay: a delay must be from 0s",
		news + "delay: 2,5s":                          ":4: delay: it must be a time",
		news + "threshold: 70":                        ":4: threshold: a threshold must be from 0.5 to 1, not 70",
		news + "threshold: .nan":                      ":4: threshold: a threshold must be",
		news + "region: [0, 0, 640, 480]":             ":4: region: 640 is not a fraction",
		news + "region: [0,6, 0, 1, 1]":               ":4: region: a region is four numbers",
		news + "region: [0.6, ~, 0, 1, 1]":            ":4: region: it must be a list of four numbers",
		news + "region: [1, 0, 0.6, 1]":               ":4: region: the region is empty",
		news + "approval: maybe":                      ":4: approval: it must be true or false",
		news + "approval: true":                       ":2: approval needs a delay",
		news + `title: "two\nlines"`:                  ":4: title: a title must be one line",
		news + "viewer_token:":                        ":4: viewer_token has no value",
		news + `viewer_token: ""`:                     ":4: viewer_token: it is empty",
		news + "viewer_token: {env: TEST_UNSET}":      ":4: viewer_token: the variable TEST_UNSET is not set",
		news + "viewer_token: {file: missing}":        ":4: viewer_token: open " + dir + "/missing: no such file",
		news + "viewer_token: {file: two-lines}":      "must hold the secret alone",
		news + "viewer_token: {value: " + token + "}": ":4: viewer_token: write the value itself",
		news + "password: ${CAMERA}":                  ":4: password: variables are not expanded",
		news + "password: *hunter2":                   "a value starts with *",
		news + "password: !hunter2 x":                 ":4: password: tags are not supported",
	} {
		_, err := withFlags(t, nil).WithFile(testkit.WriteFile(t, dir, "signwire.yaml", text), Options{})
		require.ErrorContains(t, err, want, text)
		require.Equal(t, 1, strings.Count(err.Error(), "signwire.yaml"), "%s gave %s", text, err)
		require.NotContains(t, err.Error(), "hunter2")
	}
}

func TestEveryProblemIsReportedInOrder(t *testing.T) {
	options := Options{Try: func(key, path string) error { return os.ErrNotExist }}
	_, err := parse(t, "tls_key: /k\nchannels:\n  - name: a\n  - name: b\n    glossary: /g\n    delay: 1h\n", options)
	require.EqualError(t, err, `f:1: tls_key: file does not exist
f:1: tls_key needs tls_cert too
f:3: this channel needs a source
f:5: glossary: file does not exist
f:6: delay: a delay must be from 0s to 60s, not 1h0m0s`)
}

func TestAProcessNeedsOnlyItsOwnSecrets(t *testing.T) {
	t.Setenv("TEST_TOKEN", token)
	const text = "operator_token: {env: TEST_UNSET}\nnats: {env: TEST_UNSET}\nchannels:\n" +
		"- {name: a, source: {env: TEST_UNSET}, password: {file: /missing}, viewer_token: {env: TEST_TOKEN}}"
	config, err := parse(t, text, trackerOnly)
	require.NoError(t, err)
	require.Equal(t, []Channel{{Name: "a", Threshold: 0.5, TeletextPage: 802}}, config.Channels)

	captioner := Options{Stages: []string{pipeline.Captioner}}
	_, err = parse(t, text, captioner)
	require.EqualError(t, err, "f:1: operator_token: the variable TEST_UNSET is not set")
	t.Setenv("SIGNWIRE_LISTEN", "127.0.0.1:9000")
	_, err = parse(t, text, trackerOnly)
	require.EqualError(t, err, "f:1: operator_token: the variable TEST_UNSET is not set")

	t.Setenv(OperatorTokenVariable, token)
	config, err = parse(t, text, captioner)
	require.NoError(t, err)
	require.Equal(t, []Channel{{Name: "a", Threshold: 0.5, TeletextPage: 802, ViewerToken: token}}, config.Channels)
}

func TestTheManualsExampleIsValid(t *testing.T) {
	page, err := os.ReadFile("../../docs/settings.md")
	require.NoError(t, err)
	_, example, _ := strings.Cut(string(page), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	config, err := parse(t, example, trackerOnly)
	require.NoError(t, err)
	require.NotEmpty(t, config.Channels)
}

func FuzzFile(f *testing.F) {
	f.Add([]byte(whole))
	f.Add([]byte("channels: &a [*a, {<<: *a, name: *a, source: {env: *a}}]"))
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := parse(t, string(data), trackerOnly)
		if err != nil {
			require.True(t, strings.HasPrefix(err.Error(), "f:"), err)
			return
		}
		for _, c := range file.Channels {
			requireSound(t, c)
			require.NoError(t, CheckName(c.Name))
		}
	})
}

func requireSound(t *testing.T, c Channel) {
	t.Helper()
	require.True(t, 0 <= c.Delay && c.Delay <= 15*time.Second, c.Delay)
	require.True(t, 0.5 <= c.Threshold && c.Threshold <= 1, c.Threshold)
	require.Regexp(t, `^\P{Cc}{0,100}$`, c.Title)
	if box := c.Region.Box(); box != nil {
		require.True(t, 0 <= box.Left && box.Left < box.Right && box.Right <= 1 && 0 <= box.Top && box.Top < box.Bottom && box.Bottom <= 1)
	}
}
