package translator

import (
	"context"
	"errors"
	"sync"
	"time"

	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/pipeline"
	"signwire/services/stage"
	"signwire/services/telemetry"
	"signwire/services/translator/translation"
	"signwire/translator"
)

const (
	tickInterval = time.Second
	// A spotter that has failed counts as lost until it has gone this long without failing.
	spotterProbation = 5 * time.Second
)

// Run turns a channel's poses, readings and scenes into sentences. When it hands over it writes the sentences
// that have closed, and leaves the open one to its successor.
func Run(ctx context.Context, w stage.Wiring, parts *translation.Parts) error {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	status := w.Reporter(pipeline.Translator).WorksOn("poses")
	status.Ability(pb.Ability_ABILITY_SIGNS, parts.NoSigns)
	running.Go(func() { status.Ability(pb.Ability_ABILITY_SENTENCES, parts.Prepare()) })

	state, settings, found := awaitContext(ctx, w)
	if !found {
		return nil
	}
	poses, noPoses := bus.Subscribe[pb.Pose](ctx, w.Bus, bus.Pose, stage.PoseQueue)
	readings, noReadings := bus.Subscribe[pb.Reading](ctx, w.Bus, bus.Spelling, stage.PoseQueue)
	scenes, noScenes := bus.Subscribe[pb.Scene](ctx, w.Bus, bus.Scene, stage.SmallQueue)
	sheds, noLoad := stage.FollowShedding(ctx, w, &running)
	if err := errors.Join(noPoses, noReadings, noScenes, noLoad); err != nil {
		return err
	}
	if teacher := parts.NewTeacher(w.Bus.Name()); teacher != nil {
		teach, err := listenForCorrections(ctx, w, teacher)
		if err != nil {
			return err
		}
		running.Go(teach)
	}
	// The poses wait in their queue meanwhile.
	refresh(ctx, parts)
	t := newTranslating(w, status, parts.NewLiveTranslator, newWriting(w, status, sheds, parts.NewWriter()))
	t.writer.corrected = state.GetCorrectionMade()
	desk, corrections := &operator{wiring: w, glossary: parts.Glossary, corrected: state.GetCorrectionMade()}, make(chan *pb.Correction, stage.SmallQueue)
	if correction := desk.take(settings); correction != nil {
		t.correct(correction)
	}
	written := make(chan struct{})
	running.Go(func() { status.Run(ctx) })
	running.Go(func() { watchGlossary(ctx, w, parts.Glossary) })
	running.Go(func() { watchLessons(ctx, w, parts) })
	running.Go(func() { desk.follow(ctx, corrections) })
	running.Go(func() {
		defer close(written)
		t.writer.run(ctx)
	})

	ticker := time.NewTicker(tickInterval)
	defer ticker.Stop()
	// The others wait in their queues for the first pose, which says whether the state still holds.
	var liveReadings <-chan bus.Delivery[*pb.Reading]
	var liveScenes <-chan bus.Delivery[*pb.Scene]
	for {
		select {
		case delivery := <-poses:
			t.attempt(bus.Pose, delivery.Message, func() {
				if liveReadings == nil {
					liveReadings, liveScenes = readings, scenes
					t.resume(ctx, state, delivery.Message)
				}
				t.pose(delivery)
			})
		case delivery := <-liveReadings:
			t.attempt(bus.Spelling, delivery.Message, func() { t.reading(delivery) })
		case delivery := <-liveScenes:
			t.attempt(bus.Scene, delivery.Message, func() { t.scene(delivery) })
		case correction := <-corrections:
			t.correct(correction)
		case <-ticker.C:
			if parts.Dictionary != nil {
				status.Ability(pb.Ability_ABILITY_DICTIONARY, parts.Dictionary.Err())
			}
			// A backlog here is not a loss upstream.
			if len(poses)+len(readings) == 0 {
				t.expire()
			}
		case <-w.Bus.Leaving():
			close(t.writer.outbox)
			<-written
			return nil
		case <-ctx.Done():
			return nil
		}
	}
}

// awaitContext blocks until it has the operator's settings and any predecessor's state, and has shut that predecessor out.
func awaitContext(ctx context.Context, w stage.Wiring) (state *pb.TranslatorState, settings *pb.Settings, found bool) {
	found = stage.Await(ctx, w, pipeline.Translator, func() (err error) {
		state = &pb.TranslatorState{}
		saved, err := w.Bus.LoadState(ctx, translatorState, state)
		if !saved {
			state = nil
		}
		if err == nil {
			settings, err = w.Bus.ReadSettings(ctx)
		}
		return err
	})
	return state, settings, found && w.Bus.Claim(ctx, func(error) {}, bus.Sentence) == nil
}

type translating struct {
	wiring           stage.Wiring
	status           *stage.Reporter
	stamper, spotter telemetry.Stamper
	resolutions      *bus.Publisher
	writer           *writing
	start            func() *translator.Translator

	core                            *translator.Translator
	poseCursor, readingCursor       bus.Cursor
	lastPose, lastReading, followed cause
	spotterFailed                   time.Time

	// The predecessor's state, if this goes on from it, and the last reading that was read again.
	resumed *pb.TranslatorState
	reread  *pb.Header
	// Gathers the drafts while messages are read again.
	replayed *[]translator.Draft
}

