package captioner

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"math"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"signwire/captioner"
	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/health"
	"signwire/services/pipeline"
	"signwire/services/stage"
	"signwire/services/telemetry"
	"signwire/test/bustest"
	"signwire/test/feedtest"
	"signwire/test/testkit"
)

// tripwire lets a test act at the moment when its process has stored or sent a message.
type tripwire struct {
	*telemetry.Metrics
	trip atomic.Pointer[func(kind string)]
}

func (w *tripwire) Published(_, kind string) {
	if trip := w.trip.Load(); trip != nil {
		(*trip)(kind)
	}
}

// connected wires a process of its own to a server.
func connected(t *testing.T, address string) (stage.Wiring, *tripwire) {
	t.Helper()
	counter, log := &tripwire{Metrics: telemetry.NewMetrics()}, slog.New(slog.DiscardHandler)
	connection, err := bus.Join(bus.Options{Addresses: address}, counter, log)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, connection.Close()) })
	channel, err := connection.Channel("news")
	require.NoError(t, err)
	return stage.Wiring{Bus: channel, Metrics: counter.Metrics, Health: health.New(connection.Err), Log: log}, counter
}

// pair is two replicas, of which a holds the lease.
type pair struct {
	*programme
	server *bustest.Server
	a, b   *station
	first  tenure
	wire   *tripwire
}

func newPair(t *testing.T, policy captioner.Policy) *pair {
	t.Helper()
	p := &pair{server: bustest.Start(t)}
	upstream, _ := connected(t, p.server.URL)
	w, wire := connected(t, p.server.URL)
	p.programme, p.wire = newProgramme(t, upstream.Bus), wire
	p.a, p.b = p.join(w, policy), p.another(policy)
	p.first = p.a.lead()
	p.a.desk.await(`"type":"state"`)
	p.b.desk.await(`"type":"state"`)
	return p
}

func (p *pair) another(policy captioner.Policy) *station {
	w, _ := connected(p.t, p.server.URL)
	return p.join(w, policy)
}

func (p *pair) kill() {
	p.first.kill()
	require.NoError(p.t, feedtest.Receive(p.t, p.first.ended))
}

func (p *programme) control(request string, command pb.Command, sentence, text string) {
	p.store(bus.Control, &pb.Control{Header: &pb.Header{CaptureTime: timestamppb.Now()}, Request: request, Command: command, Sentence: sentence, Text: text})
}

// finals lists the texts of the final cues that a stream has had.
func (s *stream) finals() (texts []string) {
	for _, line := range s.all() {
		var cue struct {
			Type, Text string
			Final      bool
		}
		require.NoError(s.t, json.Unmarshal([]byte(line), &cue))
		if cue.Type == "cue" && cue.Final && cue.Text != "" {
			texts = append(texts, cue.Text)
		}
	}
	return texts
}

// requireAired wants the same final cues, each once, from every replica's events and in the record's own messages.
func (p *programme) requireAired(texts ...string) {
	p.t.Helper()
	for _, s := range p.stations {
		s.events.await(`"type":"cue"`, texts[len(texts)-1])
		require.Equal(p.t, texts, s.events.finals())
	}
	var stored []string
	require.NoError(p.t, bus.Replay(p.t.Context(), p.upstream, bus.Cue, time.Time{}, func(d bus.Delivery[*pb.Cue]) bool {
		if d.Message.GetFinal() && d.Message.GetText() != "" && !d.Message.GetTakenOff() {
			stored = append(stored, d.Message.GetText())
		}
		return true
	}))
	require.Equal(p.t, texts, stored)
}

func (s *station) logged() int {
	return strings.Count(s.ask(http.MethodGet, "/api/channels/news/log", "", http.StatusOK), "\n")
}

