package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/asticode/go-astisub"
	"github.com/stretchr/testify/require"

	"signwire/internal/pose"
	pb "signwire/proto/signwire/v1"
	"signwire/test/fleettest"
	"signwire/test/testkit"
	"signwire/test/wheptest"
)

// TestOnlyWhatTheOperatorLetThroughReachesViewersAcrossAKill reads the bulletin with the real models. A sentence
// that a busy machine makes too late to act on expires, and the test takes the next.
func TestOnlyWhatTheOperatorLetThroughReachesViewersAcrossAKill(t *testing.T) {
	const edit, typed = "Rain & <hail> at Uluṟu --> east", "We are back"
	folder := t.TempDir()
	begin := func(approval bool) *shift {
		settings := fmt.Sprintf("channels:\n  - name: news\n    source: %s\n    delay: 4s\n    approval: %t\n    corrections: taught\n", testBulletin(t).Path, approval)
		command := fleettest.Signwire(t, "run", "--config", testkit.WriteFile(t, folder, "station.yml", settings), "--no-scene")
		command.Env = append(command.Env, "XDG_STATE_HOME="+folder)
		return beginShift(t, fleettest.Start(t, command))
	}

	first := begin(true)
	ignored := first.await("a sentence to approve", func(m deskMessage) bool { return m.Final && m.Fate == "unapproved" })
	approved := first.air(ignored.ID, `"type":"approve"`)
	edited := first.air(ignored.ID, fmt.Sprintf(`"type":"edit","text":%q`, edit))
	require.Equal(t, edit, edited.Text)
	first.await("the first sentence to expire", func(m deskMessage) bool { return m.ID == ignored.ID && m.Fate == "expired" })
	first.await("a delayed picture", func(m deskMessage) bool { return m.Type == "clock" && m.Air > 0 && m.Live-m.Air > 3.5 })
	// A hold would shorten the export of a caption that is still on screen.
	first.await("the end of the captions", func(m deskMessage) bool {
		return m.Type == "clock" && !slices.ContainsFunc(first.captions(), func(o fleettest.Object) bool { return o.FinalCue() && o.End > m.Air })
	})
	require.Equal(t, http.StatusNoContent, first.control(`{"type":"hold"}`))
	first.captions.AwaitStatus(t, "word of the hold", func(o fleettest.Object) bool { return o.Notice == "held" })
	aired := first.requireOnly(approved.ID, edited.ID)
	first.requireExports(aired)
	requireCorrection(t, filepath.Join(folder, "taught", "news"), edit)
	first.kill()

	// Without approval, only the hold from before the kill keeps what is read off the air.
	second := begin(false)
	second.requireExports(aired)
	held := second.await("a held sentence", func(m deskMessage) bool { return m.Final && m.Fate == "held" })
	require.Greater(t, held.Start, edited.End, "media time runs on")
	require.Equal(t, http.StatusNoContent, second.control(fmt.Sprintf(`{"type":"type","text":%q}`, typed)))
	back := second.seen(second.await("the typed caption", func(m deskMessage) bool { return m.Text == typed }).ID)
	second.requireExports(append(aired, second.requireOnly(back.ID)...))
	for address, before := range first.segments {
		// A segment is served for two minutes.
		if status, after := second.Get(t, "channels/news/"+address); status != http.StatusNotFound {
			require.Equal(t, before, after, address)
		}
	}
	actions := second.Ask(t, operatorToken, "GET api/channels/news/log", http.StatusOK)
	require.Regexp(t, `(?s)"edit".*"machine":"[^"].*Uluṟu.*"hold".*`+typed, actions)
	second.Stop(t)
}

// requireCorrection wants one that was saved for training, with the poses of its signing.
func requireCorrection(t *testing.T, folder, text string) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(folder, "*", "*.json"))
	require.NoError(t, err)
	require.Len(t, paths, 1)
	data, err := os.ReadFile(paths[0])
	require.NoError(t, err)
	require.Equal(t, text, fleettest.Parse(t, string(data)).Text)
	poses, err := pose.ReadTableFile(strings.TrimSuffix(paths[0], ".json") + ".npy")
	require.NoError(t, err)
	require.True(t, slices.ContainsFunc(poses, (*pb.Pose).GetActive))
}

