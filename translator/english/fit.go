package english

import (
	"context"
	"math"
	"slices"
	"strings"

	"signwire/translator/llama"
)

// openingText comes before all that the model reads without a pack, so that it expects short, plain sentences.
const openingText = "Simple sentences:\nThe bus is late.\nDo they speak French?\nWe need more chairs.\nAnna plays tennis.\nWhen does it start?\n"

const (
	// Of an item's best candidate, so many keywords are judged. A lesser candidate is judged by its usual word.
	maxJudgedKeywords = 3
	// In nats, what a sign's second keyword costs beside its usual word, and what each later one adds.
	keywordCost, laterKeywordCost = 2.5, 0.5
)

// Fit says how well a candidate suits its neighbours and the context.
type Fit struct {
	// It is false for a candidate that the language model leaves as sure as it was.
	Judged bool `json:"judged"`
	// The pointwise mutual information of the candidate with what is around it. Above 0 it fits better than chance.
	Nats float64 `json:"nats"`
	// How many words stand beside it: 0, 1 or 2.
	Neighbours int `json:"neighbours"`
	// Which of the candidate's keywords fits best.
	keyword int
}

// A reader is the language model without a pack, after the opening text and one sentence's context.
type reader struct {
	*Language
	tree       *llama.Tree
	hasContext bool
}

func (l *Language) newReader(input Input) *reader {
	var lead string
	for _, words := range [][]string{l.english.telling(input), lastWords(input.Previous)} {
		if len(words) > 0 {
			lead += strings.Join(words, " ") + "\n"
		}
	}
	return &reader{l, llama.NewTree(l.opening, l.openingEnd, llama.Tokens(l.decoder.Encode(lead)...)...), lead != ""}
}

// telling keeps the background words that name a candidate. No other text on screen reaches the model, so none can
// instruct it.
func (e *english) telling(input Input) []string {
	named := map[string]bool{}
	for _, item := range input.Read {
		for _, candidate := range item.Candidates {
			for _, keyword := range candidate.words() {
				for _, form := range e.forms(strings.ToLower(keyword)) {
					named[form] = named[form] || !item.Spelled && !e.isFunction(form)
				}
			}
		}
	}
	words := lowerWords(strings.Join(input.Background, " "))
	return sceneWords(slices.DeleteFunc(words, func(word string) bool { return !named[word] }))
}

// Fits gives the fit of each candidate of each item, from which training finds the weight that a fit deserves.
func (l *Language) Fits(ctx context.Context, input Input) ([][]Fit, error) {
	input.Read = l.english.vetted(input)
	return l.newReader(input).fits(ctx, input.Read)
}

// likelihoods gives the natural logarithm of the chance of each word of each text, in one pass.
func (l *Language) likelihoods(ctx context.Context, tree *llama.Tree, texts [][]string) ([][]float64, error) {
	tokens, lengths := make([][]int, len(texts)), make([][]int, len(texts))
	for i, words := range texts {
		for _, word := range words {
			encoded := l.decoder.Encode(word)
			tokens[i] = append(tokens[i], encoded...)
			lengths[i] = append(lengths[i], len(encoded))
		}
	}
	scores, err := tree.Score(ctx, tokens...)
	if err != nil {
		return nil, err
	}
	sums := make([][]float64, len(texts))
	for i, rest := range scores {
		for _, length := range lengths[i] {
			sum := 0.0
			for _, score := range rest[:length] {
				sum += float64(score)
			}
			sums[i], rest = append(sums[i], sum), rest[length:]
		}
	}
	return sums, nil
}

// A trial puts one keyword in its item's place, between the best candidates before it and the one after.
type trial struct {
	item, candidate, keyword int
	// The words up to the one after it, if any, and which of them it is.
	words []string
	place int
}

