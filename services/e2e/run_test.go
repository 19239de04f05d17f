package e2e

import (
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/asticode/go-astisub"
	"github.com/stretchr/testify/require"

	"signwire/internal/bulletin"
	"signwire/internal/feedtest"
	"signwire/internal/whep/wheptest"
)

func TestRunCaptionsTheTestBulletin(t *testing.T) {
	traces := startCollector(t)
	command := signwire(t, "run")
	command.Env = append(command.Env, traces.env...)
	run := start(t, command)
	events := run.events(t, "main")
	viewer, captions := run.watch(t, "main")
	demo := footage{words: bulletin.DefaultWords()}

	// The viewer was there for the frame on which this cue starts.
	cue := captions.await(t, "a word of the bulletin", func(o object) bool {
		return demo.spelled(o) && slices.ContainsFunc(viewer.Frames(), func(f wheptest.Frame) bool { return f.Timestamp == o.RTPStart })
	})
	require.InDelta(t, cue.Start*90000, cue.RTPStart, 45)
	require.Greater(t, cue.RTPClear, cue.RTPStart)
	require.GreaterOrEqual(t, cue.Lines[0][0].Confidence, 0.5)
	require.True(t, captions()[0].TestSignal)
	require.Equal(t, cue, events.await(t, "the same cue", func(o object) bool { return o.ID == cue.ID && o.Final }))
	require.NotEmpty(t, only(events(), func(o object) bool { return o.ID == cue.ID && !o.Final }), "a partial came first")

	spelling := events.await(t, "its spelling", func(o object) bool { return o.Type == "spelling" && o.Word == cue.Text })
	require.Regexp(t, "^[A-Z]+$", spelling.Letters)
	signer := events.await(t, "the signer", ofType("signer"))
	require.Equal(t, "main", signer.Channel)
	require.Greater(t, signer.Box[0], 0.4, "the figure stands on the right")

	requireRecord(t, run, cue)
	_, page := run.get(t, "")
	require.Contains(t, page, `<p id="test-signal"><strong>Test signal`)
	for path, want := range map[string]int{
		"healthz": http.StatusOK, "readyz": http.StatusOK, "?channel=other": http.StatusNotFound,
		"channels/other/events": http.StatusNotFound, "channels/main/captions.vtt?from=noon": http.StatusBadRequest,
	} {
		status, _ := run.get(t, path)
		require.Equal(t, want, status, path)
	}
	_, metrics := run.get(t, "metrics")
	require.Contains(t, metrics, `signwire_viewers{channel="main"} 1`)
	require.Contains(t, metrics, `signwire_messages_total{channel="main",kind="backdrop"}`)

	run.stop(t)
	traces.requireTraces(t, only(events(), ofType("cue")))
}

// requireRecord reads captions.vtt with an independent parser, for periods with and without a cue that has just aired.
func requireRecord(t *testing.T, run *service, cue object) {
	t.Helper()
	after := func(d time.Duration) string { return time.Now().Add(d).UTC().Format(time.RFC3339) }
	for query, want := range map[string]bool{
		"": true,
		"?from=" + after(-10*time.Minute) + "&to=" + after(time.Minute): true,
		"?from=" + after(30*time.Second):                                false,
		"?to=" + after(-10*time.Minute):                                 false,
	} {
		status, body := run.get(t, "channels/main/captions.vtt"+query)
		require.Equal(t, http.StatusOK, status)
		file, err := astisub.ReadFromWebVTT(strings.NewReader(body))
		require.NoError(t, err)
		require.Equal(t, want, slices.ContainsFunc(file.Items, func(item *astisub.Item) bool {
			return item.String() == cue.Text && math.Abs(item.StartAt.Seconds()-cue.Start) < 0.002
		}), "%s gave %s", query, body)
	}
}

func TestLiveCaptionsAreThoseOfTheFile(t *testing.T) {
	video := testBulletin(t)
	// The glossary's spelling of the first word shows that both commands use it.
	term := strings.ToLower(video.words[0][:1]) + video.words[0][1:]
	glossary := filepath.Join(t.TempDir(), "glossary.txt")
	require.NoError(t, os.WriteFile(glossary, []byte(term+"\n"), 0o600))
	arguments := []string{video.path, "--glossary", glossary, "--region", "0.4,0,1,1"}

	output, err := signwire(t, append([]string{"caption", "--format", "jsonl"}, arguments...)...).Output()
	require.NoError(t, err)
	var fromFile []object
	for line := range strings.Lines(string(output)) {
		fromFile = append(fromFile, parse(t, line))
	}
	fromFile = only(fromFile, finalCue)
	require.Len(t, fromFile, len(video.words))
	require.Equal(t, term, fromFile[0].Text)

	// The first pass is the file's own frames at the file's own times, unless a busy machine sheds some.
	// Then a later pass must agree, to within the frames that it shed.
	run := start(t, signwire(t, append([]string{"run"}, arguments...)...))
	events := run.events(t, "main")
	eventually(t, "the file's captions", func() bool {
		live := only(events(), finalCue)
		for first := range max(0, len(live)-len(fromFile)+1) {
			offset := live[first].End - fromFile[0].End
			if first == 0 {
				offset = 0
			}
			if slices.EqualFunc(live[first:first+len(fromFile)], fromFile, func(a, b object) bool {
				return a.Text == b.Text && math.Abs(a.Start-offset-b.Start) < 0.25 && math.Abs(a.End-offset-b.End) < 0.25
			}) {
				return true
			}
		}
		return false
	})
	run.stop(t)
}

func TestRegionWithNobodyInItGivesNoSigner(t *testing.T) {
	run := start(t, signwire(t, "run", testBulletin(t).path, "--region", "0,0,0.3,1"))
	events := run.events(t, "main")
	eventually(t, "five seconds of poses", func() bool {
		return metric(t, run, `signwire_messages_total{channel="main",kind="pose"}`) > 125
	})
	require.Empty(t, events())
	run.stop(t)
}

func TestDeadFeedLeavesTheProcessReady(t *testing.T) {
	run := start(t, signwire(t, "run", feedtest.Start(t).URL("news")))
	status, _ := run.await(t, "readyz", "the server has no feed at that path")
	require.Equal(t, http.StatusOK, status)

	response, err := http.Post(run.url+"channels/main/whep", "application/sdp", strings.NewReader(wheptest.New(t, "udp").Offer))
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	require.Equal(t, http.StatusConflict, response.StatusCode)
	run.stop(t)
}

func TestMistakesGetOneLineThatNamesTheCause(t *testing.T) {
	video := testBulletin(t).path
	for want, arguments := range map[string][]string{
		"missing.mp4: no such file":    {"run", "missing.mp4"},
		"must start with rtsp://":      {"run", "http://user:hunter2@127.0.0.1/"},
		"unexpected argument":          {"run", video, "rtsp://user:hunter2@127.0.0.1/"},
		"is not four numbers":          {"run", video, "--region", "0,1"},
		"is not a fraction":            {"run", video, "--region", "0,0,640,480"},
		"LEFT must be less than RIGHT": {"run", video, "--region", "1,0,0,1"},
		"terms.csv":                    {"run", video, "--glossary", "terms.csv"},
		"choose another address":       {"run", video, "--listen", "8080"},
		"ingest needs --source":        {"serve", "ingest"},
		"must be one of":               {"serve", "scene"},
	} {
		output, err := signwire(t, append(arguments, "--log-level", "error")...).CombinedOutput()
		require.Error(t, err)
		require.Regexp(t, "^signwire: .*"+want+".*\n$", string(output))
		require.NotContains(t, string(output), "hunter2")
	}
}
