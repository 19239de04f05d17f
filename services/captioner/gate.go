package captioner

import (
	"context"
	"errors"
	"sync"
	"time"

	"signwire/captioner"
	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/pipeline"
	"signwire/services/stage"
	"signwire/services/telemetry"
	"signwire/translator/spelled"
)

const (
	// What has waited in the record is all taken before anything airs, since a command at its end may stop a sentence at
	// its start. Only a backlog longer than these goes in several steps. The gate keeps twice as many sentences.
	backlogFinals, backlogCommands, backlogInputs = 64, 16, 2048
	// A gate that has stood still this long first gives the commands that came meanwhile a moment to reach it.
	gateStall, commandGrace = time.Second, 200 * time.Millisecond
)

// gating is the holder of the lease. It takes all that is read to the gate, and is the only way from the gate to the
// record and the replicas. One goroutine runs it, so nothing that a command stops can air after that command.
type gating struct {
	// Under the lease.
	wiring        stage.Wiring
	replica       *replica
	status        *stage.Reporter
	stamper, desk telemetry.Stamper

	swears        func(text string) bool
	gate, preview *captioner.Gate
	// As the commands have left them, and as the bucket has them.
	settings, stored *pb.Settings
	// The terms in the settings, which the swear filter lets through.
	added spelled.Glossary

	place bus.Place
	// The clock and the newest frame of the last owner, until this replica has a later frame.
	inherited      captioner.Clock
	inheritedFrame *pb.Header
	// Where the live picture was at the last step.
	live time.Duration

	// The record can be read, and nothing in it is waiting.
	caughtUp bool
	next     pendingStep
	recent   recapped
	serial   uint64

	record, log, airings *bus.Publisher
	savedAt, sentAt      time.Time
	lastTrace            string
}

// pendingStep is what has come since the last step.
type pendingStep struct {
	airing         *pb.Airing
	inputs, finals int
	// The header of the last sentence.
	fresh *pb.Header
	// A checkpoint or a recap is wanted, whatever the gate decides.
	save, recap bool
}

func newStep() pendingStep {
	return pendingStep{airing: &pb.Airing{OnAir: &pb.Readings{}, Preview: &pb.Readings{}}}
}

func newGating(w stage.Wiring, r *replica, lexicon *spelled.Lexicon) *gating {
	g := &gating{
		wiring: w, replica: r, status: w.Reporter(pipeline.Captioner), next: newStep(),
		stamper: w.Metrics.Stamper(w.Bus.Name(), pipeline.Captioner), desk: w.Metrics.Stamper(w.Bus.Name(), pipeline.Desk),
		record: w.Bus.Publisher(bus.Cue), log: w.Bus.Publisher(bus.Log), airings: w.Bus.Publisher(bus.Airing),
	}
	g.swears = func(text string) bool { return lexicon.Swears(text) && !g.added.Has(text) }
	g.preview = captioner.NewGate(g.swears)
	return g
}

// run takes the channel over, and makes its cues until ctx is done or the lease is to be handed over.
func (g *gating) run(ctx context.Context) error {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	resolutions, noResolutions := bus.Subscribe[pb.Resolution](ctx, g.wiring.Bus, bus.Resolution, stage.SmallQueue)
	requests, noRequests := bus.Subscribe[pb.RecapRequest](ctx, g.wiring.Bus, bus.Recap, stage.SmallQueue)
	poses, noPoses := bus.Subscribe[pb.Pose](ctx, g.wiring.Bus, bus.Pose, stage.PoseQueue)
	if err := errors.Join(noResolutions, noRequests, noPoses); err != nil {
		return err
	}
	running.Go(func() { g.status.Run(ctx) })
	if err := g.takeOver(ctx); err != nil {
		return unlessStopped(ctx, err)
	}
	inputs, from := make(chan bus.Input), g.place
	running.Go(func() {
		g.wiring.Bus.Follow(ctx, from, func(input bus.Input) {
			select {
			case inputs <- input:
			case <-ctx.Done():
			}
		})
	})

	ticker := time.NewTicker(gateInterval)
	defer ticker.Stop()
	for woke, notBefore := time.Now(), (time.Time{}); ; {
		select {
		case input := <-inputs:
			g.take(input)
		case delivery := <-resolutions:
			g.resolution(delivery.Message)
		case delivery := <-poses:
			if stage.WellFormed(delivery.Message) {
				g.gate.Pose(delivery.Message)
			}
			continue
		case <-requests:
			g.next.recap = true
			continue
		case <-ticker.C:
		case <-g.wiring.Bus.Leaving():
			g.handOver(ctx)
			return nil
		case <-ctx.Done():
			return nil
		}
		now := time.Now()
		if now.Sub(woke) > gateStall {
			notBefore = now.Add(commandGrace)
		}
		woke = now
		full := g.next.finals >= backlogFinals || len(g.next.airing.Answers) >= backlogCommands || g.next.inputs >= backlogInputs
		if full || g.caughtUp && !now.Before(notBefore) {
			if err := g.step(ctx); err != nil {
				return unlessStopped(ctx, err)
			}
		}
	}
}

