package stage

import (
	"context"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"signwire/captioner"
	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/internal/telemetry"
	"signwire/services/internal/web"
	"signwire/translator"
)

// gating takes all that is read to the gate, and is the only way from the gate to viewers and the record.
type gating struct {
	wiring        Wiring
	air           *web.Channel
	tracer        telemetry.Tracer
	status        *reporter
	stamper, desk telemetry.Stamper
	line          *delayLine
	notices       *noticing

	// Held until a step's cues are stored and aired, so that nothing that a command stops can air after it.
	mutex       sync.Mutex
	gate        *captioner.Gate
	preview     *captioner.Gate
	record, log *bus.Publisher
	settings    *pb.Settings
	// The terms in the settings, which the swear filter lets through.
	added                  translator.Glossary
	lastTrace, lastRequest string
}

func newGating(w Wiring, air *web.Channel, tracer telemetry.Tracer, lexicon *translator.Lexicon, line *delayLine, notices *noticing) *gating {
	g := &gating{
		wiring: w, air: air, tracer: tracer, status: w.reporter(NameCaptioner), line: line, notices: notices,
		stamper: w.Metrics.Stamper(w.Bus.Name(), NameCaptioner), desk: w.Metrics.Stamper(w.Bus.Name(), telemetry.StageDesk),
		record: w.Bus.Publisher(bus.Cue), log: w.Bus.Publisher(bus.Log),
	}
	swears := func(text string) bool { return lexicon.Swears(text) && !g.added.Has(text) }
	g.gate, g.preview = captioner.NewGate(swears), captioner.NewGate(swears)
	return g
}

// run airs nothing until it knows whether the captions are held.
func (g *gating) run(ctx context.Context, poses <-chan bus.Delivery[*pb.Pose], resolutions <-chan bus.Delivery[*pb.Resolution]) {
	settings, err := g.wiring.Bus.Settings(ctx, g.status.result)
	if err != nil {
		return
	}
	// Without it, only a caption typed before the first frame is timed wrongly.
	origin, _ := g.wiring.Bus.Origin(ctx)
	g.line.startFrom(origin)
	g.step(ctx, nil, func() {
		g.settings = settings
		g.gate.Hold(settings.GetHeld())
		_ = g.added.SetAdded(settings.GetGlossary()) // The translator reports a faulty term.
		g.notices.settle(settings)
	})

	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() {
		bus.Consume(ctx, g.wiring.Bus, bus.Sentence, NameCaptioner, func(d bus.Delivery[*pb.Sentence]) { g.sentence(ctx, d) }, g.status.result)
	})
	running.Go(func() {
		bus.Consume(ctx, g.wiring.Bus, bus.Control, NameCaptioner, func(d bus.Delivery[*pb.Control]) { g.control(ctx, d.Message) }, func(error) {})
	})
	ticker := time.NewTicker(gateInterval)
	defer ticker.Stop()
	for {
		select {
		case delivery := <-poses:
			g.pose(ctx, delivery.Message)
		case delivery := <-resolutions:
			g.resolution(ctx, delivery.Message)
		case <-ticker.C:
			g.step(ctx, nil, func() {})
		case <-ctx.Done():
			return
		}
	}
}

func (g *gating) pose(ctx context.Context, pose *pb.Pose) {
	g.notices.passed(pose.GetHeader())
	g.air.Preview.Pose(pose)
	g.step(ctx, nil, func() { g.gate.Pose(pose) })
}

func (g *gating) resolution(ctx context.Context, resolution *pb.Resolution) {
	g.notices.passed(resolution.GetHeader())
	g.step(ctx, nil, func() {
		if scene := resolution.GetScene(); scene != nil {
			g.air.Desk.Scene(scene)
			g.gate.Scene(scene)
		} else if word := g.gate.Printable(resolution.GetWord()); word != nil {
			g.air.Desk.Word(word)
			g.gate.Word(word)
		}
	})
}