func TestASuccessorAirsWhatWaitedInTheDelayAsTheOperatorLeftIt(t *testing.T) {
	t.Parallel()
	for name, succeed := range map[string]func(*pair, captioner.Policy) *station{
		"killed": func(p *pair, _ captioner.Policy) *station {
			p.kill()
			return p.b
		},
		"drained": func(p *pair, _ captioner.Policy) *station {
			p.first.drain()
			require.NoError(p.t, feedtest.Receive(p.t, p.first.ended))
			return p.b
		},
		"by a process that has had no frame": func(p *pair, policy captioner.Policy) *station {
			p.a.stop()
			return p.another(policy)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			policy := captioner.Policy{Delay: time.Hour, Approval: true}
			p := newPair(t, policy)
			p.frame(30)
			for i, text := range []string{"Approved", "Dropped", "Perch", "Recalled", "Late", "Ignored"} {
				p.b.spell("s"+text, text, 22+i)
			}
			for _, id := range []string{"sApproved", "sDropped", "sRecalled"} {
				p.b.command(`{"type":"approve","id":"` + id + `"}`)
			}
			p.b.command(`{"type":"drop","id":"sDropped"}`)
			p.b.command(`{"type":"edit","id":"sPerch","text":"Perth"}`)
			p.b.command(`{"type":"pin","box":[0.5,0,1,1]}`)
			p.b.ask(http.MethodPost, "/api/channels/news/control", `{"type":"approve","id":"s9"}`, http.StatusNotFound)

			next := succeed(p, policy)
			p.control("while nobody has the lease", pb.Command_COMMAND_DROP, "sRecalled", "")
			next.lead()
			next.command(`{"type":"approve","id":"sLate"}`)
			next.desk.await(`"pin":[0.5,0,1,1]`)
			next.desk.await(`"id":"sIgnored"`, `"fate":"unapproved"`)
			require.Empty(t, next.events.all(), "the picture has reached none of it")

			p.frame(31)
			for _, s := range p.stations {
				s.air.Govern(captioner.Policy{Approval: true})
			}
			p.requireAired("Approved", "Perth", "Late")
			for _, s := range p.stations {
				require.NotRegexp(t, `\b(dropped|perch|recalled|ignored)`, s.public())
			}
			require.Equal(t, 9, next.logged())
		})
	}
}

func TestWhatWaitedAirsAfterARestartOnlyIfSomeReplicaStillHasItsPicture(t *testing.T) {
	t.Parallel()
	for fate, survivors := range map[string]int{"missed": 0, "aired": 1} {
		t.Run(fate, func(t *testing.T) {
			t.Parallel()
			policy := captioner.Policy{Delay: time.Hour}
			p := newPair(t, policy)
			p.frame(20)
			p.frame(24)
			p.b.spell("s1", "Dubbo", 22)
			p.b.command(`{"type":"approve","id":"s1"}`)
			p.a.stop()
			if survivors == 0 {
				p.b.stop()
			}
			next := p.another(policy)
			next.lead()
			p.frame(25)
			p.stations[0].command(`{"type":"pin"}`)
			next.air.Govern(captioner.Policy{Delay: time.Millisecond})
			next.desk.await(`"id":"s1"`, `"fate":"`+fate+`"`)
			require.Equal(t, survivors > 0, strings.Contains(next.public(), "dubbo"))
		})
	}
}

func TestCommandsThatWaitForASuccessorComeBeforeAnythingAirs(t *testing.T) {
	t.Parallel()
	p := newPair(t, captioner.Policy{})
	p.frame(3)
	p.b.spell("s1", "Before", 1)
	p.kill()
	p.store(bus.Sentence, p.sentence("s2", "Dropped", 3))
	p.store(bus.Sentence, p.sentence("s3", "Held", 5))
	p.control("drop", pb.Command_COMMAND_DROP, "s2", "")
	p.control("hold", pb.Command_COMMAND_HOLD, "", "")
	second := p.b.lead()
	p.a.desk.await(`"id":"s3"`, `"fate":"held"`)

	second.kill()
	p.store(bus.Sentence, p.sentence("s4", "Withheld", 7))
	p.control("release", pb.Command_COMMAND_RELEASE, "", "")
	p.store(bus.Sentence, p.sentence("s5", "After", 30))
	p.frame(9)
	p.a.lead()
	p.requireAired("Before", "After")
}