func unlessStopped(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil
	}
	return err
}

func (g *gating) take(input bus.Input) {
	if g.caughtUp = input.Err == nil && !input.More; input.Err != nil {
		g.status.Result(input.Err)
		return
	}
	g.place, g.next.inputs = input.Place, g.next.inputs+1
	clock, _ := g.clock()
	g.gate.Move(g.replica.air.Policy(), clock)
	switch {
	case input.Reached:
		// NATS may have lost what was stored.
		g.stored, g.next.save = &pb.Settings{}, true
	case input.Sentence != nil:
		g.sentence(input.Sentence, input.Received, clock.Live)
	case input.Control != nil:
		g.control(input.Control)
	}
}

func (g *gating) sentence(sentence *pb.Sentence, received time.Time, live time.Duration) {
	if err := captioner.CheckSentence(sentence); err != nil {
		g.wiring.Dropped(bus.Sentence, "malformed")
		g.wiring.Log.Debug("a sentence was left out", "channel", g.wiring.Bus.Name(), "cause", err)
		return
	}
	sentence.Header = g.stamper.Follow(sentence.GetHeader(), received, time.Now())
	g.replica.air.Latency.Sentence(sentence)
	g.gate.Sentence(sentence)
	if g.next.fresh = sentence.Header; sentence.GetFinal() {
		g.next.finals++
	}

	// The operator's picture is captioned as a channel with no delay, hold or approval would be.
	policy, clock := captioner.Policy{Threshold: g.replica.air.Policy().Threshold}, captioner.Clock{Live: live, Air: live}
	g.preview.Move(policy, clock)
	g.preview.Sentence(sentence)
	output, preview := g.preview.Advance(policy, clock), g.next.airing.Preview
	for _, cue := range output.Cues {
		preview.Cues = append(preview.Cues, captioner.Bare(cue.Cue))
	}
	preview.Letters = append(preview.Letters, output.Letters...)
}

func (g *gating) resolution(resolution *pb.Resolution) {
	g.replica.air.Latency.Resolution(resolution)
	airing := g.next.airing
	airing.Stamps = resolution.GetHeader().GetStamps()
	if scene := resolution.GetScene(); scene != nil {
		airing.Preview.Scenes = []*pb.Scene{scene}
		g.gate.Scene(scene)
	} else if word := g.gate.Printable(resolution.GetWord()); word != nil {
		airing.Preview.Words = keepLast(append(airing.Preview.Words, word), stage.SmallQueue)
		g.gate.Word(word)
	}
}

// clock is this replica's, but not before the last owner's: a frame that is merely older must not pass for a clock
// that has started again, which would withdraw all that waits.
func (g *gating) clock() (captioner.Clock, *pb.Header) {
	clock, frame := g.replica.line.clock(time.Now())
	if g.inheritedFrame == nil {
		return clock, frame
	}
	if clock.Live > 0 && frame.GetCaptureTime().AsTime().After(g.inheritedFrame.GetCaptureTime().AsTime()) {
		g.inheritedFrame = nil
		return clock, frame
	}
	return captioner.Clock{Live: max(clock.Live, g.inherited.Live), Air: max(clock.Air, g.inherited.Air)}, frame
}

func keepLast[T any](all []T, most int) []T { return all[max(0, len(all)-most):] }