// shift is one run of the channel news, with an operator at its desk and a viewer on each live output.
type shift struct {
	*fleettest.Service
	t                *testing.T
	viewer           *fleettest.Viewer
	captions, stream fleettest.Objects
	// Each as it was when it was first listed, by its address.
	segments map[string]string

	// All that the desk has been sent.
	desk func() []wheptest.Message
}

type deskMessage struct {
	Type, ID, Fate, Text string
	Start, Live, Air     float64
	Final                bool
}

func beginShift(t *testing.T, run *fleettest.Service) *shift {
	t.Helper()
	s := &shift{Service: run, t: t, segments: map[string]string{}}
	s.stream = run.Events(t, "news")
	s.viewer = run.Watch(t, "news")
	s.captions = s.viewer.Captions
	s.captions.Await(t, "the data channel", fleettest.OfType("status"))
	s.desk = run.Follow(t, operatorToken, "api/channels/news/desk")
	return s
}

func (s *shift) control(body string) (status int) {
	s.t.Helper()
	status, _ = fleettest.Request(s.t, http.MethodPost, s.URL+"api/channels/news/control", operatorToken, body)
	return status
}

// await returns the earliest that matches, among the desk's latest message of each sentence and of each other type.
func (s *shift) await(what string, match func(deskMessage) bool) (found deskMessage) {
	s.t.Helper()
	testkit.Eventually(s.t, what, func() bool {
		latest := map[string]deskMessage{}
		for _, message := range s.desk() {
			var m deskMessage
			if json.Unmarshal([]byte(message.Text), &m) == nil {
				latest[m.Type+m.ID] = m
			}
		}
		for _, m := range latest {
			if match(m) && (found.Type == "" || m.Start < found.Start) {
				found = m
			}
		}
		return found.Type != ""
	})
	return found
}

// air gives a command for each sentence that waits for approval, but one, until that has put a sentence on air.
func (s *shift) air(except, fields string) fleettest.Object {
	s.t.Helper()
	for tried := []string{except}; len(tried) < 10; {
		id := s.await("a sentence", func(m deskMessage) bool { return m.Final && m.Fate == "unapproved" && !slices.Contains(tried, m.ID) }).ID
		tried = append(tried, id)
		require.Contains(s.t, []int{http.StatusNoContent, http.StatusConflict}, s.control(fmt.Sprintf(`{"id":%q,%s}`, id, fields)))
		if s.await("its fate", func(m deskMessage) bool { return m.ID == id && m.Fate != "unapproved" && m.Fate != "waiting" }).Fate == "aired" {
			return s.seen(id)
		}
	}
	require.FailNow(s.t, "no sentence aired", fields)
	return fleettest.Object{}
}

// seen waits until each live output has given a cue, and the picture has passed its first frame.
func (s *shift) seen(id string) fleettest.Object {
	s.t.Helper()
	is := func(o fleettest.Object) bool { return o.FinalCue() && o.ID == id }
	cue := s.captions.Await(s.t, id+" on the data channel", is)
	s.stream.Await(s.t, id+" in events", is)
	testkit.Eventually(s.t, id+" in a segment", func() bool {
		_, playlist := s.Get(s.t, "channels/news/captions.m3u8")
		for line := range strings.Lines(playlist) {
			if address := strings.TrimSpace(line); strings.HasPrefix(address, "captions/") && s.segments[address] == "" {
				_, s.segments[address] = s.Get(s.t, "channels/news/"+address)
			}
		}
		return s.subtitles()[id] != ""
	})
	testkit.Eventually(s.t, "the frame of "+id, func() bool {
		return slices.ContainsFunc(s.viewer.Frames(), func(f wheptest.Frame) bool { return f.Timestamp > cue.RTPStart+45_000 })
	})
	return cue
}

