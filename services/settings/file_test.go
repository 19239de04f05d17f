package settings

import (
	"maps"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

const (
	token    = "hunter2-0123456789abcdef"
	password = "hunter2 p@ss/#%?:"
)

var (
	defaults  = Options{Defaults: Channel{Threshold: LeastThreshold}}
	noSecrets = Options{Defaults: defaults.Defaults, SkipSources: true, SkipViewerTokens: true, SkipOperatorToken: true, SkipNATS: true}
)

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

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
    bsl: false
    scene: false
  - {name: 007, title: no, source: clip.mp4, glossary: *terms, delay: 15, threshold: "0.5", approval: "false", region: "0,0,0.5,1"}
`

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TEST_TOKEN", token)
	want := File{
		Listen: "0.0.0.0:8443", MediaPort: 8189, PublicIP: netip.MustParseAddr("203.0.113.7"), Hosts: []string{"captions.example.org"},
		Origins:       []string{"https://station.example", "http://xn--bcher-kva.example:8080", "http://[::1]", "*"},
		OperatorToken: token, TLSCert: "/etc/cert.pem", TLSKey: "/etc/key.pem", NATS: "nats://nats.example:4222", Store: dir + "/record",
		Keep: 168 * time.Hour, SourceCA: "/etc/ca.pem", Translator: "/opt/pack", GuessWords: true,
		Fleet: Fleet{
			Replica: token, Capacity: 4, NATSReplicas: 3, Drain: new(time.Duration(0)),
			NATSCreds: dir + "/user.creds", NATSCA: "/etc/nats/ca.pem", NATSCert: "/etc/nats/cert.pem", NATSKey: "/etc/nats/key.pem",
			Proxies: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("::1/128")},
		},
		Channels: []Channel{{
			Name: "news", Title: "Tonight: <b>Café</b> news", Source: "rtsp://" + url.UserPassword("viewer", password).String() + "@encoder.example/news?a=1",
			Glossary: dir + "/terms.csv", Dictionary: "/srv/signs", Region: Region{0.6, 0, 1, 1}, Threshold: 0.7, Delay: 2500 * time.Millisecond,
			Approval: true, ViewerToken: token, NoBSL: true, NoScene: true,
		}, {
			Name: "007", Title: "no", Source: dir + "/clip.mp4", Glossary: dir + "/terms.csv", Region: Region{0, 0, 0.5, 1}, Threshold: 0.5, Delay: LongestDelay,
		}},
	}
	for name, save := range map[string]func(string) string{
		"plain":   func(text string) string { return text },
		"Notepad": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		"PowerShell": func(text string) string {
			wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			return wide
		},
	} {
		write(t, dir, "password.txt", save(password+"\n"))
		got, err := Load(write(t, dir, "signwire.yaml", save("---\n"+whole+"---\n")), defaults)
		require.NoError(t, err, name)
		require.Equal(t, want, got, name)
	}
}

func TestASlipIsNamedAtItsLineWithoutTheSecret(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "two-lines", token+"\n"+token+"\n")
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
		"channels:\n  - source: http://me:hunter2@encoder.example":           ":2: source: the source's address must start with rtsp://",
		"channels:\n  - source: rtsp:/me:hunter2@encoder.example":            ":2: source: the source's address must start with rtsp://",
		"channels:\n  - source: rtsp://me:hunter2/1@encoder.example":         ":2: source: the source's address is not valid",
		"channels:\n  - {name: a, source: a.mp4, password: hunter2}":         ":2: password needs a source with a user",
		"channels:\n  - {name: a, source: a.mp4}\n  - {name: a, source: b}":  ":3: there is already a channel called a, at line 2",
		"channels:\n  - {name: a, source:rtsp://me:hunter2@encoder.example}": `:2: unknown key starting "sour"`,

		news + "dealy: 8s":                            `:4: unknown key "dealy"`,
		news + "name: sport":                          ":4: name is already given at line 2",
		news + "delay: 16s":                           ":4: delay: a delay must be from 0s to 15s, not 16s",
		news + "delay: 8000":                          ":4: delay: a delay must be from 0s to 15s, not 8000s",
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
		_, err := Load(write(t, dir, "signwire.yaml", text), defaults)
		require.ErrorContains(t, err, want, text)
		require.Equal(t, 1, strings.Count(err.Error(), "signwire.yaml"), "%s gave %s", text, err)
		require.NotContains(t, err.Error(), "hunter2")
	}
}

func TestEveryProblemIsReportedInOrder(t *testing.T) {
	options := Options{Try: func(key, path string) error { return os.ErrNotExist }}
	_, err := parseFile("f", []byte("tls_key: /k\nchannels:\n  - name: a\n  - name: b\n    glossary: /g\n    delay: 1h\n"), options)
	require.EqualError(t, err, `f:1: tls_key: file does not exist
f:1: tls_key needs tls_cert too
f:3: this channel needs a source
f:5: glossary: file does not exist
f:6: delay: a delay must be from 0s to 15s, not 1h0m0s`)
}

func TestAProcessNeedsOnlyItsOwnSecrets(t *testing.T) {
	t.Setenv("TEST_TOKEN", token)
	text := []byte("operator_token: {env: TEST_UNSET}\nchannels:\n- {name: a, source: {env: TEST_UNSET}, password: {file: /missing}, viewer_token: {env: TEST_TOKEN}}")
	file, err := parseFile("f", text, Options{SkipSources: true, SkipOperatorToken: true})
	require.NoError(t, err)
	require.Equal(t, File{Channels: []Channel{{Name: "a", ViewerToken: token}}}, file)
}

// section returns what a page of the manual has under a heading.
func section(t *testing.T, page, heading string) string {
	t.Helper()
	data, err := os.ReadFile("../../docs/" + page)
	require.NoError(t, err)
	_, rest, found := strings.Cut(string(data), "\n## "+heading+"\n")
	require.True(t, found, heading)
	text, _, _ := strings.Cut(rest, "\n## ")
	return text
}

func documentedKeys(t *testing.T, page, heading string) (keys []string) {
	t.Helper()
	for line := range strings.Lines(section(t, page, heading)) {
		if row, found := strings.CutPrefix(line, "| `"); found {
			key, _, _ := strings.Cut(row, "`")
			keys = append(keys, key)
		}
	}
	return keys
}

