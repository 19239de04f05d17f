package captioner

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/captioner"
	"signwire/test/stagetest"
)

func TestViewersGetOnlyWhatTheOperatorLeavesWithinTheDelay(t *testing.T) {
	t.Parallel()
	// No test lasts this long, so the picture waits until the delay is lifted.
	s := newStation(t, stagetest.Wire(t), captioner.Policy{Delay: time.Hour})
	s.frame(20)
	s.spell("s1", "Dubbo", 11)
	s.spell("s2", "Perch", 14, "Perth")
	s.spell("s3", "Hobbit", 17)
	s.command(`{"type":"drop","id":"s1"}`)
	s.command(`{"type":"pick","id":"s2","word":0,"text":"Perth"}`)
	s.command(`{"type":"edit","id":"s3","text":"Hobart <b> -->"}`)
	s.command(`{"type":"type","text":"More soon"}`)
	require.NotRegexp(t, "dubbo|perch|perth|hob|soon", s.public())
	require.Zero(t, s.air.OnAir.Picture(), "the picture is held back")

	s.air.Govern(captioner.Policy{})
	s.events.await("More soon", `"edited":true`)
	require.Equal(t, 20*time.Second, s.air.OnAir.Picture())
	require.NotRegexp(t, "dubbo|perch|hobbit", s.public())
	require.Regexp(t, `(?s)webvtt.*perth.*hobart &lt;b&gt; --&gt;.*more soon`, s.public())

	var logged []string
	for line := range strings.Lines(s.ask(http.MethodGet, "/api/channels/news/log", "", http.StatusOK)) {
		var action struct{ Type, Machine, Text string }
		require.NoError(t, json.Unmarshal([]byte(line), &action))
		logged = append(logged, action.Type+"|"+action.Machine+"|"+action.Text)
	}
	require.Equal(t, []string{"drop|Dubbo|", "pick|Perch|Perth", "edit|Hobbit|Hobart <b> -->", "type||More soon"}, logged)
}

func TestACorrectionReachesEveryViewerAndTheRecordKeepsBoth(t *testing.T) {
	t.Parallel()
	s := newStation(t, stagetest.Wire(t), captioner.Policy{})
	other := s.open("/channels/news/events")
	s.frame(3)
	s.spell("s1", "Perch", 1)
	s.command(`{"type":"edit","id":"s1","text":"Perth"}`)
	for _, viewer := range []*stream{s.events, other, s.open("/channels/news/events")} {
		viewer.await(`"text":"-- Perth"`, `"correction":true`)
	}
	require.Regexp(t, `(?s)webvtt.*perch.*-- perth`, s.public())
	settings, err := s.wiring.Bus.Settings(t.Context(), func(error) {})
	require.NoError(t, err)
	require.Equal(t, "Perth", settings.GetCorrection().GetText())
}

func TestApprovalAndTheSwearFilterGovernTheRoutes(t *testing.T) {
	t.Parallel()
	s := newStation(t, stagetest.Wire(t), captioner.Policy{Approval: true})
	refused := func(body string, status int) { s.ask(http.MethodPost, "/api/channels/news/control", body, status) }
	s.frame(600)
	s.spell("s1", "Dubbo", 700)
	s.spell("s2", "Perth", 702)
	s.command(`{"type":"approve","id":"s2"}`)
	s.desk.await(`"id":"s1"`, `"fate":"expired"`)
	refused(`{"type":"approve","id":"s1"}`, http.StatusConflict)
	refused(`{"type":"approve","id":"s9"}`, http.StatusNotFound)
	refused(`{"type":"edit","id":"s2","text":"Mr Dick"}`, http.StatusUnprocessableEntity)
	refused(`{"type":"glossary","text":"???"}`, http.StatusBadRequest)
	refused(`{"type":"type","text":"`+strings.Repeat("a", 5000)+`"}`, http.StatusRequestEntityTooLarge)
	s.events.await("Perth")
	require.NotRegexp(t, "dubbo|dick|spelling", s.public())

	s.frame(705)
	s.command(`{"type":"glossary","text":"Dick"}`)
	s.command(`{"type":"type","text":"Mr Dick"}`)
	s.events.await("Mr Dick")
	require.Contains(t, s.ask(http.MethodGet, "/api/channels/news/log", "", http.StatusOK), `"refused":"that cannot be done now: the sentence is already expired`)
}

func TestAHoldAPinAndAGlossaryWordSurviveARestart(t *testing.T) {
	t.Parallel()
	w := stagetest.Wire(t)
	s := newStation(t, w, captioner.Policy{})
	s.command(`{"type":"hold"}`)
	s.command(`{"type":"pin","box":[0.5,0,1,1]}`)
	s.command(`{"type":"glossary","text":"Maguire"}`)
	s.stop()

	s = s.join(w, captioner.Policy{})
	s.lead()
	s.desk.await(`"held":true`, `"pin":[0.5,0,1,1]`, `"glossary":["Maguire"]`)
	s.frame(3)
	s.spell("s1", "Dubbo", 1)
	s.desk.await(`"id":"s1"`, `"fate":"held"`)
	s.command(`{"type":"release"}`)
	s.frame(3600)
	s.spell("s2", "Perth", 3599)
	s.events.await(`"type":"cue"`, "Perth")
	require.NotContains(t, s.public(), "dubbo")
	s.desk.await(`"type":"stages"`, `{"stage":"captioner","state":"working","detail":"","wait_ms":`)
}

func TestACaptionTypedBeforeAnyFrameIsOnTheChannelsClock(t *testing.T) {
	t.Parallel()
	w := stagetest.Wire(t)
	require.NoError(t, w.Bus.SetOrigin(t.Context(), time.Now().Add(-2*time.Hour)))
	s := newStation(t, w, captioner.Policy{})
	s.command(`{"type":"type","text":"Back soon"}`)
	require.Regexp(t, `(?s)webvtt.*\n02:0\d:.*back soon`, s.public())
}