// subtitles gives the text of each cue in the segments, by its id.
func (s *shift) subtitles() map[string]string {
	texts := map[string]string{}
	for segment := range maps.Values(s.segments) {
		file, err := astisub.ReadFromWebVTT(strings.NewReader(segment))
		require.NoError(s.t, err)
		for i, block := range strings.Split(strings.TrimSpace(segment), "\n\n")[1:] {
			id, _, _ := strings.Cut(block, "\n")
			texts[id] = wordsOfItem(file.Items[i])
		}
	}
	return texts
}

// wordsOfItem leaves out the label, the notices and the marks of doubt.
func wordsOfItem(item *astisub.Item) string {
	// SRT has word joiners, and go-astisub does not know WebVTT's &gt;.
	plain := strings.NewReplacer("\u2060", "", "&gt;", ">", "[?]", "", "[automatic captions]", "", "[signing not captioned]", "")
	var words []string
	for _, line := range item.Lines {
		for _, piece := range line.Items {
			words = append(words, strings.Fields(plain.Replace(piece.Text))...)
		}
	}
	return strings.Join(words, " ")
}

// requireOnly holds that the live outputs carried the same finals, of some sentences, and nothing else that was read.
func (s *shift) requireOnly(sentences ...string) []fleettest.Object {
	s.t.Helper()
	read := func(o fleettest.Object) bool {
		return o.Text != "" || o.Letters != "" || o.Gloss != "" || len(o.Words) > 0
	}
	cues, events, subtitles := s.captions.Only(read), s.stream.Only(read), s.subtitles()
	require.Len(s.t, events, len(cues))
	var ids []string
	for i, cue := range cues {
		events[i].Arrived = cue.Arrived
		require.Equal(s.t, cue, events[i])
		require.True(s.t, cue.FinalCue(), "%+v", cue)
		require.Equal(s.t, strings.Join(strings.Fields(cue.Text), " "), subtitles[cue.ID])
		sentence, _, _ := strings.Cut(cue.ID, ".")
		ids = append(ids, sentence)
	}
	require.Equal(s.t, sentences, slices.Compact(ids))
	return cues
}

// requireExports holds that each export, as another parser reads it, has some cues and no others.
func (s *shift) requireExports(cues []fleettest.Object) {
	s.t.Helper()
	describe := func(start, end float64, text string) string {
		return fmt.Sprintf("%.3f-%.3f %s", start, end, strings.Join(strings.Fields(text), " "))
	}
	var want, got []string
	for _, cue := range cues {
		want = append(want, describe(cue.Start, cue.End, cue.Text))
	}
	for format, read := range map[string]func(io.Reader) (*astisub.Subtitles, error){
		"vtt": astisub.ReadFromWebVTT, "srt": astisub.ReadFromSRT, "ttml": astisub.ReadFromTTML,
	} {
		_, body := s.Get(s.t, "channels/news/captions."+format)
		file, err := read(strings.NewReader(body))
		require.NoError(s.t, err)
		var got []string
		for _, item := range file.Items {
			if words := wordsOfItem(item); words != "" {
				got = append(got, describe(item.StartAt.Seconds(), item.EndAt.Seconds(), words))
			}
		}
		require.Equal(s.t, want, got, format)
	}

	_, body := s.Get(s.t, "channels/news/captions.jsonl")
	var zeros []time.Time
	for line := range strings.Lines(body) {
		var times struct{ UTC time.Time }
		require.NoError(s.t, json.Unmarshal([]byte(line), &times))
		cue := fleettest.Parse(s.t, line)
		if cue.Type == "uncaptioned" {
			continue
		}
		got, zeros = append(got, describe(cue.Start, cue.End, cue.Text)), append(zeros, times.UTC.Add(-time.Duration(cue.Start*float64(time.Second))))
		// Media time can lag the wall clock by 10 s.
		require.WithinDuration(s.t, zeros[0], zeros[len(zeros)-1], 11*time.Second, "one clock")
	}
	require.Equal(s.t, want, got)
}

// kill gives the process no chance to save anything, and requires that its children end with it.
func (s *shift) kill() {
	s.t.Helper()
	children := testkit.Children(s.Pid())
	s.Kill()
	for _, pid := range children {
		testkit.Eventually(s.t, "its children to end", func() bool { return testkit.Ended(pid) })
	}
}
