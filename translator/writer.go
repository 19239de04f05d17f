package translator

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"signwire/internal/confidence"
	pb "signwire/proto/signwire/v1"
	"signwire/translator/english"
	"signwire/translator/spelled"
)

// Composer makes a sentence or a fragment of what was read.
type Composer interface {
	Compose(context.Context, english.Input) (english.Draft, error)
}

// Writer turns one channel's drafts into sentences, in order. It shares no state with the [Translator], so that a
// live service can let it wait for the language model on a goroutine of its own.
type Writer struct {
	Lexicon  *spelled.Lexicon
	Composer Composer
	// Guess allows words that trace to nothing read, where the composer can make them.
	Guess bool

	previous      string
	previousStart time.Duration
	// A typed caption can be younger than the sentence that is being signed.
	corrected bool
	progress  progress
	composed  compositions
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
		input := draft.input
		input.Guess, input.Read = w.Guess, w.harmless(input.Read)
		if draft.contextFrom <= w.previousStart && (w.previousStart < start || w.corrected) {
			input.Previous = w.previous
		}
		var english english.Draft
		english, err = w.Composer.Compose(ctx, input)
		if err == nil && w.fit(english, draft) {
			sentence = sentenceOf(english, draft)
			w.composed.add(draft, input, english)
		}
		sentence.Previous = input.Previous
	}
	if sentence.GetFinal() && len(sentence.GetWords()) > 0 {
		w.previous, w.previousStart, w.corrected = surePart(sentence), start, false
	}
	return sentence, err
}

// harmless leaves out the keywords that would do harm if they were not meant, so that composing cannot choose one.
func (w *Writer) harmless(items []english.Item) []english.Item {
	items = slices.Clone(items)
	for at := range items {
		candidates := slices.Clone(items[at].Candidates)
		for i, candidate := range candidates {
			candidates[i].Keywords = slices.DeleteFunc(slices.Clone(candidate.Keywords), w.Lexicon.IsDelicate)
			// A lesser candidate keeps its index, but has no word to be shown as.
			if i > 0 && w.Lexicon.IsDelicate(candidate.Text) {
				candidates[i] = english.Candidate{Confidence: candidate.Confidence}
			}
		}
		items[at].Candidates = candidates
	}
	return items
}

// fit says that composing has kept every spelled word as it was resolved, and has brought in no swear word.
func (w *Writer) fit(english english.Draft, draft Draft) bool {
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
	return len(english.Words) > 0 || english.Fragment
}

func (d Draft) sourceOf(word english.Word) *pb.Word {
	if word.Item == english.NoItem {
		return nil
	}
	return d.sources[word.Item]
}

func sentenceOf(english english.Draft, draft Draft) *pb.Sentence {
	read := draft.read
	sentence := &pb.Sentence{
		Header: read.GetHeader(), Id: read.GetId(), Start: read.GetStart(), End: read.GetEnd(),
		Confidence: english.Confidence, Final: true, Fragment: english.Fragment,
	}
	for _, word := range english.Words {
		// A composer that gives no confidence of its own leaves the sentence as sure as its weakest word.
		sentence.Confidence = min(cmp.Or(sentence.GetConfidence(), 1), word.Confidence)
		source := draft.sourceOf(word)
		sentence.Words = append(sentence.Words, &pb.Word{
			Text: word.Text + word.Punctuation, Confidence: word.Confidence, Spelling: source.GetSpelling(), Sign: source.GetSign(),
			Alternatives: source.GetAlternatives(),
		})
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
		// A word that traces to nothing is a guess if it is not good enough, and otherwise only joins others.
		if word.GetConfidence() >= confidence.Sure || !read && word.GetConfidence() >= confidence.Showable {
			texts, saysSomething = append(texts, word.GetText()), saysSomething || read
		}
	}
	if sentence.GetFragment() || !saysSomething {
		return ""
	}
	return strings.Join(texts, " ")
}
