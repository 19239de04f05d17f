package translator

import (
	"math"
	"slices"
	"strings"

	pb "signwire/proto/signwire/v1"
)

// Where spelled words come from, as rough shares. Tuned on the training split of Auslan-Daily's
// fingerspelled words, but for the glossary's and the scene's, which that data cannot show.
const (
	lexiconShare  = 0.6
	unlistedShare = 0.1
	glossaryShare = 0.2
	sceneShare    = 0.2
	saidShare     = 0.2
	spelledShare  = 0.3
	// How often a word is clipped or given as initials, and how often it is begun again.
	shortenedRate = 0.1
	restartRate   = 0.002
)

const (
	// A reading this certain is clear: no list and no context turns it into another word.
	clearCertainty = 0.8
	// From this length, clear letters in no list may still be one slip away from the word that was meant.
	shortestMisspelling = 7
	// They may also be a rare name, so without support such a correction is never shown as sure.
	unsupportedCorrection = 0.6
	// A correction must be at least this likely. Below it the viewer gets the letters, which claim nothing.
	leastCorrection = 0.5
)

// resolver finds the word that a spelling means. It depends on the spellings so far and on nothing else
// that a channel's poses could change.
type resolver struct {
	lexicon  *Lexicon
	glossary *Glossary
	context  storyContext
}

func newResolver(lexicon *Lexicon, glossary *Glossary) *resolver {
	return &resolver{lexicon: lexicon, glossary: glossary, context: newStoryContext()}
}

// resolve gives a word without text when the letters are unfit to show. A word under way stays as letters.
func (r *resolver) resolve(spelling *pb.Spelling) *pb.Word {
	word := &pb.Word{Spelling: spelling, Confidence: float32(probabilityOf(spelling.GetConfidence()))}
	letters := keyOf(spelling.GetLetters())
	if !spelling.GetFinal() || letters == "" || len(letters) > longestKey {
		word.Text = r.lexicon.harmlessStart(letters[:min(len(letters), longestKey)])
		return word
	}
	for _, m := range r.context.memories() {
		m.fade(spelling.GetStart().AsDuration())
	}
	text, probability := r.weigh(spelling, letters).verdict()
	word.Text = text
	if keyOf(text) != letters {
		word.Confidence = min(word.GetConfidence(), float32(max(probability, goodEnough)))
	}
	if word.GetConfidence() >= goodEnough {
		r.context.spelled.note(text, probability)
	}
	return word
}

// A candidate is one thing that a spelling may mean.
type candidate struct {
	key, text string
	// How likely it is to be spelled at all, and how likely it then is to be read as this was.
	prior, fit float64
	// Some list or the context has it; most people would know it; the glossary or the context has it.
	known, familiar, supported bool
	// The letters are its short form, or hold it after a false start.
	derived bool
}

// A weighing gathers the candidates for one spelling. The letters as read come first.
type weighing struct {
	*resolver
	terms      *trie
	read       *evidence
	table      table
	letters    string
	remembered map[string]recollection // weights are probabilities here
	candidates []*candidate
	byKey      map[string]*candidate
}

func (r *resolver) weigh(spelling *pb.Spelling, letters string) *weighing {
	w := &weighing{
		resolver: r, terms: r.glossary.terms(), read: newEvidence(spelling, letters), letters: letters,
		remembered: map[string]recollection{}, byKey: map[string]*candidate{},
	}
	w.table = w.read.newTable()
	var inContext []string
	for _, m := range r.context.memories() {
		scale := m.scale()
		for _, word := range m.words {
			word.weight = word.weight*scale + w.remembered[word.key].weight
			w.remembered[word.key] = word
			inContext = append(inContext, word.key)
		}
	}

	asRead := w.add(letters)
	if len(letters) == 1 {
		// A lone letter is an initial or a label, and says too little to correct.
		return w
	}
	w.addAlternatives(spelling.GetAlternatives())
	if key, found := r.expansion(w.terms, letters); found {
		w.addDerived(key, asRead.fit*shortenedRate)
	}
	for _, rest := range restarts(letters) {
		w.addDerived(rest, asRead.fit*restartRate)
	}
	bound := costOf(asRead.prior * asRead.fit)
	for _, key := range inContext {
		if cost := w.read.misfit(w.table, key) + costOf(w.remembered[key].weight); cost <= bound+beam {
			w.add(key)
			bound = min(bound, cost)
		}
	}
	for _, key := range slices.Concat(w.terms.search(w.read, bound), r.lexicon.words.search(w.read, bound)) {
		w.add(key)
	}
	return w
}

