package translator

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"signwire/internal/confidence"
	pb "signwire/proto/signwire/v1"
	"signwire/translator/english"
)

const (
	// Spelled words stand as they are, unless they lie among this much signing that was not read.
	longUnread = 3 * time.Second
	// A sign is in the partials once this much has been seen after it. The encoder looks 0.32 s of that ahead.
	settling = 560 * time.Millisecond
	// The language model is asked when a sign is this likely, since the words around it may then make it good enough.
	worthWeighing = 0.35
)

// Draft is a sentence as it was read. It shares nothing that the translator changes later.
type Draft struct {
	// What is shown unless English is composed from it.
	read *pb.Sentence
	// For composing: the input, without the previous sentence, and the word behind each item in them.
	input   english.Input
	sources []*pb.Word
	// Sentences from before this time are not its context.
	contextFrom time.Duration
	// Where the translator stands with this draft given out.
	progress progress
}

// Read returns the signs and spelled words in the order in which they were made.
func (d Draft) Read() *pb.Sentence { return d.read }

// partials gives the unfinished sentences whose words have changed.
func (t *Translator) partials() (changed []Draft) {
	if t.stale || t.spotted && t.now-t.searchedAt >= searchInterval {
		t.places = t.search(never)
		t.searchedAt = t.now
		t.stale, t.spotted = false, false
	} else if t.now == t.partialsAt {
		// A frame's pose and its reading both come here.
		return nil
	}
	t.partialsAt = t.now
	left := t.places
	for _, s := range t.pauses.underWay() {
		to := s.end
		if s == t.pauses.open {
			to = t.pauses.settled()
		}
		var places []*place
		places, left = splitAt(left, to)
		// The start of a sign is often like another sign.
		items := slices.DeleteFunc(t.itemsOf(places), func(i *item) bool { return i.isSign() && t.now-i.end < settling })
		sentence := t.sentence(s, items, false)
		if text := textOf(sentence); text != s.shown {
			s.shown, s.announced = text, true
			changed = append(changed, Draft{read: sentence, progress: t.progress()})
		}
	}
	return changed
}

// splitAt parts the places that start before a time from the rest.
func splitAt(places []*place, at time.Duration) (before, after []*place) {
	count := 0
	for count < len(places) && places[count].start < at {
		count++
	}
	return places[:count], places[count:]
}

// final decides a sentence. It also gives its signs, doubtful ones too.
func (t *Translator) final(s *period) (draft Draft, signs []*pb.Word) {
	places, _ := splitAt(t.search(t.read.horizon(s.end)), s.end)
	items := t.itemsOf(places)
	scripted := t.matchScript(items)
	video := t.read.close(s.end, items)
	// A word whose last letters never came, or one that is withheld, leaves a hole.
	s.fragment = s.fragment || slices.ContainsFunc(items, func(i *item) bool { return !i.finished() || i.wellRead() && i.GetText() == "" })
	draft = Draft{read: t.sentence(s, items, true), contextFrom: t.story.contextFrom}

	var read, unread time.Duration
	for _, i := range items {
		if i.isSign() {
			signs = append(signs, i.Word)
			s.unsafe = s.unsafe || i.GetSign().GetHeadshake()
		}
		if !i.wellRead() {
			unread += i.end - i.start
			continue
		}
		read += i.end - i.start
		if i.isSign() && i.GetConfidence() >= confidence.Sure && i.start >= draft.contextFrom {
			t.resolver.Hear(i.start, i.GetText())
		}
	}
	draft.read.Fragment = draft.read.GetFragment() || unread > read && unread >= longUnread
	weighed := slices.DeleteFunc(slices.Clone(items), func(i *item) bool { return i.GetText() == "" || i.GetConfidence() < worthWeighing })
	if !slices.ContainsFunc(weighed, (*item).isSign) {
		return draft, signs
	}
	start, end := weighed[0].start, weighed[len(weighed)-1].end
	draft.read.Start, draft.read.End = durationpb.New(start), durationpb.New(end)
	draft.input = english.Input{
		Background: t.story.backgroundOf(end), Video: video, Question: t.brows.Raised(start, end, s.end), Broken: s.fragment || s.unsafe,
		Script: scripted,
	}
	for _, i := range items {
		if i.slight && i.GetConfidence() < worthWeighing {
			continue
		}
		draft.input.Read, draft.sources = append(draft.input.Read, englishItem(i)), append(draft.sources, i.Word)
	}
	return draft, signs
}

// sentence is as sure as its weakest word. Signs as they were read are not English, so they make a fragment.
func (t *Translator) sentence(s *period, items []*item, final bool) *pb.Sentence {
	sentence := &pb.Sentence{
		Header:   &pb.Header{MediaTime: durationpb.New(t.now)},
		Id:       "s" + strconv.FormatInt(s.start.Milliseconds(), 10),
		Final:    final,
		Fragment: s.fragment,
	}
	start, end := s.start, s.start
	for _, i := range items {
		if !i.wellRead() || i.GetText() == "" || final && !i.finished() {
			continue
		}
		if len(sentence.GetWords()) == 0 {
			start, end, sentence.Confidence = i.start, i.end, i.GetConfidence()
		}
		sentence.Words, end = append(sentence.Words, i.Word), max(end, i.end)
		sentence.Confidence = min(sentence.GetConfidence(), i.GetConfidence())
	}
	sentence.Start, sentence.End = durationpb.New(start), durationpb.New(end)
	sentence.Fragment = sentence.GetFragment() || hasSign(sentence)
	return sentence
}

func englishItem(i *item) english.Item {
	read := english.Item{Spelled: !i.isSign(), Settled: i.settled}
	switch {
	case i.GetText() == "" || !i.finished():
	case read.Spelled:
		read.Candidates = []english.Candidate{{Text: i.GetText(), Confidence: i.GetConfidence()}}
	default:
		read.Candidates = i.candidates
	}
	return read
}

func hasSign(sentence *pb.Sentence) bool {
	return slices.ContainsFunc(sentence.GetWords(), func(word *pb.Word) bool { return word.GetSign() != nil })
}

func textOf(sentence *pb.Sentence) string {
	texts := make([]string, len(sentence.GetWords()))
	for i, word := range sentence.GetWords() {
		texts[i] = word.GetText()
	}
	return strings.Join(texts, " ")
}
