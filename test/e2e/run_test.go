package e2e

import (
	"math"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/asticode/go-astisub"
	"github.com/stretchr/testify/require"

	"signwire/services/bulletin"
	"signwire/test/fleettest"
	"signwire/test/testkit"
	"signwire/test/wheptest"
)

func TestRunCaptionsTheTestBulletin(t *testing.T) {
	traces := startCollector(t)
	command := fleettest.Signwire(t, "run")
	command.Env = append(command.Env, traces.env...)
	run := fleettest.Start(t, command)
	events := run.Events(t, "main")
	viewer := run.Watch(t, "main")
	captions := viewer.Captions
	demo := fleettest.Footage{Sentences: fleettest.SentencesOf(bulletin.Demo())}

	// The viewer was there for the frame on which this cue starts, and a busy machine did not shed its partials.
	cue := captions.Await(t, "a sentence of the bulletin, after a partial", func(o fleettest.Object) bool {
		return demo.Captioned(o) && o.RTPStart == uint32(math.Round(o.Start*90000)) &&
			slices.ContainsFunc(viewer.Frames(), func(f wheptest.Frame) bool { return f.Timestamp == o.RTPStart }) &&
			slices.ContainsFunc(captions(), func(partial fleettest.Object) bool { return partial.ID == o.ID && !partial.Final })
	})
	require.Greater(t, cue.RTPClear, cue.RTPStart)
	require.GreaterOrEqual(t, cue.Confidence, 0.5)
	require.GreaterOrEqual(t, cue.Lines[0][0].Confidence, 0.5)
	captions.AwaitStatus(t, "word that this is a test signal", func(o fleettest.Object) bool { return o.TestSignal })
	same := events.Await(t, "the same cue", func(o fleettest.Object) bool { return o.ID == cue.ID && o.Final })
	same.Arrived = cue.Arrived
	require.Equal(t, cue, same)

	events.Await(t, "a sign of the cue", func(o fleettest.Object) bool {
		return o.Type == "sign" && o.Confidence >= 0.5 && fleettest.Holds(cue.Text, o.Gloss)
	})
	spelling := events.Await(t, "a spelling", func(o fleettest.Object) bool { return o.Type == "spelling" && o.Confidence >= 0.5 })
	require.Regexp(t, "^[A-Z]+$", spelling.Letters)
	signer := events.Await(t, "the signer", fleettest.OfType("signer"))
	require.Equal(t, "main", signer.Channel)
	require.Greater(t, signer.Box[0], 0.4, "the figure stands on the right")

	requireRecord(t, run, cue)
	_, page := run.Get(t, "")
	require.Contains(t, page, `<p id="test-signal"><strong>Test signal`)
	for path, want := range map[string]int{
		"healthz": http.StatusOK, "readyz": http.StatusOK, "?channel=other": http.StatusNotFound,
		"channels/other/events": http.StatusNotFound, "channels/main/captions.vtt?from=noon": http.StatusBadRequest,
	} {
		status, _ := run.Get(t, path)
		require.Equal(t, want, status, path)
	}
	_, metrics := run.Get(t, "metrics")
	require.Contains(t, metrics, `signwire_viewers{channel="main"} 1`)
	require.Contains(t, metrics, `signwire_messages_total{channel="main",kind="backdrop"}`)

	traces.requireTraces(t, events.Only(fleettest.OfType("cue")))
	traces.requireWholeTrace(t, cue)
	run.Stop(t)
}

// requireRecord reads captions.vtt with an independent parser, for periods with and without a cue that has just aired.
func requireRecord(t *testing.T, run *fleettest.Service, cue fleettest.Object) {
	t.Helper()
	after := func(d time.Duration) string { return time.Now().Add(d).UTC().Format(time.RFC3339) }
	for query, want := range map[string]bool{
		"": true,
		"?from=" + after(-10*time.Minute) + "&to=" + after(10*time.Minute): true,
		"?from=" + after(10*time.Minute):                                   false,
		"?to=" + after(-10*time.Minute):                                    false,
	} {
		status, body := run.Get(t, "channels/main/captions.vtt"+query)
		require.Equal(t, http.StatusOK, status)
		file, err := astisub.ReadFromWebVTT(strings.NewReader(body))
		require.NoError(t, err)
		require.Equal(t, want, slices.ContainsFunc(file.Items, func(item *astisub.Item) bool {
			return wordsOfItem(item) == strings.ReplaceAll(cue.Text, "\n", " ") && math.Abs(item.StartAt.Seconds()-cue.Start) < 0.002
		}), "%s gave %s", query, body)
	}
}

