package compose

import (
	"cmp"
	"context"
	"math"
	"slices"

	"signwire/internal/llama"
)

const (
	beamWidth = 3
	// A few more moves are tried than kept, because a word's first token says little of its ending.
	movesTried = 5
	// A sentence this far behind the best, in nats, is given up. Most steps then run one or two.
	beamMargin = 3
	// A word is guessed only if the model gives it this log-probability.
	leastGuess = -6
)

// A hypothesis is a sentence, its score, and the model's state after it.
type hypothesis struct {
	sentence
	// Its log-probability, with a bonus for each link.
	score float32
	end   llama.End
}

// A step is a move from a hypothesis, scored by its first token.
type step struct {
	from   *hypothesis
	move   move
	tokens []int
	score  float32
}

// search finds the likeliest sentence that the rules allow.
type search struct {
	rules   rules
	decoder *llama.Model
	cache   *llama.Cache
	// Every word lowers a sentence's probability, so without a bonus the search would leave out links.
	linkBonus float32
	// The words that may be guessed. Nil unless the channel allows it.
	guessable map[string]bool
	tokens    map[string][]int
}

// run returns a hypothesis that has not ended if guessing led nowhere.
func (s *search) run(ctx context.Context, prompt llama.End) (hypothesis, error) {
	best := hypothesis{score: float32(math.Inf(-1))}
	beam := []hypothesis{{sentence: s.rules.start(), end: prompt}}
	for {
		var steps []step
		for _, next := range s.steps(beam) {
			// Scores seldom rise, so what is behind an ended sentence is given up.
			if len(steps) == movesTried || !(next.score > best.score) || len(steps) > 0 && next.score < steps[0].score-beamMargin {
				break
			}
			if after := s.rules.apply(next.from.sentence, next.move); after.ended {
				best = hypothesis{sentence: after, score: next.score}
				break
			}
			steps = append(steps, next)
		}
		if len(steps) == 0 {
			return best, nil
		}
		var err error
		if beam, err = s.take(ctx, steps); err != nil {
			return hypothesis{}, err
		}
	}
}

// steps lists the moves from a beam, best first.
func (s *search) steps(beam []hypothesis) []step {
	var steps []step
	for i := range beam {
		from := &beam[i]
		for _, move := range s.rules.moves(from.sentence, s.guesses(from.end)) {
			tokens, known := s.tokens[move.written()]
			if !known {
				tokens = s.decoder.Encode(move.written())
				s.tokens[move.written()] = tokens
			}
			score := from.score + from.end.Next[tokens[0]]
			if move.link != (link{}) {
				score += s.linkBonus
			}
			steps = append(steps, step{from, move, tokens, score})
		}
	}
	slices.SortStableFunc(steps, func(a, b step) int { return cmp.Compare(b.score, a.score) })
	return steps
}

// take feeds all the tokens of all the steps in one pass, and keeps the best.
func (s *search) take(ctx context.Context, steps []step) ([]hypothesis, error) {
	runs := make([]llama.Run, len(steps))
	for i, step := range steps {
		runs[i] = llama.Run{After: step.from.end.Place, Inputs: llama.Tokens(step.tokens...), Scored: true}
	}
	ends, err := s.cache.Feed(ctx, runs...)
	if err != nil {
		return nil, err
	}
	beam := make([]hypothesis, len(steps))
	for i, step := range steps {
		beam[i] = hypothesis{s.rules.apply(step.from.sentence, step.move), step.score + ends[i].Likelihood, ends[i]}
	}
	slices.SortStableFunc(beam, func(a, b hypothesis) int { return cmp.Compare(b.score, a.score) })
	return beam[:min(len(beam), beamWidth)], nil
}

// guesses are the likely next words, among those that are one token.
func (s *search) guesses(end llama.End) []Reading {
	if s.guessable == nil {
		return nil
	}
	var guesses []Reading
	for token, chance := range end.Next {
		if chance < leastGuess {
			continue
		}
		if text := s.decoder.Decode([]int{token}); len(text) > 1 && text[0] == ' ' && s.guessable[text[1:]] {
			guesses = append(guesses, Reading{Text: text[1:], Confidence: float32(math.Exp(float64(chance)))})
		}
	}
	return guesses
}
