package english

import (
	"context"
	"math"
	"slices"
	"strings"
)

const (
	maxGuesses = 24
	// A guess is doubtful however sure the model is.
	maxGuessConfidence = 0.45
	// A word is guessed only if the model gives it this log-probability.
	minGuessScore = -6
	maxLinksInRow = 3
)

// guess writes a sentence from video tokens, a word at a time. It holds every term in the order signed, among function
// words and common words that trace to nothing read. It is nil if the model can say nothing.
func (m *Model) guess(ctx context.Context, input Input, found evidence) (*phrase, error) {
	left := m.english.tokens(found.terms, nil)
	answer, err := m.prompted(ctx, input, phrase{tokens: left}.signs())
	if err != nil {
		return nil, err
	}
	var sentence phrase
	var written []int
	for {
		next, err := answer.Next(ctx, written)
		if err != nil {
			return nil, err
		}
		moves := slices.Concat(m.english.formsOf(left), m.guesses(sentence, next))
		best, bestScore := token{}, float32(math.Inf(-1))
		if len(left) == 0 && trailingLinks(sentence) == 0 && len(sentence.tokens) > 0 {
			bestScore = next[m.decoder.Encode(".")[0]]
		}
		for _, move := range moves {
			if score := next[m.decoder.Encode(" " + move.text)[0]]; score > bestScore {
				best, bestScore = move, score
			}
		}
		if best.text == "" {
			break
		}
		if len(left) > 0 && best.term == left[0].term {
			left = left[1:]
		}
		sentence.tokens = append(sentence.tokens, best)
		written = append(written, m.decoder.Encode(" "+best.text)...)
	}
	sentence.tokens = sentence.tokens[:len(sentence.tokens)-trailingLinks(sentence)]
	if len(sentence.tokens) == 0 {
		return nil, nil
	}
	return &options{sentence}.marked(".")[0], nil
}

// formsOf lists the ways to write the first of some tokens.
func (e *english) formsOf(tokens []token) []token {
	if len(tokens) == 0 {
		return nil
	}
	first := tokens[0]
	forms := []token{first}
	if !first.term.spelled && !e.isFunction(first.word) {
		for _, form := range e.forms(first.word)[1:] {
			forms = append(forms, first.as(form))
		}
	}
	return forms
}

// guesses lists the function words that may come next, and the likely words that are one token and not yet used.
func (m *Model) guesses(sentence phrase, next []float32) []token {
	var moves []token
	if trailingLinks(sentence) < maxLinksInRow {
		for _, text := range m.english.links {
			moves = append(moves, link(text))
		}
	}
	used := map[string]bool{}
	for _, t := range sentence.tokens {
		if t.term != nil && t.term.item == NoItem {
			used[t.text] = true
		}
	}
	for id, score := range next {
		if score < minGuessScore || len(used) == maxGuesses {
			continue
		}
		text, spaced := strings.CutPrefix(m.decoder.Decode([]int{id}), " ")
		if spaced && m.guessable[text] && !used[text] {
			confidence := min(float32(math.Exp(float64(score))), maxGuessConfidence)
			moves = append(moves, token{text: text, term: &term{item: NoItem, confidence: confidence}})
		}
	}
	return moves
}

func trailingLinks(p phrase) (count int) {
	for count < len(p.tokens) && p.tokens[len(p.tokens)-1-count].term == nil {
		count++
	}
	return count
}

// guessable is every ordinary word and form, but for names, negations, numbers and function words.
func (e *english) guessable() map[string]bool {
	words := map[string]bool{"I": true}
	for _, word := range slices.Concat(e.classes[closed], e.classes[question]) {
		words[word] = !e.fixed(word) && word != "i"
	}
	for word, line := range e.lines {
		if strings.HasPrefix(line, word) && len(word) > 1 && !e.fixed(word) {
			for form := range strings.FieldsSeq(line) {
				words[form] = !e.fixed(form)
			}
		}
	}
	for _, link := range e.links {
		delete(words, link)
	}
	return words
}
