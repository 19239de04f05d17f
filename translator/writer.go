package translator

import (
	"context"
	"strings"
	"time"

	"signwire/internal/compose"
	pb "signwire/proto/signwire/v1"
)

// Composer makes English from what was read. It gives no words when the evidence is too thin.
type Composer interface {
	Compose(context.Context, compose.Cues) (compose.Draft, error)
}

// Writer turns one channel's drafts into sentences, in order. It shares no state with the [Translator], so that a
// live service can let it wait for the language model on a goroutine of its own.
type Writer struct {
	Lexicon  *Lexicon
	Composer Composer
	// Guess allows words that trace to nothing read, where the composer can make them.
	Guess bool

	previous      string
	previousStart time.Duration
	// A typed caption can be younger than the sentence that is being signed.
	corrected bool
	progress  progress
}

// Correct makes an operator's text for the sentence that began at a time the previous sentence. With no text,
// that sentence was dropped, and is no longer the previous one.
func (w *Writer) Correct(start time.Duration, text string) {
	if text != "" || start == w.previousStart {
		w.previous, w.previousStart, w.corrected = text, start, true
	}
}

// Composes reports whether writing a draft takes the language model.
func (w *Writer) Composes(draft Draft) bool {
	return len(draft.sources) > 0
}

// Write always returns a sentence: when composing fails or ctx ends, the words that were read, as a fragment.
func (w *Writer) Write(ctx context.Context, draft Draft) (sentence *pb.Sentence, err error) {
	sentence, w.progress = draft.read, draft.progress
	start := sentence.GetStart().AsDuration()
	if w.Composes(draft) {
		cues := draft.cues
		if cues.Guess = w.Guess; draft.contextFrom <= w.previousStart && (w.previousStart < start || w.corrected) {
			cues.Previous = w.previous
		}
		var english compose.Draft
		if english, err = w.Composer.Compose(ctx, cues); err == nil && w.fit(english, draft) {
			sentence = sentenceOf(english, draft)
		}
		sentence.Previous = cues.Previous
	}
	if sentence.GetFinal() && len(sentence.GetWords()) > 0 {
		w.previous, w.previousStart, w.corrected = surePart(sentence), start, false
	}
	return sentence, err
}

// fit says that composing has kept every spelled word as it was resolved, and has brought in no swear word.
func (w *Writer) fit(english compose.Draft, draft Draft) bool {
	kept := map[*pb.Word]bool{}
	for _, word := range english.Words {
		source := draft.sourceOf(word)
		asRead := strings.EqualFold(word.Text, source.GetText())
		if !asRead && w.Lexicon.Swears(word.Text) {
			return false
		}
		kept[source] = asRead
	}
	for _, word := range draft.read.GetWords() {
		if word.GetSpelling() != nil && !kept[word] {
			return false
		}
	}
	return len(english.Words) > 0
}

func (d Draft) sourceOf(word compose.Word) *pb.Word {
	if word.Item == compose.NoItem {
		return nil
	}
	return d.sources[word.Item]
}

func sentenceOf(english compose.Draft, draft Draft) *pb.Sentence {
	read := draft.read
	sentence := &pb.Sentence{Header: read.GetHeader(), Id: read.GetId(), Start: read.GetStart(), End: read.GetEnd(), Confidence: 1, Final: true}
	for _, word := range english.Words {
		// The least confidence that is shown, since a word left out would change what the rest says.
		source, confidence := draft.sourceOf(word), max(word.Confidence, goodEnough)
		sentence.Words = append(sentence.Words, &pb.Word{
			Text: word.Text + word.Punctuation, Confidence: confidence, Spelling: source.GetSpelling(), Sign: source.GetSign(),
			Alternatives: source.GetAlternatives(),
		})
		sentence.Confidence = min(sentence.GetConfidence(), confidence)
	}
	return sentence
}

// surePart is what the next sentence is told of this one: nothing of a fragment, and no doubtful word that was
// read. Only one sentence is ever carried, so that a wrong one does not feed on itself.
func surePart(sentence *pb.Sentence) string {
	var texts []string
	saysSomething := false
	for _, word := range sentence.GetWords() {
		read := word.GetSign() != nil || word.GetSpelling() != nil
		// A word that traces to nothing is a guess at the least confidence, and otherwise only joins others.
		if word.GetConfidence() >= sureFrom || !read && word.GetConfidence() > goodEnough {
			texts, saysSomething = append(texts, word.GetText()), saysSomething || read
		}
	}
	if sentence.GetFragment() || !saysSomething {
		return ""
	}
	return strings.Join(texts, " ")
}