func TestAFinalCueAirsOnceWhereverItsMakerDies(t *testing.T) {
	t.Parallel()
	dieAfter := func(kind bus.Kind) func(*pair) {
		return func(p *pair) {
			p.wire.trip.Store(new(func(sent string) {
				if sent == string(kind) {
					p.first.kill()
				}
			}))
		}
	}
	for name, arrange := range map[string]func(*pair){
		"after its checkpoint": func(p *pair) {
			early := p.upstream.Under(bus.Lease{Stage: pipeline.Captioner, Number: p.leases + 1})
			require.NoError(p.t, early.Claim(p.t.Context(), func(error) {}, bus.Cue))
		},
		"after storing the cue":     dieAfter(bus.Cue),
		"after logging the command": dieAfter(bus.Log),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newPair(t, captioner.Policy{Approval: true})
			p.frame(3)
			p.b.spell("s1", "Dubbo", 1)
			arrange(p)
			answered := make(chan int)
			go func() {
				response := p.b.request(http.MethodPost, "/api/channels/news/control", `{"type":"approve","id":"s1"}`)
				answered <- response.StatusCode
				_ = response.Body.Close()
			}()
			_ = feedtest.Receive(t, p.first.ended)
			require.Empty(t, p.b.events.all())

			second := p.b.lead()
			require.Equal(t, http.StatusNoContent, feedtest.Receive(t, answered))
			second.kill()
			p.wire.trip.Store(nil)
			p.a.lead()
			p.store(bus.Sentence, p.sentence("s1", "Dubbo", 1))
			for range 2 {
				p.control("sent twice", pb.Command_COMMAND_TYPE, "", "Typed")
			}
			p.a.command(`{"type":"type","text":"Last"}`)
			p.requireAired("Dubbo", "Typed", "Last")
			require.Equal(t, 3, p.a.logged())
		})
	}
}

func TestACheckpointLargerThanAMessageLosesNoCue(t *testing.T) {
	t.Parallel()
	p := newPair(t, captioner.Policy{})
	p.frame(1)
	p.kill()
	// The cues of a backlog are due in one step, and each carries its sentence's stamps.
	var texts []string
	for i := range backlogFinals - 1 {
		texts = append(texts, fmt.Sprint("Dubbo", i))
		sentence := p.sentence(fmt.Sprint("s", i), texts[i], 2+3*i)
		sentence.Header.Stamps = []*pb.Stamp{{Stage: pipeline.Translator, Host: strings.Repeat("h", 12<<10)}}
		p.store(bus.Sentence, sentence)
	}
	p.frame(3 * backlogFinals)
	// The next holder dies after its checkpoint and the first of those cues.
	holder := make(chan tenure, 1)
	p.wire.trip.Store(new(func(sent string) {
		if sent == string(bus.Cue) {
			dying := <-holder
			holder <- dying
			dying.kill()
		}
	}))
	second := p.a.lead()
	holder <- second
	_ = feedtest.Receive(t, second.ended)

	p.b.lead()
	require.Eventually(t, func() bool {
		var stored []string
		err := bus.Replay(t.Context(), p.upstream, bus.Cue, time.Time{}, func(d bus.Delivery[*pb.Cue]) bool {
			stored = append(stored, d.Message.GetText())
			return true
		})
		return err == nil && slices.Equal(texts, stored)
	}, testkit.Patience, 50*time.Millisecond)
}

func TestAFrozenHolderThatWakesAirsNothingThatItsSuccessorHasStopped(t *testing.T) {
	t.Parallel()
	p := newPair(t, captioner.Policy{})
	p.frame(3)
	frozen, thaw := make(chan struct{}), make(chan struct{})
	p.wire.trip.Store(new(func(kind string) {
		if kind == string(bus.Cue) {
			close(frozen)
			<-thaw
		}
	}))
	partial := p.sentence("s1", "Stopped", 1)
	partial.Final = false
	p.store(bus.Sentence, partial)
	feedtest.Receive(t, frozen)
	p.control("drop", pb.Command_COMMAND_DROP, "s1", "")
	p.b.lead()
	p.a.desk.await(`"id":"s1"`, `"fate":"dropped"`)

	p.wire.trip.Store(nil)
	close(thaw)
	require.ErrorIs(t, feedtest.Receive(t, p.first.ended), bus.ErrSuperseded)
	p.store(bus.Sentence, p.sentence("s1", "Stopped", 1))
	p.a.spell("s2", "Perth", 4)
	p.requireAired("Perth")
	require.NotContains(t, p.a.public()+p.b.public(), "stopped")
}

