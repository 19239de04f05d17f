package stage

import (
	"context"
	"sync"
	"time"

	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/internal/telemetry"
	"signwire/translator"
)

const (
	// A sentence stops waiting for poses and readings after this long. The tracker can hold poses back for 2.4 s.
	sentenceDeadline = 4 * time.Second
	tickInterval     = time.Second
	// Sentences that may wait for the record: minutes of them, since partials are shed first.
	outboxSize   = 256
	partialsRoom = 8
)

// Translator turns a channel's poses and readings into sentences. The glossary may be nil.
func Translator(ctx context.Context, w Wiring, lexicon *translator.Lexicon, glossary *translator.Glossary) error {
	poses, err := bus.Subscribe[pb.Pose](ctx, w.Bus, bus.Pose, poseQueue)
	if err != nil {
		return err
	}
	readings, err := bus.Subscribe[pb.Reading](ctx, w.Bus, bus.Spelling, poseQueue)
	if err != nil {
		return err
	}
	t := &translating{
		wiring: w, stamper: w.Metrics.Stamper(w.Bus.Name(), NameTranslator),
		resolutions: w.Bus.Publisher(bus.Resolution), outbox: make(chan *pb.Sentence, outboxSize),
		start: func() *translator.Translator { return translator.New(lexicon, translator.Options{Glossary: glossary}) },
	}
	t.core = t.start()

	status := w.reporter(NameTranslator)
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { status.run(ctx) })
	running.Go(func() { t.store(ctx, status) })
	if glossary != nil {
		running.Go(func() { watchGlossary(ctx, w, glossary) })
	}

	ticker := time.NewTicker(tickInterval)
	defer ticker.Stop()
	for {
		select {
		case delivery := <-poses:
			t.pose(delivery)
		case delivery := <-readings:
			t.reading(delivery)
		case <-ticker.C:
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
	wiring      Wiring
	stamper     telemetry.Stamper
	resolutions *bus.Publisher
	outbox      chan *pb.Sentence
	start       func() *translator.Translator

	core                      *translator.Translator
	poseCursor, readingCursor bus.Cursor
	lastPose                  bus.Delivery[*pb.Pose]
	// Whatever closes a sentence, its trace runs through the last reading, without which it could not close.
	lastReading bus.Delivery[*pb.Reading]
}

func (t *translating) pose(delivery bus.Delivery[*pb.Pose]) {
	started := time.Now()
	t.follow(t.poseCursor.Advance(delivery.Message.GetHeader()), started)
	t.lastPose = delivery
	t.send(t.core.Pose(delivery.Message), started)
}

func (t *translating) reading(delivery bus.Delivery[*pb.Reading]) {
	started := time.Now()
	t.follow(t.readingCursor.Advance(delivery.Message.GetHeader()), started)
	t.lastReading = delivery
	t.send(t.core.Reading(delivery.Message), started)
}

func (t *translating) follow(step bus.Step, started time.Time) {
	switch step {
	case bus.Rewind:
		t.core.Gap()
		t.send(t.core.Flush(), started)
		t.core, t.lastPose = t.start(), bus.Delivery[*pb.Pose]{}
	case bus.Gap:
		t.core.Gap()
	case bus.Next:
	}
}

func (t *translating) expire() {
	if t.lastPose.Message != nil {
		started := time.Now()
		now := mediaTime(t.lastPose.Message) + started.Sub(t.lastPose.Received)
		t.send(t.core.Expire(now-sentenceDeadline), started)
	}
}

func (t *translating) send(result translator.Result, started time.Time) {
	header := func() *pb.Header {
		return t.stamper.Follow(t.lastReading.Message.GetHeader(), t.lastReading.Received, started)
	}
	for _, word := range result.Words {
		t.resolutions.Publish(&pb.Resolution{Header: header(), Word: word})
	}
	for _, sentence := range result.Sentences {
		sentence.Header = header()
		if waiting := len(t.outbox); waiting == outboxSize || !sentence.GetFinal() && waiting >= partialsRoom {
			t.wiring.dropped(bus.Sentence, "queue_full")
		} else {
			t.outbox <- sentence
		}
	}
}

func (t *translating) store(ctx context.Context, status *reporter) {
	record := t.wiring.Bus.Publisher(bus.Sentence)
	for {
		select {
		case sentence := <-t.outbox:
			if err := record.Store(ctx, sentence, status.result); ctx.Err() == nil {
				status.result(err)
			}
		case <-ctx.Done():
			return
		}
	}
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
