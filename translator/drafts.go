package translator

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"signwire/internal/compose"
	pb "signwire/proto/signwire/v1"
)

// Spelled words stand as they are, unless they lie among this much signing that was not read.
const longUnread = 3 * time.Second

// Draft is a sentence as it was read. It shares nothing that the translator changes later.
type Draft struct {
	// What is shown unless English is composed from it.
	read *pb.Sentence
	// For composing: the cues, without the previous sentence, and the word behind each item in them.
	cues    compose.Cues
	sources []*pb.Word
	// More of the signing was missed than was read.
	mostlyUnread bool
	// Sentences from before this time are not its context.
	contextFrom time.Duration
	// Where the translator stands with this draft given out.
	progress progress
}

// Read returns the signs and spelled words in the order in which they were made.
func (d Draft) Read() *pb.Sentence { return d.read }

// partials gives the unfinished sentences whose words have changed.
func (t *Translator) partials() (changed []Draft) {
	from := time.Duration(math.MinInt64)
	for _, s := range t.pauses.underWay() {
		to := s.end
		if s == t.pauses.open {
			to = t.pauses.settled()
		}
		sentence := t.sentence(s, t.standing(t.read.open(from, to)), false)
		if text := textOf(sentence); text != s.shown {
			s.shown, s.announced = text, true
			changed = append(changed, Draft{read: sentence, progress: t.progress()})
		}
		from = to
	}
	return changed
}

// final closes a stretch. Only a whole sentence, with a sign in it and no headshake, is fit to compose.
func (t *Translator) final(s *stretch) Draft {
	all, video := t.read.close(s.end)
	s.unsafe = s.unsafe || slices.ContainsFunc(all, func(i *item) bool { return i.GetSign().GetHeadshake() })
	items := t.standing(all)
	// A word whose last letters never came, or one that is withheld, leaves a hole.
	s.fragment = s.fragment || slices.ContainsFunc(items, func(i *item) bool { return !i.finished() || i.wellRead() && i.GetText() == "" })
	draft := Draft{read: t.sentence(s, items, true), contextFrom: t.story.contextFrom}

	var read, unread time.Duration
	for _, i := range items {
		if !i.wellRead() {
			unread += i.end - i.start
			continue
		}
		read += i.end - i.start
		if i.isSign() && i.GetConfidence() >= sureFrom && i.start >= draft.contextFrom {
			t.resolver.context.said.noteText(i.start, i.GetText())
		}
	}
	draft.mostlyUnread = unread > read
	if !hasSign(draft.read) {
		draft.read.Fragment = draft.read.GetFragment() || draft.mostlyUnread && unread >= longUnread
	} else if !s.fragment && !s.unsafe {
		draft.cues = compose.Cues{Background: t.story.backgroundOf(draft.read.GetEnd().AsDuration()), Video: video}
		for _, i := range items {
			draft.cues.Read, draft.sources = append(draft.cues.Read, cueOf(i)), append(draft.sources, i.Word)
		}
	}
	return draft
}

// standing leaves out the spellings that were withdrawn, and what lost to a rival.
func (t *Translator) standing(items []*item) []*item {
	return slices.DeleteFunc(items, func(i *item) bool { return i.withdrawn() || t.read.beaten(i) })
}

// sentence is as sure as its weakest word. Signs as they were read are not English, so they make a fragment.
func (t *Translator) sentence(s *stretch, items []*item, final bool) *pb.Sentence {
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

func cueOf(i *item) compose.Item {
	cue := compose.Item{Spelled: !i.isSign()}
	switch {
	case i.GetText() == "":
	case cue.Spelled:
		cue.Readings = []compose.Reading{{Text: i.GetText(), Confidence: i.GetConfidence()}}
	default:
		cue.Readings = []compose.Reading{{Text: i.GetSign().GetGloss(), Confidence: i.GetConfidence()}}
		for _, other := range i.GetSign().GetCandidates() {
			if other.GetGloss() != i.GetSign().GetGloss() {
				cue.Readings = append(cue.Readings, compose.Reading{Text: other.GetGloss(), Confidence: other.GetScore()})
			}
		}
	}
	return cue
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