func TestAReplicaThatMissesMessagesCatchesUpAndClearsItsScreen(t *testing.T) {
	t.Parallel()
	p := newPair(t, captioner.Policy{})
	p.frame(3)
	var deaf atomic.Bool
	missed := make(chan *pb.Airing, airingQueue)
	w, _ := connected(t, p.server.URL)
	c := p.serve(w, captioner.Policy{}, func(ctx context.Context, s *station) error {
		airings, err := bus.Subscribe[pb.Airing](ctx, w.Bus, bus.Airing, airingQueue)
		heard := make(chan bus.Delivery[*pb.Airing], airingQueue)
		go func() {
			for ctx.Err() == nil {
				select {
				case airing := <-airings:
					if deaf.Load() {
						missed <- airing.Message
					} else {
						heard <- airing
					}
				case <-ctx.Done():
				}
			}
		}()
		(&replica{wiring: w, air: s.air, notices: newNotifier(w, s.air)}).relay(ctx, heard)
		return err
	})
	c.desk.await(`"type":"state"`)
	c.spell("s1", "Wrong", 10)
	c.events.await(`"type":"cue"`, "Wrong")

	deaf.Store(true)
	p.b.command(`{"type":"hold"}`)
	p.b.command(`{"type":"type","text":"Missed"}`)
	for answers := 0; answers < 2; {
		answers += len(feedtest.Receive(t, missed).GetAnswers())
	}
	deaf.Store(false)
	c.events.await(`"id":"s1"`, `"text":""`)
	c.desk.await(`"held":true`)
	c.command(`{"type":"type","text":"Heard"}`)
	p.requireAired("Wrong", "Missed", "Heard")
}

func TestAViewerWhoComesBackToAnotherReplicaGetsEachFinalOnce(t *testing.T) {
	t.Parallel()
	p := newPair(t, captioner.Policy{})
	p.frame(3)
	p.b.spell("s1", "Seen", 1)
	p.b.events.await(`"type":"cue"`, "Seen")
	p.b.stop()
	p.a.spell("s2", "Missed", 10)
	p.frame(600)
	p.a.spell("s3", "Showing", 900)

	fresh := p.another(captioner.Policy{})
	p.b.events.mutex.Lock()
	had := p.b.events.id
	p.b.events.mutex.Unlock()
	for _, s := range []*station{fresh, p.a} {
		back := s.open("/channels/news/events", "Last-Event-ID", had)
		back.await("Showing")
		require.Equal(t, []string{"Missed", "Showing"}, back.finals())
	}
	fresh.events.await("Showing")
	require.Equal(t, []string{"Showing"}, fresh.events.finals(), "a newcomer gets only what is on screen")
}

// awaitNotice keeps the picture and the other stages going until every replica tells its viewers something.
func (p *programme) awaitNotice(notice captioner.Notice) {
	p.t.Helper()
	statuses := p.upstream.Publisher(bus.Status)
	require.Eventually(p.t, func() bool {
		for _, name := range []string{pipeline.Tracker, pipeline.Fsdetect, pipeline.Translator} {
			statuses.Publish(&pb.Status{Header: &pb.Header{}, Stage: name, State: pb.State_STATE_WORKING})
		}
		p.live += 40 * time.Millisecond
		p.video.Publish(&pb.Video{Header: p.header(p.live), Keyframe: true, Data: []byte{0, 0, 0, 1, 0x65}})
		return !slices.ContainsFunc(p.stations, func(s *station) bool {
			states := slices.DeleteFunc(s.desk.all(), func(line string) bool { return !strings.Contains(line, `"type":"state"`) })
			return !strings.Contains(states[len(states)-1], `"notice":"`+string(notice)+`"`)
		})
	}, testkit.Patience, 40*time.Millisecond, notice)
}

func TestViewersAreToldWhileNobodyCanMakeCuesAndThePictureGoesOn(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]struct{ begin, end func(*pair) }{
		"no holder": {(*pair).kill, func(p *pair) { p.b.lead() }},
		"no JetStream": {func(p *pair) { p.server.StopJetStream() }, func(p *pair) {
			p.server.Stop()
			p.server.Restart()
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newPair(t, captioner.Policy{})
			p.b.command(`{"type":"pin","box":[0.5,0,1,1]}`)
			p.awaitNotice(captioner.Live)
			fault.begin(p)
			// Were the picture to stop, the notice would be that the feed is down.
			p.awaitNotice(captioner.CaptionsDown)
			fault.end(p)
			p.awaitNotice(captioner.Live)
			p.store(bus.Sentence, p.sentence("s1", "Back", int(p.live/time.Second)))
			p.requireAired("Back")
			settings, err := p.upstream.ReadSettings(t.Context())
			require.NoError(t, err)
			require.NotNil(t, settings.GetPin())
		})
	}
}

