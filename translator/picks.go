package translator

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "signwire/proto/signwire/v1"
	"signwire/translator/english"
)

// compositionsKept is as many sentences as an operator can still change.
const compositionsKept = 128

// composition is what a sentence was composed from, and what came of it.
type composition struct {
	id     string
	input  english.Input
	starts []*durationpb.Duration
	draft  english.Draft
}

// compositions keeps the newest. It is safe for concurrent use.
type compositions struct {
	mutex sync.Mutex
	kept  []composition
}

func (c *compositions) add(draft Draft, input english.Input, composed english.Draft) {
	// A sentence is mended from what was read alone.
	input.Guess, input.Video = false, nil
	next := composition{id: draft.read.GetId(), input: input, draft: composed}
	for _, source := range draft.sources {
		next.starts = append(next.starts, cmp.Or(source.GetSpelling().GetStart(), source.GetSign().GetStart()))
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.kept = append(c.kept[max(0, len(c.kept)+1-compositionsKept):], next)
}

func (c *compositions) find(id string) (composition, bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, kept := range slices.Backward(c.kept) {
		if kept.id == id {
			return kept, true
		}
	}
	return composition{}, false
}

// Mend composes a recent sentence again with the words that an operator has picked in it. The result has no words
// unless they make a whole sentence with the others that the operator saw. It may be called during [Writer.Write].
func (w *Writer) Mend(ctx context.Context, request *pb.MendRequest) *pb.Mended {
	mended := &pb.Mended{}
	old, found := w.composed.find(request.GetSentence())
	if !found {
		return mended
	}
	input, candidates := old.withPicks(request.GetPicks())
	draft, err := w.Composer.Compose(ctx, input)
	unseen := func(word english.Word) bool {
		candidate, seen := candidates[word.Item]
		return word.Item != english.NoItem && (!seen || candidate != word.Candidate)
	}
	if err != nil || draft.Fragment || slices.ContainsFunc(draft.Words, unseen) {
		return mended
	}
	for _, word := range draft.Words {
		next := &pb.MendedWord{Text: word.Text + word.Punctuation}
		if word.Item != english.NoItem {
			next.Start = old.starts[word.Item]
		}
		mended.Words = append(mended.Words, next)
	}
	return mended
}

// withPicks returns the input with each picked word as certain, and for each item that was shown, which of its
// candidates the operator saw or picked.
func (c composition) withPicks(picks []*pb.Pick) (input english.Input, candidates map[int]int) {
	input, candidates = c.input, map[int]int{}
	input.Read = slices.Clone(input.Read)
	for _, word := range c.draft.Words {
		if word.Item == english.NoItem {
			continue
		}
		item, start := c.input.Read[word.Item], c.starts[word.Item]
		sure := item.Candidates[word.Candidate]
		at := slices.IndexFunc(picks, func(pick *pb.Pick) bool { return proto.Equal(pick.GetStart(), start) })
		if at >= 0 {
			sure = english.Candidate{Text: asRead(item, picks[at].GetText())}
		} else if c.draft.Fragment {
			// Its rivals may be why there was no sentence, as one that negates would be.
			candidates[word.Item] = word.Candidate
			continue
		}
		sure.Confidence = 1
		input.Read[word.Item].Candidates, candidates[word.Item] = []english.Candidate{sure}, 0
	}
	return input, candidates
}

// asRead gives a picked sign its gloss's own case, which the first word of a sentence does not have.
func asRead(item english.Item, text string) string {
	for _, candidate := range item.Candidates {
		if !item.Spelled && strings.EqualFold(candidate.Text, text) {
			return candidate.Text
		}
	}
	return text
}
