package english

import (
	"math"
	"slices"
	"strings"

	"signwire/internal/confidence"
)

const (
	// The language model may make a candidate's odds this many times better or worse. So it can lift a candidate from
	// minChance to confidence.Showable, and none from under that.
	maxOddsRatio = 3
	minChance    = 1.0 / (1 + maxOddsRatio)
	// From this confidence up, a candidate that is a negation cannot be ignored.
	possibleNegation = 0.1
	// A candidate's log odds change by fitWeight times its fit. Signs in a row are not English, so even the right ones fit
	// poorly, and neighbourBonus makes up for that. Both were fitted on synthetic candidates of held-back training text,
	// by `python -m signwire_train.translation.weighing`.
	fitWeight      = 0.13
	neighbourBonus = 0.22
	// Past these limits a sentence would take too long, and is left as a fragment.
	maxItems     = 20
	maxTextBytes = 80
	// A sign's later keywords are never chosen.
	maxKeywords = 8
)

// evidence is what a caption may be made of.
type evidence struct {
	terms []term
	// A sign was not read, so a sentence would join words across a gap.
	incomplete bool
	// Any sentence could say the opposite of what was signed, or would take too long.
	unsafe bool
}

// A term is a sign, a number or a spelled word that is sure enough to show.
type term struct {
	// Where it is in Input.Read, and in that item's candidates.
	item, candidate int
	spelled         bool
	// Its English words, the usual one first, and which of them fits best among the words as they were signed.
	keywords   []string
	likeliest  int
	confidence float32
}

func (v evidence) confidence() float32 {
	least := float32(1)
	for _, t := range v.terms {
		least = min(least, t.confidence)
	}
	return least
}

// evidence settles which candidate each item has, and how sure that is.
func (e *english) evidence(input Input, fits [][]Fit) evidence {
	found := evidence{unsafe: input.Broken || len(input.Read) > maxItems}
	var terms []term
	for at, item := range input.Read {
		t := settle(item, fits[at])
		t.item = at
		shown := t.confidence >= confidence.Showable
		negates := shown && e.mentions(negation, t.keywords[0])
		found.unsafe = found.unsafe || item.Headshake || !negates && e.mayNegate(item)
		repeated := t.confidence >= minChance && e.repeats(terms, t, input.Read[at+1:])
		switch {
		case repeated:
		case shown:
			terms = append(terms, t)
			found.unsafe = found.unsafe || len(t.keywords[0]) > maxTextBytes
		default:
			found.incomplete = true
		}
	}
	found.terms = joinNumbers(terms)
	return found
}

// settle finds an item's likeliest candidate by Bayes's rule. What its candidates leave over stands for some other sign,
// which fits as well as any word does on average.
func settle(item Item, fits []Fit) term {
	weights := make([]float64, len(item.Candidates))
	total, seen, best := 0.0, 0.0, 0
	for i, candidate := range item.Candidates {
		weights[i] = chanceOf(candidate) * fits[i].oddsRatio()
		total, seen = total+weights[i], seen+chanceOf(candidate)
		if weights[i] > weights[best] {
			best = i
		}
	}
	if total == 0 {
		return term{}
	}
	candidate := item.Candidates[best]
	t := term{candidate: best, spelled: item.Spelled, keywords: candidate.words(), likeliest: fits[best].keyword}
	if item.Spelled {
		t.keywords = []string{candidate.Text}
	}
	t.confidence = float32(chanceOf(candidate))
	if slices.ContainsFunc(fits, func(f Fit) bool { return f.Judged }) {
		// Its rivals' losses count towards the bound too.
		ceiling := maxOddsRatio * chanceOf(candidate) / (1 + (maxOddsRatio-1)*chanceOf(candidate))
		t.confidence = float32(min(weights[best]/(total+max(0, 1-seen)), ceiling))
	}
	return t
}

// chanceOf is a candidate's confidence, or 0 if it has no text or no valid confidence.
func chanceOf(candidate Candidate) float64 {
	if !(candidate.Confidence > 0) || Plain(candidate.Text) == "" {
		return 0
	}
	return float64(min(candidate.Confidence, 1))
}

func (f Fit) oddsRatio() float64 {
	if !f.Judged {
		return 1
	}
	return min(max(math.Exp(fitWeight*f.Nats+neighbourBonus*float64(f.Neighbours)), 1.0/maxOddsRatio), maxOddsRatio)
}

