package translator

import (
	"math"
	"strings"

	"signwire/internal/confidence"
	pb "signwire/proto/signwire/v1"
	"signwire/translator/spelled"
)

// The log odds of a spelling against a sign that we lack. Tuned on the training signs and spelled words: fsdetect
// reads a letter or two in about one sign in ten, and seldom more.
const (
	leadPerOdds   = 1.5
	leadPerLetter = 1.5
	// Letters past this many add nothing.
	tellingLetters = 6
	// A word that is good enough to show has already beaten "no spelling" in the resolver, which lets through about one
	// training sign in 400. Some sign is a little like any movement, and must not undo that.
	resolvedLead = 4
)

// leadOf gives the log odds of a spelled word against a sign that we lack.
func leadOf(word *pb.Word) float64 {
	sure := min(max(spellingChance(word), 0.02), 0.98)
	letters := min(spelled.DistinctLetters(word.GetSpelling().GetLetters()), tellingLetters)
	if letters == 1 && !spelled.IsLoneLetter(word) {
		letters = 2
	}
	lead := leadPerOdds*math.Log(sure/(1-sure)) + leadPerLetter*float64(letters-2)
	if letters > 1 && word.GetSpelling().GetFinal() && word.GetConfidence() >= confidence.Showable {
		lead += resolvedLead
	}
	return lead
}

// spellingChance is how likely it is that anything was spelled. Letters that fit an expected word add to it.
func spellingChance(word *pb.Word) float64 {
	if letters := word.GetSpelling().GetConfidence(); letters > word.GetConfidence() {
		return min(float64(letters), 1)
	}
	return float64(word.GetConfidence())
}

// labelled are the nouns that a letter often follows, as in "plan B".
const labelled = " block class gate grade group hepatitis level option plan platform section type vitamin "

// calledFor says that the context expects the lone letter at some place among a sentence's items: as an initial before
// a name, as a label, or because the glossary lists it. Otherwise it is far more often the tail of a sign.
func (t *Translator) calledFor(items []*item, at int) bool {
	if t.resolver.InGlossary(items[at].GetText()) {
		return true
	}
	if at > 0 && items[at-1].wellRead() && strings.Contains(labelled, " "+strings.ToLower(items[at-1].GetText())+" ") {
		return true
	}
	if at+1 == len(items) || items[at+1].isSign() || !items[at+1].wellRead() {
		return false
	}
	return t.lexicon.IsFamilyName(items[at+1].GetText())
}
