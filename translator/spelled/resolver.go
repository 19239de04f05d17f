package spelled

import (
	"cmp"
	"slices"
	"strings"

	"signwire/internal/confidence"
	pb "signwire/proto/signwire/v1"
)

// Where spelled words come from, as rough shares. Estimates; TestFigures with -splits train shows
// what a change does to all but the glossary's and the scene's.
const (
	lexiconShare  = 0.6
	unlistedShare = 0.1
	glossaryShare = 0.2
	sceneShare    = 0.2
	saidShare     = 0.2
	spelledShare  = 0.3
	// How often a recent word comes back in the plural or the singular, beside as it was.
	otherNumberRate = 0.3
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
	leastRemembered = 0.05
	maxRunnersUp    = 3
)

// Resolver finds the word that a spelling means. It depends on the spellings so far and on nothing else
// that a channel's poses could change.
type Resolver struct {
	lexicon  *Lexicon
	glossary *Glossary
	context  storyContext
}

// NewResolver returns a resolver for one channel. The glossary may be nil.
func NewResolver(lexicon *Lexicon, glossary *Glossary) *Resolver {
	return &Resolver{lexicon: lexicon, glossary: glossary, context: newStoryContext()}
}

// Resolve gives a word without text when the letters are unfit to show. A word under way stays as letters.
func (r *Resolver) Resolve(spelling *pb.Spelling) *pb.Word {
	word := &pb.Word{Spelling: spelling, Confidence: float32(probabilityOf(spelling.GetConfidence()))}
	letters := keyOf(spelling.GetLetters())
	if !spelling.GetFinal() || letters == "" || len(letters) > longestKey {
		word.Text = r.lexicon.harmlessStart(letters[:min(len(letters), longestKey)])
		return word
	}
	for _, m := range r.context.memories() {
		m.fade(spelling.GetStart().AsDuration())
	}
	w := r.weigh(spelling, letters)
	w.settle()
	text, probability := w.verdict()
	word.Text, word.Alternatives = text, w.runnersUp(text)
	if keyOf(text) != letters {
		word.Confidence = min(word.GetConfidence(), float32(max(probability, confidence.Showable)))
	}
	if built, found := letterBuilt(letters); found && !w.candidates[0].supported {
		word.Text, word.Confidence = built, float32(probabilityOf(spelling.GetConfidence()))
		if DistinctLetters(letters) == 1 {
			word.Confidence *= tappedShare
		}
		return word
	}
	if word.GetConfidence() >= confidence.Showable {
		// Every likely meaning is remembered, so that one wrong choice does not feed on itself.
		for _, c := range w.candidates {
			if c.probability >= leastRemembered && !w.isDelicateText(c.text) {
				r.context.spelled.note(c.text, c.probability)
			}
		}
	}
	return word
}

// settle gives each candidate its probability. A delicate word takes its share like any other, so that a
// tamer one is not put in its place.
func (w *weighing) settle() {
	asRead, total := w.candidates[0], 0.0
	if !w.isClear() {
		// The word may also be in no list and misread.
		total = asRead.fit * unlistedShare * w.lexicon.unlisted.probability(w.letters) * (1/w.read.exact - 1)
	}
	for _, c := range w.candidates {
		if c == asRead || w.couldMean(c) {
			c.probability = c.prior * c.fit
			total += c.probability
		}
	}
	for _, c := range w.candidates {
		if c.probability > 0 {
			c.probability /= total
		}
	}
}

// verdict gives the likeliest meaning that may be shown, or else the letters as read.
func (w *weighing) verdict() (text string, probability float64) {
	asRead := w.candidates[0]
	best := asRead
	for _, c := range w.candidates {
		if c.known && c.probability > max(best.probability, leastCorrection) && !w.isDelicateText(c.text) {
			best = c
		}
	}
	probability = best.probability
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
	return asRead.text, probability
}

// runnersUp lists other known words that fit the letters. Even a clear reading has them, since an operator may know better.
func (w *weighing) runnersUp(chosen string) (texts []string) {
	likeliestFirst := func(a, b *candidate) int { return cmp.Compare(b.prior*b.fit, a.prior*a.fit) }
	for _, c := range slices.SortedStableFunc(slices.Values(w.candidates), likeliestFirst) {
		if len(texts) < maxRunnersUp && c.known && c.fit > 0 && c.text != chosen && !w.isDelicateText(c.text) {
			texts = append(texts, c.text)
		}
	}
	return texts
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
