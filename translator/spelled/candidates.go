package spelled

import (
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	pb "signwire/proto/signwire/v1"
)

// A candidate is one thing that a spelling may mean.
type candidate struct {
	key, text string
	// How likely it is to be spelled at all, and how likely it then is to be read as this was.
	prior, fit float64
	// How likely it is to be what was meant.
	probability float64
	// Some list or the context has it; most people would know it; the glossary or the context has it.
	known, familiar, supported bool
	// The letters are its short form, or hold it after a false start.
	derived bool
	// It is a sign that is made of letters.
	built bool
}

// A weighing gathers the candidates for one spelling. The letters as read come first.
type weighing struct {
	*Resolver
	terms      *trie
	read       *evidence
	table      table
	letters    string
	remembered map[string]recollection // weights are probabilities here
	candidates []*candidate
	byKey      map[string]*candidate
}

func (r *Resolver) weigh(spelling *pb.Spelling, letters string) *weighing {
	w := &weighing{
		Resolver: r, terms: r.glossary.terms(), read: newEvidence(spelling, letters), letters: letters,
		remembered: map[string]recollection{}, byKey: map[string]*candidate{},
	}
	w.table = w.read.newTable()
	var inContext []string
	for _, m := range r.context.memories() {
		scale := m.scale()
		for _, word := range m.words {
			before := w.remembered[word.key]
			word.weight, word.sure = word.weight*scale+before.weight, word.sure || before.sure
			w.remembered[word.key] = word
			inContext = append(inContext, word.key)
		}
	}

	asRead := w.add(letters)
	if name, found := r.lexicon.fullName(letters); found && !asRead.known && !w.isDelicateText(name) {
		asRead.text = name
	}
	for _, key := range slices.Sorted(maps.Keys(builtOnLetters)) {
		if w.read.misfit(w.table, key) <= w.read.worstMisfit {
			w.add(key)
		}
	}
	if !w.read.pooled {
		w.addAlternatives(spelling.GetAlternatives())
	}
	if key, found := r.expansion(w.terms, letters); found {
		w.addDerived(key, asRead.fit*shortenedRate)
	}
	for _, rest := range restarts(letters) {
		w.addDerived(rest, asRead.fit*restartRate)
	}
	bound := costOf(asRead.prior * asRead.fit)
	for _, key := range inContext {
		misfit := w.read.misfit(w.table, key)
		if cost := misfit + costOf(w.remembered[key].weight); misfit <= w.read.worstMisfit && cost <= bound+beam {
			w.add(key)
			if _, listed := r.lexicon.words.find(otherNumber(key)); listed {
				w.add(otherNumber(key))
			}
			bound = min(bound, cost)
		}
	}
	for _, list := range []*trie{w.terms, r.soon, r.script, r.lexicon.words} {
		for _, key := range list.search(w.read, bound) {
			w.add(key)
		}
	}
	return w
}

func (w *weighing) add(key string) *candidate {
	if c := w.byKey[key]; c != nil {
		return c
	}
	c := &candidate{key: key, text: key, fit: likelihoodOf(w.read.misfit(w.table, key))}
	listed, inLexicon := w.lexicon.words.find(key)
	if inLexicon {
		c.text, c.prior = listed.text, likelihoodOf(listed.cost)+otherNumberRate*w.remembered[otherNumber(key)].weight
		c.familiar = listed.cost <= w.lexicon.familiarCost
	}
	if word, found := w.remembered[key]; found {
		c.prior, c.supported = c.prior+word.weight, word.sure
		if !inLexicon || hasInnerCapital(word.text) {
			// What no list has is a name, even when the scene gives it in lower case. And the lists write McRae as Mcrae.
			c.text = capitalised(word.text)
		}
	}
	for _, list := range []*trie{w.script, w.soon, w.terms} {
		if term, found := list.find(key); found {
			c.text, c.supported = term.text, true
			c.prior += likelihoodOf(term.cost)
		}
	}
	// One tap is only a letter, so a sign that taps twice must be seen whole.
	if word, built := letterBuilt(key); built && (key == w.letters || DistinctLetters(key) > 1) {
		c.prior += builtShare
		if !c.supported {
			c.text, c.built = word, true
		}
	}
	c.known = c.prior > 0
	c.prior += unlistedShare * w.lexicon.unlisted.probability(key)
	w.candidates, w.byKey[key] = append(w.candidates, c), c
	return c
}

func hasInnerCapital(text string) bool {
	afterLower := false
	for _, letter := range text {
		if afterLower && unicode.IsUpper(letter) {
			return true
		}
		afterLower = unicode.IsLower(letter)
	}
	return false
}

// otherNumber turns TOOL into TOOLS and back. Short keys are too often other words: IS, AS, BUS.
func otherNumber(key string) string {
	stem, plural := strings.CutSuffix(key, "S")
	switch {
	case len(stem) < 3:
		return ""
	case plural:
		return stem
	default:
		return stem + "S"
	}
}

// addAlternatives takes the recogniser's whole readings, which can hold what the lattice has lost.
func (w *weighing) addAlternatives(alternatives []*pb.Alternative) {
	if len(alternatives) == 0 {
		return
	}
	asRead, best := w.candidates[0], probabilityOf(alternatives[0].GetProbability())
	for _, alternative := range alternatives[:min(len(alternatives), 32)] {
		key := keyOf(alternative.GetLetters())
		if key == "" || key == w.letters || len(key) > longestKey || best == 0 {
			continue
		}
		odds := min(probabilityOf(alternative.GetProbability())/best, 1)
		w.read.certainty = min(w.read.certainty, 1/(1+odds))
		c := w.add(key)
		c.fit = max(c.fit, asRead.fit*odds*math.Pow(letterChoices, float64(min(len(key)-len(w.letters), 1))))
	}
}

func (w *weighing) addDerived(key string, fit float64) {
	if c := w.add(key); c.known {
		c.fit, c.derived = c.fit+fit, true
	}
}