func TestTheReferencesListEveryKey(t *testing.T) {
	var r fileReader
	require.ElementsMatch(t, slices.Collect(maps.Keys(r.fileKeys(&File{}))), documentedKeys(t, "config.md", "The process"))
	require.ElementsMatch(t, slices.Collect(maps.Keys(r.channelKeys(&Channel{}, new("")))), documentedKeys(t, "config.md", "A channel"))
	require.ElementsMatch(t, slices.Collect(maps.Keys(changeable)), documentedKeys(t, "api.md", "Settings"))

	_, example, _ := strings.Cut(section(t, "config.md", "Example"), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	file, err := parseFile("config.md", []byte(example), noSecrets)
	require.NoError(t, err)
	require.NotEmpty(t, file.Channels)
}

func FuzzFile(f *testing.F) {
	f.Add([]byte(strings.Replace(whole, "replica: {env: TEST_TOKEN}", "replica: a", 1)))
	f.Add([]byte("channels: &a [*a, {<<: *a, name: *a, source: {env: *a}}]"))
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := parseFile("f", data, noSecrets)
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
	require.NoError(t, CheckDelay(c.Delay))
	require.NoError(t, CheckThreshold(c.Threshold))
	require.NoError(t, checkTitle(c.Title))
	if box := c.Region.Box(); box != nil {
		require.True(t, 0 <= box.Left && box.Left < box.Right && box.Right <= 1 && 0 <= box.Top && box.Top < box.Bottom && box.Bottom <= 1)
	}
}
