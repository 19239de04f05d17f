package spelled

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"signwire/internal/confidence"
	pb "signwire/proto/signwire/v1"
)

// Where spelled words come from, as rough shares. These are estimates.
const (
	glossaryShare = 0.6
	lexiconShare  = 0.6
	sceneShare    = 0.2
	saidShare     = 0.2
	spelledShare  = 0.3
	unlistedShare = 0.1
	// builtShare is that of each sign that is made of letters.
	builtShare = 0.002
	// How often a recent word comes back in the plural or the singular, beside as it was.
	otherNumberRate = 0.3
	// How often a word is clipped or given as initials, and how often it is begun again.
	shortenedRate = 0.1
	restartRate   = 0.002
)

// The rivals of every candidate. They were tuned along with the constants of frames.go.
const (
	// Some other word has the share otherWordShare, and each of its letters the chance otherLetter. The training words
	// are short, so they settle only the product of the two for three letters.
	otherWordShare = 0.002
	otherLetter    = 0.04
	// A sign gives few letters, each with the chance strayLetter.
	strayLetter = 0.013
	// No spelling at all has the share noSpellingShare, times the recogniser's odds against its letters to this power.
	noSpellingShare = 0.03
	noSpellingPower = 4
)

const (
	// Letters this certain are clear: no list and no context turns them into another word.
	clearCertainty = 0.8
	// It costs more than this to change or leave out a letter that was plainly seen, and less to add one.
	plainLetterMisfit = 5
	// From this length, clear letters in no list may still be one slip away from the word that was meant.
	shortestMisspelling = 7
	// They may also be a rare name, so without support such a correction is never shown as sure.
	unsupportedCorrection = 0.6
	leastRemembered       = 0.05
	maxRunnersUp          = 3
)

// Resolver finds the word that a spelling means. It depends on the spellings so far and on nothing else
// that a channel's poses could change.
type Resolver struct {
	lexicon  *Lexicon
	glossary *Glossary
	context  storyContext
	// lastTerms are the glossary's at the last spelling.
	lastTerms *trie
	// The words of the script, and of the part of it that comes next.
	script, soon *trie
}

// NewResolver returns a resolver for one channel. The glossary may be nil.
func NewResolver(lexicon *Lexicon, glossary *Glossary) *Resolver {
	return &Resolver{lexicon: lexicon, glossary: glossary, context: newStoryContext(), script: newTrie(nil), soon: newTrie(nil)}
}

// Resolve gives the word that a spelling means, with the probability that it does. Letters that are no word are given
// as they were read, with the probability that they are right. A word has no text when it is unfit to show, and a word
// under way stays as letters.
func (r *Resolver) Resolve(spelling *pb.Spelling) *pb.Word {
	// The frames would make the record several times larger.
	word := &pb.Word{Spelling: proto.CloneOf(spelling)}
	word.Spelling.Frames = nil
	letters := keyOf(spelling.GetLetters())
	if !spelling.GetFinal() || letters == "" || len(letters) > longestKey {
		word.Text = r.lexicon.harmlessStart(letters[:min(len(letters), longestKey)])
		word.Confidence = float32(certaintyOf(spelling))
		return word
	}
	r.forgetRemoved()
	for _, m := range r.context.memories() {
		m.fade(spelling.GetStart().AsDuration())
	}
	w := r.weigh(spelling, letters)
	w.settle()
	best := w.best()
	word.Text = w.textOf(best)
	word.Confidence = float32(w.confidenceOf(best))
	word.Alternatives = w.runnersUp(word.GetText())
	if word.GetConfidence() >= confidence.Showable && !best.built {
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
	total := 0.0
	if !w.isClear() {
		total = w.unexplained()
	}
	likeliest := 0.0
	for _, c := range w.candidates {
		if c == w.candidates[0] || w.couldMean(c) {
			c.probability = c.prior * c.fit
			likeliest = max(likeliest, c.probability)
		}
	}
	for _, c := range w.candidates {
		// Which of the faint ones were found depends on the order of the search, and on words that have no bearing.
		if c != w.candidates[0] && c.probability < likeliest*likelihoodOf(beam) {
			c.probability = 0
		}
		total += c.probability
	}
	for _, c := range w.candidates {
		if c.probability > 0 {
			c.probability /= total
		}
	}
}

// unexplained weighs the two rivals of every candidate: some other word, and no spelling at all.
func (w *weighing) unexplained() float64 {
	asRead := w.candidates[0].fit * math.Pow(otherLetter, float64(len(w.letters)))
	otherWord := otherWordShare * max(w.read.anyLetters(otherLetter)-asRead, 0)
	sure := min(max(w.read.sure, 0.02), 0.98)
	noSpelling := noSpellingShare * w.read.anyLetters(strayLetter) * math.Pow((1-sure)/sure, noSpellingPower)
	return otherWord + noSpelling
}

// best gives the likeliest meaning that may be shown, or else the letters as read.
func (w *weighing) best() *candidate {
	best := w.candidates[0]
	for _, c := range w.candidates {
		if c.known && c.probability > max(best.probability, confidence.Showable) && !w.isDelicateText(c.text) {
			best = c
		}
	}
	return best
}

func (w *weighing) textOf(best *candidate) string {
	if best != w.candidates[0] || !w.lexicon.isOffensive(w.letters) {
		return best.text
	}
	if term, allowed := w.terms.find(w.letters); allowed && w.isClear() {
		return term.text
	}
	return ""
}

func (w *weighing) confidenceOf(best *candidate) float64 {
	probability := best.probability
	asRead := best == w.candidates[0]
	switch {
	case asRead && (w.isClear() || len(w.letters) == 1):
		probability = w.read.sure
	case asRead && w.read.sure >= clearCertainty:
		// No word list can say how likely a careful speller's rare name is.
		probability = max(probability, w.read.certainty)
	case !best.known:
		// Nothing but the recogniser speaks for these letters, and every one of them must be right.
		probability = min(probability, math.Pow(w.read.sure, float64(len(w.letters))))
	case w.isClear() && !best.supported:
		probability = min(probability, unsupportedCorrection)
	}
	if !w.read.pooled {
		// Without the frames, nothing says how sure the letters are but their confidence.
		probability = min(probability, w.read.sure)
	}
	if best.built && DistinctLetters(best.key) == 1 {
		probability *= tappedShare
	}
	return probability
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

// couldMean keeps clear letters from turning into another word. In a careful spelling with some doubtful letters, a word
// of the word list may change only those.
func (w *weighing) couldMean(c *candidate) bool {
	keepsPlainLetters := c.fit > likelihoodOf(plainLetterMisfit)
	if !w.isClear() && (w.read.sure < clearCertainty || c.supported || keepsPlainLetters) {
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
