package stage

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"signwire/captioner"
	"signwire/internal/bus"
	"signwire/internal/feedtest"
	"signwire/internal/whep"
	pb "signwire/proto/signwire/v1"
	"signwire/services/internal/config"
	"signwire/services/internal/telemetry"
	"signwire/services/internal/web"
)

const deskToken = "the-operator's-token"

// station is a captioner on a real NATS behind its routes. The test plays the stages before it, and the picture
// moves only when the test sends a frame.
type station struct {
	t       *testing.T
	wiring  Wiring
	air     *web.Channel
	address string
	stop    func()

	zero         time.Time
	live         time.Duration
	video        *bus.Publisher
	events, desk *stream
}

func newStation(t *testing.T, w Wiring, policy captioner.Policy) *station {
	t.Helper()
	media, err := whep.Listen(whep.Config{Listen: netip.MustParseAddrPort("127.0.0.1:0")})
	require.NoError(t, err)
	s := &station{t: t, wiring: w, air: web.NewChannel(w.Bus, media, w.Metrics), zero: time.Now().Add(-time.Minute), video: w.Bus.Publisher(bus.Video)}
	s.air.Govern(policy)
	site := &web.Site{Health: w.Health, Metrics: w.Metrics.Handler(), Media: media, Access: web.Access{OperatorToken: deskToken}}
	remove := site.Add(s.air, func() config.Channel { return config.Channel{Name: "news"} })
	server := httptest.NewServer(site.Handler())
	s.address = server.URL

	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() { ended <- Captioner(ctx, w, s.air, telemetry.Tracer{}, nil) }()
	s.stop = sync.OnceFunc(func() {
		cancel()
		remove()
		server.Close()
		require.NoError(t, <-ended)
		require.NoError(t, media.Close())
	})
	t.Cleanup(s.stop)
	s.events, s.desk = s.open("/channels/news/events"), s.open("/api/channels/news/desk")
	s.desk.await(`"type":"state"`)
	return s
}

func (s *station) request(method, path, body string) *http.Response {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.address+path, strings.NewReader(body))
	require.NoError(s.t, err)
	request.Header.Set("Authorization", "Bearer "+deskToken)
	response, err := http.DefaultClient.Do(request)
	require.NoError(s.t, err)
	return response
}

func (s *station) ask(method, path, body string, status int) string {
	s.t.Helper()
	response := s.request(method, path, body)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	require.Equal(s.t, status, response.StatusCode, "%s: %s", body, text)
	return string(text)
}

func (s *station) command(body string) {
	s.t.Helper()
	s.ask(http.MethodPost, "/api/channels/news/control", body, http.StatusNoContent)
}

// stream keeps what a stream of events has sent.
type stream struct {
	t     *testing.T
	mutex sync.Mutex
	lines []string
}

func (s *station) open(path string) *stream {
	response, kept := s.request(http.MethodGet, path, ""), &stream{t: s.t} //nolint:bodyclose // The reader closes it.
	go func() {
		defer response.Body.Close()
		for lines := bufio.NewScanner(response.Body); lines.Scan(); {
			if data, found := strings.CutPrefix(lines.Text(), "data: "); found {
				kept.mutex.Lock()
				kept.lines = append(kept.lines, data)
				kept.mutex.Unlock()
			}
		}
	}()
	return kept
}

func (s *stream) all() []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.lines)
}

// await returns the first message that holds all the parts.
func (s *stream) await(parts ...string) (found string) {
	s.t.Helper()
	require.Eventually(s.t, func() bool {
		return slices.ContainsFunc(s.all(), func(line string) bool {
			found = line
			return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(line, part) })
		})
	}, feedtest.Patience, 5*time.Millisecond, "no message has %q", parts)
	return found
}

func (s *station) header() *pb.Header {
	return &pb.Header{MediaTime: durationpb.New(s.live), CaptureTime: timestamppb.New(s.zero.Add(s.live))}
}

func (s *station) frame(second int) {
	s.t.Helper()
	s.live = time.Duration(second) * time.Second
	// The captioner may not be listening yet.
	require.Eventually(s.t, func() bool {
		s.video.Publish(&pb.Video{Header: s.header(), Keyframe: true, Data: []byte{0, 0, 0, 1, 0x65}})
		return s.air.Preview.Now() == s.live
	}, feedtest.Patience, 5*time.Millisecond)
}

// spell sends a word as the translator does, and waits until the console has it.
func (s *station) spell(id, text string, second int, others ...string) {
	s.t.Helper()
	start, end := &durationpb.Duration{Seconds: int64(second)}, &durationpb.Duration{Seconds: int64(second + 1)}
	word := &pb.Word{Text: text, Confidence: 0.9, Alternatives: others, Spelling: &pb.Spelling{Start: start, End: end, Letters: strings.ToUpper(text), Final: true}}
	s.wiring.Bus.Publisher(bus.Resolution).Publish(&pb.Resolution{Header: s.header(), Word: word})
	sentence := &pb.Sentence{Header: s.header(), Id: id, Start: start, End: end, Words: []*pb.Word{word}, Final: true}
	require.NoError(s.t, s.wiring.Bus.Publisher(bus.Sentence).Store(s.t.Context(), sentence, func(error) {}))
	s.desk.await(`"type":"spelling"`, text)
	s.desk.await(`"type":"sentence"`, text)
}

// public is all that a viewer can have had.
func (s *station) public() string {
	return strings.ToLower(strings.Join(s.events.all(), "\n") + s.ask(http.MethodGet, "/channels/news/captions.vtt", "", http.StatusOK))
}

func TestViewersGetOnlyWhatTheOperatorLeavesWithinTheDelay(t *testing.T) {
	t.Parallel()
	// No test lasts this long, so the picture waits until the delay is lifted.
	s := newStation(t, wire(t), captioner.Policy{Delay: time.Hour})
	s.frame(20)
	s.spell("s1", "Dubbo", 11)
	s.spell("s2", "Perch", 14, "Perth")
	s.spell("s3", "Hobbit", 17)
	s.command(`{"type":"drop","id":"s1"}`)
	s.command(`{"type":"pick","id":"s2","word":0,"text":"Perth"}`)
	s.command(`{"type":"edit","id":"s3","text":"Hobart <b> -->"}`)
	s.command(`{"type":"type","text":"More soon"}`)
	require.NotRegexp(t, "dubbo|perch|perth|hob|soon", s.public())
	require.Zero(t, s.air.Now(), "the picture is held back")

	s.air.Govern(captioner.Policy{})
	s.events.await("More soon", `"edited":true`)
	require.Equal(t, 20*time.Second, s.air.Now())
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
	s := newStation(t, wire(t), captioner.Policy{})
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
	s := newStation(t, wire(t), captioner.Policy{Approval: true})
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
	w := wire(t)
	s := newStation(t, w, captioner.Policy{})
	s.command(`{"type":"hold"}`)
	s.command(`{"type":"pin","box":[0.5,0,1,1]}`)
	s.command(`{"type":"glossary","text":"Maguire"}`)
	s.stop()

	s = newStation(t, w, captioner.Policy{})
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
	w := wire(t)
	require.NoError(t, w.Bus.SetOrigin(t.Context(), time.Now().Add(-2*time.Hour)))
	s := newStation(t, w, captioner.Policy{})
	s.command(`{"type":"type","text":"Back soon"}`)
	require.Regexp(t, `(?s)webvtt.*\n02:0\d:.*back soon`, s.public())
}
