package translator

import (
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	pb "signwire/proto/signwire/v1"
)

// progress is how far a translator has got: to the first period that has no final sentence.
type progress struct {
	openFrom, contextFrom time.Duration
	announced             bool
}

func (t *Translator) progress() progress {
	first := t.pauses.underWay()[0]
	return progress{openFrom: first.start, contextFrom: t.story.contextFrom, announced: first.announced}
}

// State is what a successor needs once the sentence that was written last has gone out. The caller adds the scene
// and the correction's time.
func (w *Writer) State() *pb.TranslatorState {
	return &pb.TranslatorState{
		OpenFrom: durationpb.New(w.progress.openFrom), Announced: w.progress.announced, ContextFrom: durationpb.New(w.progress.contextFrom),
		Previous: w.previous, PreviousStart: durationpb.New(w.previousStart), Corrected: w.corrected,
	}
}

// Resume gives a new writer its predecessor's previous sentence.
func (w *Writer) Resume(state *pb.TranslatorState) {
	w.previous, w.previousStart, w.corrected = state.GetPrevious(), state.GetPreviousStart().AsDuration(), state.GetCorrected()
}

// Resume has a new translator go on with its predecessor's open sentence, under the same id. Messages from before
// that sentence may then be given to it, and none of their words is said again.
func (t *Translator) Resume(state *pb.TranslatorState) {
	from := state.GetOpenFrom().AsDuration()
	t.joining = joining{awaitsPose: true, awaitsReading: true, openFrom: from, readUntil: from}
	// A period starts in the middle of a pause.
	t.pauses = pauses{begun: true, open: &period{start: from, announced: state.GetAnnounced()}, now: from, quietSince: from + pauseLength/2}
	t.read.saidUntil, t.story.lastMoved, t.story.contextFrom = from, from, state.GetContextFrom().AsDuration()
	if state.GetScene() != nil {
		t.Scene(state.GetScene())
	}
	if start := state.GetPreviousStart().AsDuration(); start >= t.story.contextFrom {
		t.Recall(start, state.GetPrevious())
	}
}