func (g *gating) sentence(ctx context.Context, delivery bus.Delivery[*pb.Sentence]) {
	sentence := delivery.Message
	sentence.Header = g.stamper.Follow(sentence.GetHeader(), delivery.Received, time.Now())
	g.notices.passed(sentence.Header)
	g.step(ctx, sentence.Header, func() {
		g.gate.Sentence(sentence)
		g.previewSentence(sentence)
	})
}

// previewSentence captions the operator's picture as a channel with no delay, hold or approval would.
func (g *gating) previewSentence(sentence *pb.Sentence) {
	clock, _ := g.line.clock(time.Now())
	policy, clock := captioner.Policy{Threshold: g.air.Policy().Threshold}, captioner.Clock{Live: clock.Live, Air: clock.Live}
	// The first call notices a clock that has started again, before the sentence can be taken for an old one.
	before := g.preview.Advance(policy, clock)
	g.preview.Sentence(sentence)
	output := g.preview.Advance(policy, clock)
	for _, cue := range append(before.Cues, output.Cues...) {
		g.air.Preview.Cue(cue.Cue)
	}
	for _, word := range output.Letters {
		g.air.Preview.Letters(word)
	}
}

// step gives the gate something, and airs all that is then due. fresh is the header of a sentence that has just come.
func (g *gating) step(ctx context.Context, fresh *pb.Header, give func()) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	give()
	g.advance(ctx, fresh)
}

// advance blocks while the record is away. The caller holds the mutex.
func (g *gating) advance(ctx context.Context, fresh *pb.Header) {
	policy := g.air.Policy()
	clock, frame := g.line.clock(time.Now())
	output := g.gate.Advance(policy, clock)
	for _, cue := range output.Cues {
		cue.Header = g.headerOf(cue.Header, fresh, frame)
		cue.Header.Channel = g.wiring.Bus.Name()
		if !cue.ScreenOnly && g.record.Store(ctx, cue.Cue, g.status.result) != nil {
			return
		}
		g.send(cue.Cue)
	}
	for _, word := range output.Letters {
		g.air.Letters(word)
	}
	for _, word := range output.Words {
		g.air.Word(word)
	}
	for _, scene := range output.Scenes {
		g.air.Scene(scene)
	}
	for _, pose := range output.Poses {
		g.air.Pose(pose)
		g.notices.note(func(time.Time) { g.notices.onAir.Pose(pose) })
	}
	for range output.Skipped {
		g.wiring.dropped(bus.Cue, "reading_speed")
	}
	if output.Skipped > 0 || output.Uncaptioned {
		g.notices.note(g.notices.onAir.Skipped)
	}
	for _, entry := range output.Changed {
		g.air.Desk.Sentence(entry)
	}
}

// headerOf gives a cue a header and a trace of its own. The time that it has waited in the gate is stamped apart.
func (g *gating) headerOf(cause, fresh, frame *pb.Header) (header *pb.Header) {
	now := time.Now()
	switch cause {
	case nil:
		// The record finds the time of day from a frame's two times.
		header = g.desk.Follow(&pb.Header{MediaTime: frame.GetMediaTime(), CaptureTime: frame.GetCaptureTime()}, now, now)
	case fresh:
		header = proto.CloneOf(cause)
	default:
		header = g.desk.Follow(cause, cause.Stamps[len(cause.Stamps)-1].GetFinished().AsTime(), now)
	}
	// One frame can lead to several cues.
	if frameTrace := header.Traceparent; frameTrace == g.lastTrace || cause != fresh || frameTrace == "" {
		header.Traceparent = telemetry.NewTraceparent()
	} else {
		g.lastTrace = frameTrace
	}
	return header
}

func (g *gating) send(cue *pb.Cue) {
	g.notices.note(func(time.Time) { g.notices.onAir.Cue(cue) })
	g.air.Cue(cue)
	sent := time.Now()
	g.wiring.Metrics.CueSent(cue, sent)
	g.tracer.Cue(cue, sent)
	g.wiring.Log.Debug("sent a cue", "channel", g.wiring.Bus.Name(), "id", cue.GetId(), "text", cue.GetText(),
		"final", cue.GetFinal(), "trace_id", telemetry.TraceID(cue.GetHeader()))
}