func TestLiveCaptionsAreThoseOfTheFile(t *testing.T) {
	video := testBulletin(t)
	// The glossary's spelling of a word shows that both commands use it.
	const term = "pERTH"
	glossary := testkit.WriteFile(t, t.TempDir(), "glossary.txt", term+"\n")
	// A live channel reads the scene only as its CPU allows, which a file never waits for.
	arguments := []string{video.Path, "--glossary", glossary, "--region", "0.4,0,1,1", "--no-scene"}

	output, err := fleettest.Signwire(t, append([]string{"caption", "--format", "jsonl"}, arguments...)...).Output()
	require.NoError(t, err)
	var fromFile []fleettest.Object
	for line := range strings.Lines(string(output)) {
		if o := fleettest.Parse(t, line); o.FinalCue() {
			require.True(t, video.Captioned(o), line)
			fromFile = append(fromFile, o)
		}
	}
	require.Len(t, fromFile, len(video.Sentences), "%s", output)
	require.Contains(t, fromFile[1].Text, term)

	// The first pass is the file's own frames at the file's own times, unless a busy machine sheds some.
	// Then a later pass must agree, to within the frames that it shed.
	file := testkit.WriteFile(t, filepath.Dir(glossary), "signwire.yaml",
		"channels:\n- {name: main, source: '"+video.Path+"', glossary: glossary.txt, region: [0.4, 0, 1, 1], scene: false}")
	run := start(t, "run", "--config", file)
	events := run.Events(t, "main")
	testkit.Eventually(t, "the file's captions", func() bool {
		live := events.Only(fleettest.Object.FinalCue)
		for first := range max(0, len(live)-len(fromFile)+1) {
			offset := live[first].End - fromFile[0].End
			if first == 0 {
				offset = 0
			}
			if slices.EqualFunc(live[first:first+len(fromFile)], fromFile, func(a, b fleettest.Object) bool {
				return a.Text == b.Text && math.Abs(a.Start-offset-b.Start) < 0.25 && math.Abs(a.End-offset-b.End) < 0.25
			}) {
				return true
			}
		}
		return false
	})
	run.Stop(t)
}

func TestRegionWithNobodyInItGivesNoSigner(t *testing.T) {
	run := start(t, "run", testBulletin(t).Path, "--region", "0,0,0.3,1", "--no-scene")
	events := run.Events(t, "main")
	testkit.Eventually(t, "five seconds of poses", func() bool {
		return run.Metric(t, `signwire_messages_total{channel="main",kind="pose"}`) > 75
	})
	require.Empty(t, events())
	run.Stop(t)
}

func TestMistakesGetOneLineThatNamesTheCause(t *testing.T) {
	t.Parallel()
	video := testBulletin(t).Path
	for want, arguments := range map[string][]string{
		"missing.mp4: no such file":    {"run", "missing.mp4"},
		"must start with rtsp://":      {"run", "ftp://user:hunter2@127.0.0.1/"},
		"unexpected argument":          {"run", video, "rtsp://user:hunter2@127.0.0.1/"},
		"is not four numbers":          {"run", video, "--region", "0,1"},
		"is not a fraction":            {"run", video, "--region", "0,0,640,480"},
		"LEFT must be less than RIGHT": {"run", video, "--region", "1,0,0,1"},
		"terms.csv":                    {"run", video, "--glossary", "terms.csv"},
		"choose another address":       {"run", video, "--listen", "8080"},
		"from 0s to 60s":               {"run", video, "--delay", "61s"},
		"from 0.5 to 1":                {"run", video, "--threshold", "70"},
		"approval needs a delay":       {"run", video, "--approval"},
		"needs both --tls-cert":        {"run", video, "--tls-key", "key.pem"},
		"signwire.yaml: no such file":  {"run", "--config", "signwire.yaml"},
		"cannot name a channel":        {"serve", "tracker", "--channel", "a.b"},
		"ingest needs --source":        {"serve", "ingest"},
		"must be one of":               {"serve", "composer"},
	} {
		output, err := fleettest.Signwire(t, append(arguments, "--log-level", "error")...).CombinedOutput()
		require.Error(t, err)
		require.Regexp(t, "^signwire: .*"+want+".*\n$", string(output))
		require.NotContains(t, string(output), "hunter2")
	}
}