// cause is a message that others follow from.
type cause struct {
	header   *pb.Header
	received time.Time
}

func newTranslating(w stage.Wiring, status *stage.Reporter, start func() *translator.Translator, writer *writing) *translating {
	return &translating{
		wiring: w, status: status, stamper: w.Metrics.Stamper(w.Bus.Name(), pipeline.Translator), resolutions: w.Bus.Publisher(bus.Resolution),
		spotter: w.Metrics.Stamper(w.Bus.Name(), pipeline.Spotter), writer: writer, start: start, core: start(),
	}
}

// attempt takes a message that is well formed, and starts afresh if the core fails on it.
func (t *translating) attempt(kind bus.Kind, message bus.Message, take func()) {
	if !t.wiring.Accepts(kind, message) {
		return
	}
	defer t.status.Work()()
	err := t.wiring.Contain(func() error {
		take()
		return nil
	})
	if err != nil {
		t.restart()
	}
}

func (t *translating) pose(delivery bus.Delivery[*pb.Pose]) {
	started := time.Now()
	header := delivery.Message.GetHeader()
	step := t.poseCursor.Advance(header)
	// A sentence may be under way.
	joinedLate := t.lastPose.header == nil && t.resumed == nil && header.GetSequence() > 1
	if step == bus.Rewind {
		t.rewind(started)
	}
	t.lastPose = cause{header, delivery.Received}
	take := t.core.Pose
	if step == bus.Gap || step == bus.Next && joinedLate {
		take = t.core.PoseAfterLoss
	}
	result := take(delivery.Message)
	t.spotter.Observe(delivery.Received, started, time.Now())
	t.send(result, started)
}

func (t *translating) reading(delivery bus.Delivery[*pb.Reading]) {
	started := time.Now()
	if t.wasReplayed(delivery.Message.GetHeader()) {
		return
	}
	switch step := t.readingCursor.Advance(delivery.Message.GetHeader()); {
	case step == bus.Rewind:
		t.rewind(started)
	// Of a new fsdetect that has read the last seconds again, the core knows whether it missed anything.
	case step == bus.Gap && delivery.Message.GetRereadFrom() == nil:
		t.core.Gap()
	}
	t.lastReading = cause{delivery.Message.GetHeader(), delivery.Received}
	t.send(t.core.Reading(delivery.Message), started)
}

func (t *translating) scene(delivery bus.Delivery[*pb.Scene]) {
	started := time.Now()
	scene := t.core.Scene(delivery.Message)
	t.writer.scene.Store(delivery.Message)
	t.resolutions.Publish(&pb.Resolution{Header: t.stamper.Follow(delivery.Message.GetHeader(), delivery.Received, started), Scene: scene})
}

func (t *translating) correct(correction *pb.Correction) {
	t.core.Recall(correction.GetStart().AsDuration(), correction.GetText())
	t.writer.correction.Store(correction)
}

// rewind ends the sentences under way, because media time has started again.
func (t *translating) rewind(started time.Time) {
	t.core.Gap()
	t.send(t.core.Flush(), started)
	t.restart()
}

func (t *translating) restart() {
	t.core, t.lastPose, t.lastReading, t.followed, t.resumed = t.start(), cause{}, cause{}, cause{}, nil
	t.writer.scene.Store(nil)
}

func (t *translating) expire() {
	if t.lastPose.header != nil {
		started := time.Now()
		now := t.lastPose.header.GetMediaTime().AsDuration() + started.Sub(t.lastPose.received)
		t.send(t.core.Expire(now-translator.Patience), started)
	}
}

func (t *translating) send(result translator.Result, started time.Time) {
	if result.Err != nil {
		t.spotterFailed = started
		t.status.Ability(pb.Ability_ABILITY_SIGNS, result.Err)
	} else if !t.spotterFailed.IsZero() && started.Sub(t.spotterFailed) > spotterProbation {
		t.spotterFailed = time.Time{}
		t.status.Ability(pb.Ability_ABILITY_SIGNS, nil)
	}
	if t.replayed != nil {
		// The words are left out, since the predecessor has reported most of them.
		*t.replayed = append(*t.replayed, result.Drafts...)
		return
	}
	for _, word := range result.Words {
		t.wiring.Metrics.Word(t.wiring.Bus.Name(), word)
		t.resolutions.Publish(&pb.Resolution{Header: t.header(started), Word: word})
	}
	for _, draft := range result.Drafts {
		t.writer.add(draft, t.header(started))
	}
}

// header follows the last reading, without which no sentence closes in time, or the last pose while fsdetect is away.
// It never goes back in media time, which the captioner would take for a new clock.
func (t *translating) header(started time.Time) *pb.Header {
	at := func(c cause) time.Duration { return c.header.GetMediaTime().AsDuration() }
	next := t.lastReading
	if next.header == nil || at(t.lastPose)-at(next) > translator.Patience {
		next = t.lastPose
	}
	if t.followed.header == nil || at(next) >= at(t.followed) {
		t.followed = next
	}
	return t.stamper.Follow(t.followed.header, t.followed.received, started)
}
