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

// holder is the holder of the lease. It takes all that is read to the gate, and is the only way from the gate to the
// record and the replicas. One goroutine runs it, so nothing that a command stops can air after that command.
type holder struct {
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
	// The earliest frame that any replica has said that it has had.
	firstFrame time.Duration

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
	return pendingStep{airing: &pb.Airing{OnAir: &pb.Display{}, Preview: &pb.Display{}}}
}

func newHolder(w stage.Wiring, r *replica, lexicon *spelled.Lexicon) *holder {
	h := &holder{
		wiring: w, replica: r, status: w.Reporter(pipeline.Captioner), next: newStep(), firstFrame: noFrame,
		stamper: w.Metrics.Stamper(w.Bus.Name(), pipeline.Captioner), desk: w.Metrics.Stamper(w.Bus.Name(), pipeline.Desk),
		record: w.Bus.Publisher(bus.Cue), log: w.Bus.Publisher(bus.Log), airings: w.Bus.Publisher(bus.Airing),
	}
	h.swears = func(text string) bool { return lexicon.Swears(text) && !h.added.Has(text) }
	h.preview = captioner.NewGate(h.swears)
	return h
}

// run takes the channel over, and makes its cues until ctx is done or the lease is to be handed over.
func (h *holder) run(ctx context.Context) error {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	resolutions, noResolutions := bus.Subscribe[pb.Resolution](ctx, h.wiring.Bus, bus.Resolution, stage.SmallQueue)
	requests, noRequests := bus.Subscribe[pb.RecapRequest](ctx, h.wiring.Bus, bus.Recap, stage.SmallQueue)
	poses, noPoses := bus.Subscribe[pb.Pose](ctx, h.wiring.Bus, bus.Pose, stage.PoseQueue)
	if err := errors.Join(noResolutions, noRequests, noPoses); err != nil {
		return err
	}
	running.Go(func() { h.status.Run(ctx) })
	if err := h.takeOver(ctx); err != nil {
		return unlessStopped(ctx, err)
	}
	inputs, from := make(chan bus.Input), h.place
	running.Go(func() {
		h.wiring.Bus.Follow(ctx, from, func(input bus.Input) {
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
			h.take(input)
		case delivery := <-resolutions:
			h.resolution(delivery.Message)
		case request := <-requests:
			h.next.recap = true
			if first := request.Message.GetFirstFrame(); first != nil {
				h.firstFrame = min(h.firstFrame, first.AsDuration())
			}
			continue
		case <-ticker.C:
		case <-h.wiring.Bus.Leaving():
			h.handOver(ctx)
			return nil
		case <-ctx.Done():
			return nil
		}
		// Every pose that has come goes in before the step, which would take the lack of them for a rest.
		for range len(poses) {
			if pose := (<-poses).Message; stage.WellFormed(pose) {
				h.gate.Pose(pose)
			}
		}
		now := time.Now()
		if now.Sub(woke) > gateStall {
			notBefore = now.Add(commandGrace)
		}
		woke = now
		full := h.next.finals >= backlogFinals || len(h.next.airing.Answers) >= backlogCommands || h.next.inputs >= backlogInputs
		if full || h.caughtUp && !now.Before(notBefore) {
			if err := h.step(ctx); err != nil {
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

func (h *holder) take(input bus.Input) {
	h.caughtUp = input.Err == nil && !input.More
	if input.Err != nil {
		h.status.Result(input.Err)
		return
	}
	h.place, h.next.inputs = input.Place, h.next.inputs+1
	clock, _ := h.clock()
	h.gate.Move(h.replica.air.Policy(), clock)
	switch {
	case input.Reached:
		// NATS may have lost what was stored.
		h.stored, h.next.save = &pb.Settings{}, true
	case input.Sentence != nil:
		h.sentence(input.Sentence, input.Received, clock.Live)
	case input.Control != nil:
		h.control(input.Control)
	}
}

func (h *holder) sentence(sentence *pb.Sentence, received time.Time, live time.Duration) {
	if err := captioner.CheckSentence(sentence); err != nil {
		h.wiring.Dropped(bus.Sentence, "malformed")
		h.wiring.Log.Debug("a sentence was left out", "channel", h.wiring.Bus.Name(), "cause", err)
		return
	}
	sentence.Header = h.stamper.Follow(sentence.GetHeader(), received, time.Now())
	h.replica.air.Latency.Sentence(sentence)
	h.gate.Sentence(sentence)
	h.next.fresh = sentence.Header
	if sentence.GetFinal() {
		h.next.finals++
	}

	// The operator's picture is captioned as a channel with no delay, hold or approval would be.
	policy, clock := captioner.Policy{Threshold: h.replica.air.Policy().Threshold}, captioner.Clock{Live: live, Air: live}
	h.preview.Move(policy, clock)
	h.preview.Sentence(sentence)
	output, preview := h.preview.Advance(policy, clock), h.next.airing.Preview
	for _, cue := range output.Cues {
		preview.Cues = append(preview.Cues, captioner.Bare(cue.Cue))
	}
	preview.Letters = append(preview.Letters, output.Letters...)
}

func (h *holder) resolution(resolution *pb.Resolution) {
	h.replica.air.Latency.Resolution(resolution)
	airing := h.next.airing
	airing.Stamps = resolution.GetHeader().GetStamps()
	if scene := resolution.GetScene(); scene != nil {
		airing.Preview.Scenes = []*pb.Scene{scene}
		h.gate.Scene(scene)
	} else if word := h.gate.Printable(resolution.GetWord()); word != nil {
		if listed := captioner.Listed(word); listed != nil {
			airing.Preview.Words = keepLast(append(airing.Preview.Words, listed), stage.SmallQueue)
		}
		h.gate.Word(word)
	}
}

// clock is this replica's, but not before the last owner's: a frame that is merely older must not pass for a clock
// that has started again, which would withdraw all that waits.
func (h *holder) clock() (captioner.Clock, *pb.Header) {
	clock, frame := h.replica.line.clock(time.Now())
	clock.First = min(h.firstFrame, h.replica.notices.firstFrame())
	if h.inheritedFrame == nil {
		return clock, frame
	}
	if clock.Live > 0 && frame.GetCaptureTime().AsTime().After(h.inheritedFrame.GetCaptureTime().AsTime()) {
		h.inheritedFrame = nil
		return clock, frame
	}
	clock.Live, clock.Air = max(clock.Live, h.inherited.Live), max(clock.Air, h.inherited.Air)
	return clock, frame
}

func keepLast[T any](all []T, most int) []T { return all[max(0, len(all)-most):] }
