package stage

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/internal/telemetry"
	"signwire/translator"
)

const (
	// Sentences that may wait for the record: minutes of them, since partials are shed first.
	outboxSize   = 256
	partialsRoom = 16
	// A sentence that is not composed this long after it closed goes out as fragments. With the pause that closed
	// it, that is within the 4.5 s that Ofcom asks of live subtitles.
	composeDeadline = 3 * time.Second
	// The language model's work has a stamp of its own.
	nameComposer = "composer"
)

// writing composes drafts and stores the sentences, apart from the goroutine that takes poses. Partials wait behind
// a final that is being composed, so that sentences stay in order of media time.
type writing struct {
	wiring  Wiring
	status  *reporter
	load    *shedding
	stamper telemetry.Stamper
	core    *translator.Writer
	outbox  chan queued
	// The operator's latest, until the next sentence is written.
	correction atomic.Pointer[pb.Correction]

	// Owned by the caller of add: the last partial, and how many of its words were finished.
	partialID    string
	partialWords int
}

type queued struct {
	draft  translator.Draft
	header *pb.Header
	at     time.Time
}

func newWriting(w Wiring, status *reporter, load *shedding, core *translator.Writer) *writing {
	return &writing{
		wiring: w, status: status, load: load, core: core,
		stamper: w.Metrics.Stamper(w.Bus.Name(), nameComposer), outbox: make(chan queued, outboxSize),
	}
}

// add never blocks.
func (w *writing) add(draft translator.Draft, header *pb.Header) {
	final, waiting := draft.Read().GetFinal(), len(w.outbox)
	switch {
	case waiting == outboxSize || !final && waiting >= partialsRoom:
		w.wiring.dropped(bus.Sentence, "queue_full")
	case !final && !w.finishesAWord(draft.Read()) && w.load.sheds(pb.Shed_SHED_PARTIALS):
		w.wiring.dropped(bus.Sentence, "overload")
	default:
		w.outbox <- queued{draft: draft, header: header, at: time.Now()}
	}
}

// finishesAWord tells the partials that viewers are waiting for from those that only add a letter.
func (w *writing) finishesAWord(partial *pb.Sentence) bool {
	if partial.GetId() != w.partialID {
		w.partialID, w.partialWords = partial.GetId(), 0
	}
	before := w.partialWords
	w.partialWords = 0
	for _, word := range partial.GetWords() {
		if word.GetSign() != nil || word.GetSpelling().GetFinal() {
			w.partialWords++
		}
	}
	return w.partialWords != before
}

func (w *writing) run(ctx context.Context) {
	record := w.wiring.Bus.Publisher(bus.Sentence)
	for {
		select {
		case next := <-w.outbox:
			if err := record.Store(ctx, w.write(ctx, next), w.status.result); ctx.Err() == nil {
				w.status.result(err)
			}
		case <-ctx.Done():
			return
		}
	}
}

func (w *writing) write(ctx context.Context, next queued) *pb.Sentence {
	started := time.Now()
	attempt, cancel := context.WithDeadline(ctx, next.at.Add(composeDeadline))
	defer cancel()
	if correction := w.correction.Swap(nil); correction != nil {
		w.core.Correct(correction.GetStart().AsDuration(), correction.GetText())
	}
	sentence, err := w.core.Write(attempt, next.draft)
	sentence.Header = next.header
	if w.core.Composes(next.draft) && ctx.Err() == nil {
		sentence.Header = w.stamper.Follow(next.header, next.at, started)
		if errors.Is(err, context.DeadlineExceeded) {
			err = fmt.Errorf("a sentence went out as fragments, because it was not composed within %v", composeDeadline)
		}
		w.status.ability(pb.Ability_ABILITY_SENTENCES, err)
	}
	if sentence.GetFinal() && len(sentence.GetWords()) > 0 {
		w.wiring.Metrics.Sentence(w.wiring.Bus.Name(), outcome(sentence, err))
	}
	return sentence
}

func outcome(sentence *pb.Sentence, err error) string {
	switch {
	case err != nil:
		return "failed"
	case sentence.GetFragment():
		return "fragment"
	default:
		return "whole"
	}
}
