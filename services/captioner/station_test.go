package captioner

import (
	"bufio"
	"context"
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
	"signwire/captioner/whep"
	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/captioner/channel"
	"signwire/services/pipeline"
	"signwire/services/settings"
	"signwire/services/stage"
	"signwire/services/telemetry"
	"signwire/services/web"
	"signwire/test/testkit"
)

const deskToken = "the-operator's-token"

// station is a captioner replica on a real NATS behind its routes. The test plays the stages before it and hands out
// the lease, and the picture moves only when the test sends a frame.
type station struct {
	*programme
	wiring  stage.Wiring
	air     *channel.Channel
	address string
	turns   chan turn
	stop    func()

	events, desk *stream
}

// programme is what the replicas of a channel share.
type programme struct {
	t *testing.T
	// That of the stages before the captioner.
	upstream bus.Channel
	zero     time.Time
	live     time.Duration
	video    *bus.Publisher
	stations []*station
	leases   uint64
}

type turn struct {
	lease bus.Lease
	lost  context.Context
	ended chan error
}

func newProgramme(t *testing.T, upstream bus.Channel) *programme {
	return &programme{t: t, upstream: upstream, zero: time.Now().Add(-time.Minute), video: upstream.Publisher(bus.Video)}
}

// newStation is the only replica of a channel.
func newStation(t *testing.T, w stage.Wiring, policy captioner.Policy) *station {
	t.Helper()
	s := newProgramme(t, w.Bus).join(w, policy)
	s.lead()
	s.desk.await(`"type":"state"`)
	return s
}

func (p *programme) join(w stage.Wiring, policy captioner.Policy) *station {
	p.t.Helper()
	return p.serve(w, policy, func(ctx context.Context, s *station) error {
		return Run(ctx, w, s.air, telemetry.Tracer{}, nil, s.leased)
	})
}

func (p *programme) serve(w stage.Wiring, policy captioner.Policy, run func(context.Context, *station) error) *station {
	t := p.t
	t.Helper()
	media, err := whep.Listen(whep.Config{Listen: netip.MustParseAddrPort("127.0.0.1:0"), MaxViewers: 1})
	require.NoError(t, err)
	s := &station{programme: p, wiring: w, air: channel.New(w.Bus, media, w.Metrics), turns: make(chan turn)}
	s.air.Govern(policy)
	site := &web.Site{Health: w.Health, Metrics: w.Metrics.Handler(), Media: media, Access: web.Access{OperatorToken: deskToken}}
	remove := site.Add(s.air, func() settings.Channel { return settings.Channel{Name: "news"} })
	server := httptest.NewServer(site.Handler())
	s.address, p.stations = server.URL, append(p.stations, s)

	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() { ended <- run(ctx, s) }()
	s.stop = sync.OnceFunc(func() {
		cancel()
		remove()
		server.Close()
		require.NoError(t, <-ended)
		require.NoError(t, media.Close())
		p.stations = slices.DeleteFunc(p.stations, func(other *station) bool { return other == s })
	})
	t.Cleanup(s.stop)
	s.events, s.desk = s.open("/channels/news/events"), s.open("/api/channels/news/desk")
	return s
}

func (s *station) leased(ctx context.Context, run func(context.Context, stage.Wiring) error) {
	for {
		select {
		case turn := <-s.turns:
			held, cancel := context.WithCancel(turn.lost)
			stop, w := context.AfterFunc(ctx, cancel), s.wiring
			w.Bus = w.Bus.Under(turn.lease)
			turn.ended <- run(held, w)
			stop()
			cancel()
		case <-ctx.Done():
			return
		}
	}
}

// tenure is a replica's turn with the lease. The replica does not learn of a successor unless it is killed.
type tenure struct {
	kill, drain func()
	ended       <-chan error
}

func (s *station) lead() tenure {
	s.leases++
	lost, kill := context.WithCancel(s.t.Context())
	leaving, ended := make(chan struct{}), make(chan error, 1)
	s.turns <- turn{bus.Lease{Stage: pipeline.Captioner, Number: s.leases, Leaving: leaving}, lost, ended}
	return tenure{kill: kill, drain: func() { close(leaving) }, ended: ended}
}

func (s *station) request(method, path, body string, header ...string) *http.Response {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.address+path, strings.NewReader(body))
	require.NoError(s.t, err)
	request.Header.Set("Authorization", "Bearer "+deskToken)
	for pair := range slices.Chunk(header, 2) {
		request.Header.Set(pair[0], pair[1])
	}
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
	// What a browser would send as Last-Event-ID.
	id string
}

func (s *station) open(path string, header ...string) *stream {
	response, kept := s.request(http.MethodGet, path, "", header...), &stream{t: s.t} //nolint:bodyclose // The reader closes it.
	go func() {
		defer response.Body.Close()
		var data, id string
		for lines := bufio.NewScanner(response.Body); lines.Scan(); {
			switch field, value, _ := strings.Cut(lines.Text(), ": "); {
			case field == "data":
				data = value
			case field == "id":
				id = value
			case lines.Text() == "":
				kept.mutex.Lock()
				kept.id = id
				if data != "" {
					kept.lines, data = append(kept.lines, data), ""
				}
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
	}, testkit.Patience, 5*time.Millisecond, "no message has %q", parts)
	return found
}

func (p *programme) header(at time.Duration) *pb.Header {
	return &pb.Header{MediaTime: durationpb.New(at), CaptureTime: timestamppb.New(p.zero.Add(at))}
}

func (p *programme) frame(second int) {
	p.t.Helper()
	p.live = time.Duration(second) * time.Second
	// A captioner may not be listening yet.
	require.Eventually(p.t, func() bool {
		p.video.Publish(&pb.Video{Header: p.header(p.live), Keyframe: true, Data: []byte{0, 0, 0, 1, 0x65}})
		return !slices.ContainsFunc(p.stations, func(s *station) bool { return s.air.Preview.Picture() != p.live })
	}, testkit.Patience, 5*time.Millisecond)
}

func (p *programme) sentence(id, text string, second int, others ...string) *pb.Sentence {
	start, end := &durationpb.Duration{Seconds: int64(second)}, &durationpb.Duration{Seconds: int64(second + 1)}
	word := &pb.Word{Text: text, Confidence: 0.9, Alternatives: others, Spelling: &pb.Spelling{Start: start, End: end, Letters: strings.ToUpper(text), Final: true}}
	word.Spelling.Confidence = word.Confidence
	return &pb.Sentence{Header: p.header(max(p.live, end.AsDuration())), Id: id, Start: start, End: end, Words: []*pb.Word{word}, Final: true}
}

func (p *programme) store(kind bus.Kind, message bus.Message) {
	p.t.Helper()
	require.NoError(p.t, p.upstream.Publisher(kind).Store(p.t.Context(), message, func(error) {}))
}

// spell sends a word as the translator does, and waits until the console has it.
func (s *station) spell(id, text string, second int, others ...string) {
	s.t.Helper()
	sentence := s.sentence(id, text, second, others...)
	s.upstream.Publisher(bus.Resolution).Publish(&pb.Resolution{Header: s.header(s.live), Word: sentence.Words[0]})
	s.store(bus.Sentence, sentence)
	s.desk.await(`"type":"spelling"`, text)
	s.desk.await(`"type":"sentence"`, text)
}

// public is all that a viewer can have had.
func (s *station) public() string {
	return strings.ToLower(strings.Join(s.events.all(), "\n") + s.ask(http.MethodGet, "/channels/news/captions.vtt", "", http.StatusOK))
}