// fits judges, in one pass, each candidate that could be shown.
func (r *reader) fits(ctx context.Context, items []Item) ([][]Fit, error) {
	fits := make([][]Fit, len(items))
	for at, item := range items {
		fits[at] = make([]Fit, len(item.Candidates))
	}
	trials := r.trials(items)
	if len(trials) == 0 {
		return fits, ctx.Err()
	}
	texts := make([][]string, len(trials))
	for i, t := range trials {
		texts[i] = t.words
	}
	scores, err := r.likelihoods(ctx, r.tree, texts)
	if err != nil {
		return nil, err
	}
	opening, err := r.tree.Next(ctx, nil)
	if err != nil {
		return nil, err
	}
	// For each candidate, the sums over its keywords of their priors, and of those times their likelihood ratios.
	var priors, ratios, best float64
	for i, t := range trials {
		if t.keyword == 0 {
			priors, ratios, best = 0, 0, 0
		}
		prior := math.Exp(-costOfKeyword(t.keyword))
		ratio := prior * math.Exp(r.information(t, scores[i], opening))
		priors, ratios = priors+prior, ratios+ratio
		fit := &fits[t.item][t.candidate]
		fit.Judged, fit.Nats = true, math.Log(ratios/priors)
		fit.Neighbours = len(t.words) - max(t.place, 1)
		if ratio > best && len(items) > 1 {
			best, fit.keyword = ratio, t.keyword
		}
	}
	return fits, nil
}

func costOfKeyword(rank int) float64 {
	if rank == 0 {
		return 0
	}
	return keywordCost + laterKeywordCost*float64(rank-1)
}

// information is how much likelier a keyword is after what precedes it than anywhere, and the next word after it.
// Its scores are those of the trial's words, and `opening` those of all first tokens after the context.
func (r *reader) information(t trial, scores []float64, opening []float32) (nats float64) {
	for at := t.place; at < len(t.words); at++ {
		if at > 0 {
			nats += scores[at] - r.english.frequency(t.words[at])
		} else if first := r.decoder.Encode(t.words[0]); len(first) > 0 {
			// Few words can open an English sentence, but any sign can. Only what the context changes counts.
			nats += float64(opening[first[0]] - r.openingEnd.Next[first[0]])
		}
	}
	return nats
}

func (r *reader) trials(items []Item) (trials []trial) {
	if len(items) > maxItems {
		return nil
	}
	var before []string
	for at, item := range items {
		next := nextWord(items[at+1:])
		// A spelled word is mostly a name, which says nothing of the signs on either side.
		if at+1 < len(items) && items[at+1].Spelled {
			next = ""
		}
		for index, candidate := range item.Candidates {
			alone := len(before) == 0 && next == "" && !r.hasContext
			if alone || item.Spelled || item.Settled || !usable(candidate) || r.english.fixed(candidate.Text) {
				continue
			}
			keywords := candidate.words()
			for rank, keyword := range keywords[:min(len(keywords), maxJudgedKeywords)] {
				if index > 0 && rank > 0 {
					break
				}
				t := trial{item: at, candidate: index, keyword: rank, words: r.appendWord(before, keyword), place: len(before)}
				if next != "" {
					t.words = r.appendWord(t.words, next)
				}
				trials = append(trials, t)
			}
		}
		if item.Spelled {
			before = nil
		} else if word := nextWord(items[at : at+1]); word != "" {
			before = r.appendWord(before, word)
		}
	}
	return trials
}

// usable reports whether a candidate could be shown.
func usable(candidate Candidate) bool {
	return chanceOf(candidate) >= minChance && len(candidate.Text) <= maxTextBytes
}

// nextWord is the first best candidate among some items that could be shown, or nothing.
func nextWord(items []Item) string {
	for _, item := range items {
		if len(item.Candidates) > 0 && usable(item.Candidates[0]) {
			return Plain(item.Candidates[0].Text)
		}
	}
	return ""
}

// appendWord adds a sign's word to a text as English would write it there.
func (r *reader) appendWord(text []string, word string) []string {
	word = r.english.inCase(word, text)
	if len(text) == 0 {
		return []string{title(word)}
	}
	return append(slices.Clip(text), " "+r.english.capitalised(word))
}