// vetted gives the items with only those keywords that may stand for a sign. None adds or drops a negation or a
// number. A sign that only points is "he" or "she" only if the previous sentence says so.
func (e *english) vetted(input Input) []Item {
	mentioned := map[string]bool{}
	for _, word := range lowerWords(input.Previous) {
		mentioned[e.pronouns[word].subject] = true
	}
	items := slices.Clone(input.Read)
	for at, item := range items {
		items[at].Candidates = nil
		for _, candidate := range item.Candidates {
			usual := Plain(candidate.Text)
			var keywords []string
			for _, keyword := range candidate.Keywords {
				keyword = Plain(keyword)
				person := e.pronouns[strings.ToLower(keyword)].subject
				guessesSex := (person == "he" || person == "she") && !mentioned[person]
				valid := keyword != "" && keyword != usual && len(keyword) <= maxTextBytes && len(keywords) < maxKeywords
				if valid && !item.Spelled && !guessesSex && !e.fixed(keyword) && !e.fixed(usual) {
					keywords = append(keywords, keyword)
				}
			}
			candidate.Keywords = keywords
			items[at].Candidates = append(items[at].Candidates, candidate)
		}
	}
	return items
}

// words are a candidate's usual word, and then its other keywords.
func (r Candidate) words() []string { return append([]string{Plain(r.Text)}, r.Keywords...) }

func (e *english) mayNegate(item Item) bool {
	return slices.ContainsFunc(item.Candidates, func(r Candidate) bool {
		return r.Confidence >= possibleNegation && e.mentions(negation, Plain(r.Text))
	})
}

// repeats reports whether a sign only says again what the terms before it have said: it is the sign just made, or
// the pronoun that Auslan copies at the end of a clause. Digits are not, since TWO TWO is 22.
func (e *english) repeats(before []term, t term, after []Item) bool {
	if len(before) == 0 || t.spelled || e.mentions(number, t.keywords[0]) {
		return false
	}
	tokens := e.tokens(before, nil)
	last := tokens[len(tokens)-1]
	if last.term.item == t.item-1 && strings.EqualFold(last.term.keywords[0], t.keywords[0]) {
		return true
	}
	person, personal := e.personal(e.tokens([]term{t}, nil)[0])
	if !personal || strings.Contains(t.keywords[0], " ") || !e.endsClause(after) {
		return false
	}
	// In MY FATHER LOVE ME it is an object, since someone else is the subject.
	canBeObject := e.verb(last) != "" || e.is(last.word, preposition)
	for _, earlier := range slices.Backward(tokens) {
		if other, found := e.pronouns[earlier.word]; found {
			_, possessive := e.possessive(earlier)
			return other == person && (!possessive || !canBeObject)
		}
		if canBeObject && (e.isAlive(earlier.word) || e.isName(earlier)) {
			return false
		}
	}
	return false
}

// endsClause reports whether the items that are left hold only what Auslan puts after a clause, up to the next one.
func (e *english) endsClause(items []Item) bool {
	for _, item := range items {
		if len(item.Candidates) == 0 {
			return false
		}
		text := strings.ToLower(Plain(item.Candidates[0].Text))
		if e.is(text, conjunction) {
			return true
		}
		if text != "please" && !e.is(text, modal, verbNegation, finish) && !e.mentions(question, text) {
			return false
		}
	}
	return true
}

// tokens are the words of some terms. `chosen` gives a term's keyword by its index, and the rest have their usual one.
func (e *english) tokens(terms []term, chosen map[int]int) []token {
	var tokens []token
	for at := range terms {
		t := &terms[at]
		keyword := t.keywords[chosen[at]]
		if t.spelled || strings.HasSuffix(keyword, " million") || e.lines[keyword] != "" {
			tokens = append(tokens, e.token(keyword, t))
			continue
		}
		for word := range strings.FieldsSeq(keyword) {
			tokens = append(tokens, e.token(word, t))
		}
	}
	return tokens
}

func (e *english) token(text string, t *term) token {
	word := strings.ReplaceAll(strings.ToLower(text), "’", "'")
	if t.spelled {
		return token{text: text, word: word, term: t}
	}
	if synonym, found := e.synonyms[word]; found {
		text, word = synonym, synonym
	}
	if !startsUpper(text) {
		text = e.capitalised(word)
	}
	return token{text: text, word: word, term: t}
}