func (w *weighing) add(key string) *candidate {
	if c := w.byKey[key]; c != nil {
		return c
	}
	c := &candidate{key: key, text: key, fit: math.Exp(-float64(w.read.misfit(w.table, key)))}
	listed, inLexicon := w.lexicon.words.find(key)
	if inLexicon {
		c.text, c.prior = listed.text, math.Exp(-float64(listed.cost))
		c.familiar = listed.cost <= w.lexicon.familiarCost
	}
	if word, found := w.remembered[key]; found {
		c.prior, c.supported = c.prior+word.weight, true
		if !inLexicon {
			// What no list has is a name, even when the scene gives it in lower case.
			c.text = capitalised(word.text)
		}
	}
	if term, found := w.terms.find(key); found {
		c.text, c.supported = term.text, true
		c.prior += math.Exp(-float64(term.cost))
	}
	c.known = c.prior > 0
	c.prior += unlistedShare * w.lexicon.unlisted.probability(key)
	w.candidates, w.byKey[key] = append(w.candidates, c), c
	return c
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

// verdict gives the likeliest meaning that may be shown, or else the letters as read.
func (w *weighing) verdict() (text string, probability float64) {
	asRead := w.candidates[0]
	best, total := asRead, 0.0
	for _, c := range w.candidates {
		if c != asRead && !w.couldMean(c) {
			continue
		}
		// A delicate word still takes its share, so that a tamer one is not put in its place.
		total += c.prior * c.fit
		if c.known && c.prior*c.fit > best.prior*best.fit && !w.isDelicateText(c.text) {
			best = c
		}
	}
	if best.prior*best.fit < leastCorrection*total {
		best = asRead
	}
	if total > 0 {
		probability = best.prior * best.fit / total
	}
	if best != asRead {
		if w.isClear() && !best.supported {
			probability = min(probability, unsupportedCorrection)
		}
		return best.text, probability
	}
	if term, inGlossary := w.terms.find(w.letters); inGlossary && (w.isClear() || !w.lexicon.isOffensive(w.letters)) {
		return term.text, probability
	}
	if w.lexicon.isOffensive(w.letters) {
		return "", probability
	}
	if name, found := w.lexicon.fullName(w.letters); found && !asRead.known && !w.isDelicateText(name) {
		return name, probability
	}
	return asRead.text, probability
}

func (w *weighing) isClear() bool { return w.read.certainty >= clearCertainty }

// couldMean keeps a clear reading from turning into another word.
func (w *weighing) couldMean(c *candidate) bool {
	if !w.isClear() {
		return true
	}
	if _, inGlossary := w.terms.find(w.letters); inGlossary {
		return false
	}
	_, inLexicon := w.lexicon.words.find(w.letters)
	switch {
	case c.derived && len(c.key) > len(w.letters):
		return true // an expansion, which has its own rules
	case inLexicon:
		return false
	case c.derived:
		return c.supported || c.familiar
	case len(w.letters) < shortestMisspelling || !oneSlipApart(w.letters, c.key):
		return false
	default:
		// Signers drop letters far more often than they add them: Starlin is not Stalin.
		return c.supported || (c.familiar && len(c.key) >= len(w.letters) && !couldBeVariant(w.letters, c.key))
	}
}

func (w *weighing) isDelicateText(text string) bool {
	if !strings.Contains(text, " ") {
		return w.lexicon.isDelicate(keyOf(text))
	}
	return slices.ContainsFunc(wordsOf(text), func(word string) bool { return w.lexicon.isOffensive(keyOf(word)) })
}
