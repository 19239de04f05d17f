package translator

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/pipeline"
	"signwire/services/stage"
	"signwire/services/telemetry"
	"signwire/translator"
)

const (
	// Sentences that may wait for the record: minutes of them, since partials are shed first.
	outboxSize   = 256
	partialsRoom = 16
	// A sentence that is not composed this long after it closed goes out as fragments. With the pause that closed
	// it, that is within the 4.5 s that Ofcom asks of live subtitles.
	composeDeadline = 3 * time.Second
	saveRetry       = 250 * time.Millisecond
)

// writing composes drafts and stores the sentences, apart from the goroutine that takes poses. Partials wait behind
// a final that is being composed, so that sentences stay in order of media time.
type writing struct {
	wiring          stage.Wiring
	status          *stage.Reporter
	sheds           stage.Shedding
	composer, plain telemetry.Stamper
	core            *translator.Writer
	outbox          chan queued
	// The operator's latest, until the next sentence is written.
	correction atomic.Pointer[pb.Correction]
	// The latest, for a successor.
	scene atomic.Pointer[pb.Scene]

	// Owned by run: when the last correction was made, and the last state that was saved.
	corrected *timestamppb.Timestamp
	saved     *pb.TranslatorState

	// Owned by the caller of add: the last partial, and how many of its words were finished.
	partialID    string
	partialWords int
}

type queued struct {
	draft  translator.Draft
	header *pb.Header
	at     time.Time
}

func newWriting(w stage.Wiring, status *stage.Reporter, sheds stage.Shedding, core *translator.Writer) *writing {
	return &writing{
		wiring: w, status: status, sheds: sheds, core: core,
		composer: w.Metrics.Stamper(w.Bus.Name(), pipeline.Composer), plain: w.Metrics.Stamper(w.Bus.Name(), pipeline.Writer),
		outbox: make(chan queued, outboxSize),
	}
}

// add never blocks.
func (w *writing) add(draft translator.Draft, header *pb.Header) {
	final, waiting := draft.Read().GetFinal(), len(w.outbox)
	switch {
	case waiting == outboxSize || !final && waiting >= partialsRoom:
		w.wiring.Dropped(bus.Sentence, "queue_full")
	case !final && !w.finishesAWord(draft.Read()) && w.sheds(pb.Shed_SHED_PARTIALS):
		w.wiring.Dropped(bus.Sentence, "overload")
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

// run returns when ctx is done, or the outbox is closed and empty.
func (w *writing) run(ctx context.Context) {
	record := w.wiring.Bus.Publisher(bus.Sentence)
	w.servePicks(ctx)
	w.wiring.Metrics.Queue(ctx, w.wiring.Bus.Name(), "outbox", outboxSize, func() int { return len(w.outbox) })
	for {
		select {
		case next, open := <-w.outbox:
			if !open {
				return
			}
			if err := w.wiring.Contain(func() error { return w.store(ctx, record, w.write(ctx, next)) }); ctx.Err() == nil {
				w.status.Result(err)
			}
		case <-ctx.Done():
			return
		}
	}
}

// store saves the state before it stores a sentence, so that a successor never says a final again, and knows the id of a
// partial that it must replace.
func (w *writing) store(ctx context.Context, record *bus.Publisher, sentence *pb.Sentence) error {
	state := w.core.State()
	state.Scene, state.CorrectionMade = w.scene.Load(), w.corrected
	for sentence.GetFinal() {
		err := w.save(ctx, state)
		if err == nil {
			break
		}
		if ctx.Err() != nil || errors.Is(err, bus.ErrSuperseded) {
			return err
		}
		w.status.Result(fmt.Errorf("the record is out of reach: %w", err))
		select {
		case <-time.After(saveRetry):
		case <-ctx.Done():
		}
	}
	if !proto.Equal(state.GetOpenFrom(), w.saved.GetOpenFrom()) || state.GetAnnounced() != w.saved.GetAnnounced() {
		_ = w.save(ctx, state) // The next partial tries again.
	}
	return record.Store(ctx, sentence, w.status.Result)
}

func (w *writing) save(ctx context.Context, state *pb.TranslatorState) error {
	err := w.wiring.Bus.SaveState(ctx, translatorState, state)
	if err == nil {
		w.saved = state
	}
	return err
}

func (w *writing) write(ctx context.Context, next queued) *pb.Sentence {
	started := time.Now()
	attempt, cancel := context.WithDeadline(ctx, next.at.Add(composeDeadline))
	defer cancel()
	if correction := w.correction.Swap(nil); correction != nil {
		w.core.Correct(correction.GetStart().AsDuration(), correction.GetText())
		w.corrected = correction.GetMade()
	}
	sentence, err := w.core.Write(attempt, next.draft)
	if !w.core.Composes(next.draft) || ctx.Err() != nil {
		sentence.Header = w.plain.Follow(next.header, next.at, started)
	} else {
		sentence.Header = w.composer.Follow(next.header, next.at, started)
		if errors.Is(err, context.DeadlineExceeded) {
			err = fmt.Errorf("a sentence went out as fragments, because it was not composed within %v", composeDeadline)
		}
		w.status.Ability(pb.Ability_ABILITY_SENTENCES, err)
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
