package stage

import (
	"context"
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/internal/telemetry"
	"signwire/services/internal/translation"
	"signwire/translator"
)

const (
	// A sentence stops waiting for poses and readings after this long. The tracker can hold poses back for 2.4 s.
	sentenceDeadline = 4 * time.Second
	tickInterval     = time.Second
	// A spotter that has failed counts as lost until it has gone this long without failing.
	spotterProbation = 5 * time.Second
	// The work on each pose, which is nearly all the spotter's, is timed under this name.
	nameSpotter = "spotter"
	// A translator that starts later than this after a correction is in another story.
	correctionLife = 30 * time.Second
)

// Translator turns a channel's poses, readings and scenes into sentences.
func Translator(ctx context.Context, w Wiring, parts *translation.Parts) error {
	poses, err := bus.Subscribe[pb.Pose](ctx, w.Bus, bus.Pose, poseQueue)
	if err != nil {
		return err
	}
	readings, err := bus.Subscribe[pb.Reading](ctx, w.Bus, bus.Spelling, poseQueue)
	if err != nil {
		return err
	}
	scenes, err := bus.Subscribe[pb.Scene](ctx, w.Bus, bus.Scene, smallQueue)
	if err != nil {
		return err
	}
	var running sync.WaitGroup
	defer running.Wait()
	load, err := followShedding(ctx, w, &running)
	if err != nil {
		return err
	}
	status := w.reporter(NameTranslator)
	status.ability(pb.Ability_ABILITY_SIGNS, parts.NoSigns)
	t := newTranslating(w, status, parts.NewTranslator, newWriting(w, status, load, parts.NewWriter()))
	running.Go(func() { status.run(ctx) })
	running.Go(func() { status.ability(pb.Ability_ABILITY_SENTENCES, parts.Prepare()) })
	running.Go(func() { t.writer.run(ctx) })
	running.Go(func() { watchGlossary(ctx, w, parts.Glossary) })
	corrections := make(chan *pb.Correction, smallQueue)
	running.Go(func() { followOperator(ctx, w, parts.Glossary, corrections) })

	ticker := time.NewTicker(tickInterval)
	defer ticker.Stop()
	for {
		select {
		case delivery := <-poses:
			t.pose(delivery)
		case delivery := <-readings:
			t.reading(delivery)
		case delivery := <-scenes:
			t.scene(delivery)
		case correction := <-corrections:
			t.correct(correction)
		case <-ticker.C:
			if parts.Dictionary != nil {
				status.ability(pb.Ability_ABILITY_DICTIONARY, parts.Dictionary.Err())
			}
			// A backlog here is not a loss upstream.
			if len(poses)+len(readings) == 0 {
				t.expire()
			}
		case <-ctx.Done():
			return nil
		}
	}
}

type translating struct {
	status           *reporter
	stamper, spotter telemetry.Stamper
	resolutions      *bus.Publisher
	writer           *writing
	start            func() *translator.Translator

	core                            *translator.Translator
	poseCursor, readingCursor       bus.Cursor
	lastPose, lastReading, followed cause
	spotterFailed                   time.Time
}

// cause is a message that others follow from.
type cause struct {
	header   *pb.Header
	received time.Time
}

func newTranslating(w Wiring, status *reporter, start func() *translator.Translator, writer *writing) *translating {
	return &translating{
		status: status, stamper: w.Metrics.Stamper(w.Bus.Name(), NameTranslator), resolutions: w.Bus.Publisher(bus.Resolution),
		spotter: w.Metrics.Stamper(w.Bus.Name(), nameSpotter), writer: writer, start: start, core: start(),
	}
}

func (t *translating) pose(delivery bus.Delivery[*pb.Pose]) {
	started := time.Now()
	t.follow(t.poseCursor.Advance(delivery.Message.GetHeader()), started)
	t.lastPose = cause{delivery.Message.GetHeader(), delivery.Received}
	result := t.core.Pose(delivery.Message)
	t.spotter.Observe(delivery.Received, started, time.Now())
	t.send(result, started)
}

func (t *translating) reading(delivery bus.Delivery[*pb.Reading]) {
	started := time.Now()
	t.follow(t.readingCursor.Advance(delivery.Message.GetHeader()), started)
	t.lastReading = cause{delivery.Message.GetHeader(), delivery.Received}
	t.send(t.core.Reading(delivery.Message), started)
}

func (t *translating) scene(delivery bus.Delivery[*pb.Scene]) {
	started := time.Now()
	scene := t.core.Scene(delivery.Message)
	t.resolutions.Publish(&pb.Resolution{Header: t.stamper.Follow(delivery.Message.GetHeader(), delivery.Received, started), Scene: scene})
}

func (t *translating) correct(correction *pb.Correction) {
	t.core.Recall(correction.GetStart().AsDuration(), correction.GetText())
	t.writer.correction.Store(correction)
}

func (t *translating) follow(step bus.Step, started time.Time) {
	switch step {
	case bus.Rewind:
		t.core.Gap()
		t.send(t.core.Flush(), started)
		t.core, t.lastPose, t.lastReading, t.followed = t.start(), cause{}, cause{}, cause{}
	case bus.Gap:
		t.core.Gap()
	case bus.Next:
	}
}

func (t *translating) expire() {
	if t.lastPose.header != nil {
		started := time.Now()
		now := t.lastPose.header.GetMediaTime().AsDuration() + started.Sub(t.lastPose.received)
		t.send(t.core.Expire(now-sentenceDeadline), started)
	}
}

func (t *translating) send(result translator.Result, started time.Time) {
	if result.Err != nil {
		t.spotterFailed = started
		t.status.ability(pb.Ability_ABILITY_SIGNS, result.Err)
	} else if !t.spotterFailed.IsZero() && started.Sub(t.spotterFailed) > spotterProbation {
		t.spotterFailed = time.Time{}
		t.status.ability(pb.Ability_ABILITY_SIGNS, nil)
	}
	for _, word := range result.Words {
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
	if next.header == nil || at(t.lastPose)-at(next) > sentenceDeadline {
		next = t.lastPose
	}
	if t.followed.header == nil || at(next) >= at(t.followed) {
		t.followed = next
	}
	return t.stamper.Follow(t.followed.header, t.followed.received, started)
}

// followOperator adds the operator's terms to the glossary, and passes on each fresh correction.
func followOperator(ctx context.Context, w Wiring, glossary *translator.Glossary, corrections chan<- *pb.Correction) {
	var last *pb.Settings
	w.Bus.WatchSettings(ctx, func(settings *pb.Settings) {
		if !slices.Equal(settings.GetGlossary(), last.GetGlossary()) {
			if err := glossary.SetAdded(settings.GetGlossary()); err != nil {
				w.Log.Warn("the operator's glossary terms are not used", "channel", w.Bus.Name(), "error", err)
			}
		}
		correction := settings.GetCorrection()
		if !proto.Equal(correction, last.GetCorrection()) && time.Since(correction.GetMade().AsTime()) < correctionLife {
			select {
			case corrections <- correction:
			case <-ctx.Done():
			}
		}
		last = settings
	})
}

func watchGlossary(ctx context.Context, w Wiring, glossary *translator.Glossary) {
	ticker := time.NewTicker(tickInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			if changed, err := glossary.Reload(); err != nil {
				w.Log.Warn("the glossary keeps its last good terms", "channel", w.Bus.Name(), "error", err)
			} else if changed {
				w.Log.Info("read the glossary again", "channel", w.Bus.Name())
			}
		case <-ctx.Done():
			return
		}
	}
}