func TestAHoldOutlastsTheLossOfBothTheHolderAndTheStore(t *testing.T) {
	t.Parallel()
	p := newPair(t, captioner.Policy{})
	p.b.command(`{"type":"hold"}`)
	p.a.stop()
	p.server.Stop()
	p.server.Restart()
	p.b.lead()
	p.store(bus.Sentence, p.sentence("s1", "Dubbo", 1))
	p.b.desk.await(`"id":"s1"`, `"fate":"held"`)
}

func TestBadMessagesStopNothingAndLoseNothingThatWaits(t *testing.T) {
	t.Parallel()
	p := newPair(t, captioner.Policy{Delay: time.Hour})
	p.frame(30)
	p.b.spell("s1", "Waiting", 28)
	bad := func(spoil func(*pb.Sentence)) {
		sentence := p.sentence("bad", "Spoilt", 29)
		spoil(sentence)
		p.store(bus.Sentence, sentence)
	}
	bad(func(s *pb.Sentence) { s.Header = &pb.Header{} })
	bad(func(s *pb.Sentence) { s.Id = "" })
	bad(func(s *pb.Sentence) { s.End = durationpb.New(math.MaxInt64) })
	bad(func(s *pb.Sentence) { s.Words[0].Spelling.End = durationpb.New(time.Hour) })
	bad(func(s *pb.Sentence) { s.Words[0].Text = strings.Repeat("Spoilt ", 20_000) })
	bad(func(s *pb.Sentence) { s.Words = []*pb.Word{{}, {Text: "Spoilt", Confidence: float32(math.NaN())}} })
	p.control("newer", 99, "", "")
	p.control("huge", pb.Command_COMMAND_TYPE, "", strings.Repeat("a", 900_000))
	p.control("", pb.Command_COMMAND_HOLD, "", "")
	p.store(bus.Control, &pb.Control{Header: &pb.Header{}, Request: "undated", Command: pb.Command_COMMAND_HOLD})
	p.store(bus.Control, &pb.Control{
		Header: &pb.Header{CaptureTime: timestamppb.New(time.Now().Add(-time.Minute))}, Request: "stale", Command: pb.Command_COMMAND_HOLD,
	})
	p.store(bus.Control, &pb.Control{
		Header: &pb.Header{CaptureTime: timestamppb.Now()}, Request: "pin", Command: pb.Command_COMMAND_PIN, Box: &pb.Box{Right: float32(math.NaN())},
	})
	for kind, message := range map[bus.Kind]bus.Message{
		bus.Resolution: &pb.Resolution{Header: &pb.Header{Stamps: []*pb.Stamp{{}}}, Word: &pb.Word{Text: "x"}},
		bus.Pose:       &pb.Pose{Header: &pb.Header{}, Body: []float32{1}, Signer: &pb.Person{}},
		bus.Status:     &pb.Status{Header: &pb.Header{}, Stage: "newer", State: 99, Lost: []pb.Ability{99}},
		bus.Recap:      &pb.RecapRequest{Header: &pb.Header{}},
		bus.Airing: &pb.Airing{
			Header: &pb.Header{}, OnAir: &pb.Display{Cues: []*pb.Cue{{}}, Letters: []*pb.Word{{}}, Scenes: []*pb.Scene{{}}},
			Preview: &pb.Display{Cues: []*pb.Cue{{}}, Words: []*pb.Word{{}}}, Recap: &pb.Recap{Cues: []*pb.Cue{{}}},
			Sentences: []*pb.DeskSentence{{Fate: "newer"}}, Answers: []*pb.Action{{Refusal: 99}},
		},
	} {
		p.upstream.Publisher(kind).Publish(message)
	}
	p.b.command(`{"type":"type","text":"Fine"}`)
	require.Regexp(t, "does not know it.*\n.*to arrive.*\n.*not a part of the picture", p.b.ask(http.MethodGet, "/api/channels/news/log", "", http.StatusOK))

	p.kill()
	p.b.lead()
	p.a.air.Govern(captioner.Policy{})
	p.b.air.Govern(captioner.Policy{})
	p.requireAired("Waiting", "Fine")
}
