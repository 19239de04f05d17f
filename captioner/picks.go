package captioner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "signwire/proto/signwire/v1"
)

const (
	maxAlternatives = 5
	// A guess under this rounds to 2% or less, and is not worth the operator's time to read.
	minListed = 0.025
)

// Pick replaces the word at a place in a sentence with one of its alternatives, and approves the sentence. If that has
// aired, a correction follows.
//
// mended is the translator's sentence with the new word, and may be nil. Without it, another sign leaves a fragment,
// because the grammar around it was made for the old one.
func (g *Gate) Pick(target Target, place int, text string, mended *pb.Mended) (Entry, error) {
	return g.command(target.ID, func(e *entry) error {
		if err := cmp.Or(e.changeable(), e.finished(), e.current(target)); err != nil {
			return err
		}
		words := e.wording().GetWords()
		if place < 0 || place >= len(words) || !slices.Contains(g.alternatives(words[place]), text) {
			return fmt.Errorf("%w: %.40q is not an alternative to word %d", ErrInvalid, text, place)
		}
		changes := picked(e.wording(), place, text)
		if whole := recomposed(changes, mended); whole != nil && g.check(textOf(whole), e) == nil {
			changes = whole
		} else if words[place].GetSign() != nil {
			changes = fragmentOf(changes, func(*pb.Word) bool { return false })
		}
		return g.change(e, target, changes, WithPick(e.picks, startOf(words[place]), text))
	})
}

// WithPick returns a sentence's picks once the word whose signing starts at a time has been picked too.
func WithPick(picks []*pb.Pick, start *durationpb.Duration, text string) []*pb.Pick {
	others := slices.DeleteFunc(slices.Clone(picks), func(old *pb.Pick) bool { return proto.Equal(old.GetStart(), start) })
	return append(others, &pb.Pick{Start: start, Text: text})
}

// picked puts another word in one place of a sentence, and keeps the punctuation there.
func picked(sentence *pb.Sentence, place int, text string) *pb.Sentence {
	result := proto.CloneOf(sentence)
	word := result.Words[place]
	bare := strings.TrimRight(word.GetText(), punctuation)
	// A sign's old gloss is among its candidates, without the ending that it had here.
	if word.GetSign() == nil {
		word.Alternatives = slices.Insert(word.Alternatives, 0, bare)
	}
	word.Text, word.Confidence = text+word.GetText()[len(bare):], 1
	return result
}

// recomposed gives a sentence the mended wording. It returns nil unless that has all the words that were read, and
// no others but those that join them.
func recomposed(sentence *pb.Sentence, mended *pb.Mended) *pb.Sentence {
	read := slices.DeleteFunc(slices.Clone(sentence.GetWords()), func(word *pb.Word) bool { return !wasRead(word) })
	result := proto.CloneOf(sentence)
	result.Words, result.Fragment, result.Confidence = nil, false, 1
	for _, word := range read {
		result.Confidence = min(result.Confidence, word.GetConfidence())
	}
	for _, next := range mended.GetWords() {
		word := &pb.Word{Confidence: result.Confidence}
		if next.GetStart() != nil {
			source := slices.IndexFunc(read, startsAt(next.GetStart()))
			if source < 0 {
				return nil
			}
			word = proto.CloneOf(read[source])
		}
		word.Text = next.GetText()
		result.Words = append(result.Words, word)
	}
	lost := func(word *pb.Word) bool { return !slices.ContainsFunc(result.Words, startsAt(startOf(word))) }
	if len(read) == 0 || slices.ContainsFunc(read, lost) {
		return nil
	}
	return result
}

func startsAt(start *durationpb.Duration) func(*pb.Word) bool {
	return func(word *pb.Word) bool { return proto.Equal(startOf(word), start) }
}

// Listed returns a word without its faint guesses, or nil if it is one itself.
func Listed(word *pb.Word) *pb.Word {
	if max(word.GetSign().GetConfidence(), word.GetSpelling().GetConfidence()) < minListed {
		return nil
	}
	word = proto.CloneOf(word)
	if spelling := word.Spelling; spelling != nil {
		spelling.Alternatives = slices.DeleteFunc(spelling.Alternatives, func(other *pb.Alternative) bool { return other.GetProbability() < minListed })
	}
	if sign := word.Sign; sign != nil {
		sign.Candidates = slices.DeleteFunc(sign.Candidates, func(other *pb.SignCandidate) bool { return other.GetScore() < minListed })
	}
	return word
}

// alternatives lists what else a word may be: its other meanings, then other candidates for its letters or its sign.
func (g *Gate) alternatives(word *pb.Word) (others []string) {
	bare, all := strings.TrimRight(word.GetText(), punctuation), slices.Clone(word.GetAlternatives())
	for _, other := range append([]*pb.Alternative{{Letters: word.GetSpelling().GetLetters(), Probability: 1}}, word.GetSpelling().GetAlternatives()...) {
		// Most candidates only hold a letter for longer, and a real word among those is one of the meanings.
		alike := func(text string) bool { return undoubled(text) == undoubled(other.GetLetters()) }
		if other.GetProbability() >= minListed && !alike(bare) && !slices.ContainsFunc(all, alike) {
			all = append(all, casedAs(bare, other.GetLetters()))
		}
	}
	for _, other := range word.GetSign().GetCandidates() {
		if other.GetScore() >= minListed {
			all = append(all, casedAs(bare, other.GetGloss()))
		}
	}
	for _, text := range all {
		same := func(other string) bool { return strings.EqualFold(other, text) }
		if len(others) < maxAlternatives && text != "" && !same(bare) && !slices.ContainsFunc(others, same) && !g.swears(text) {
			others = append(others, text)
		}
	}
	return others
}

func undoubled(text string) string { return string(slices.Compact([]rune(strings.ToUpper(text)))) }

// casedAs writes a text in capitals, with one, or without, as a model is written.
func casedAs(model, text string) string {
	if first, _ := utf8.DecodeRuneInString(model); !unicode.IsUpper(first) || text == "" {
		return strings.ToLower(text)
	}
	if len(model) > 1 && model == strings.ToUpper(model) {
		return strings.ToUpper(text)
	}
	_, size := utf8.DecodeRuneInString(text)
	return strings.ToUpper(text[:size]) + strings.ToLower(text[size:])
}
