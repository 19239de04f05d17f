package translator

import (
	"math"
	"slices"
	"strings"

	pb "signwire/proto/signwire/v1"
)

// The log odds of a spelling against a sign that we lack. Tuned on the training signs and spelled words: fsdetect
// reads a letter or two in about one sign in ten, and seldom more.
const (
	leadPerOdds   = 1.5
	leadPerLetter = 1.5
	// Letters past this many add nothing.
	tellingLetters = 6
	longestScrap   = 3
)

// Other signs tap the same letter, as Monday and minute do M. So the letters alone give only this share to their word.
const tappedShare = 0.65

// letterBuilt gives the word of a sign that is made of letters: one letter tapped twice, or the start of a month or a day.
// The other months are spelled whole, and SAT and SUN are words.
func letterBuilt(letters string) (word string, built bool) {
	if len(letters) > 1 && len(compacted(letters)) == 1 {
		letters = letters[:2]
	}
	word, built = map[string]string{
		"FF": "father", "MM": "mother", "DD": "daughter", "KK": "kitchen",
		"JAN": "January", "FEB": "February", "APR": "April", "AUG": "August", "SEP": "September", "SEPT": "September",
		"OCT": "October", "NOV": "November", "DEC": "December",
		"MON": "Monday", "TUES": "Tuesday", "THURS": "Thursday", "FRI": "Friday",
	}[letters]
	return word, built
}

// compacted counts a repeated letter once.
func compacted(letters string) string { return string(slices.Compact([]byte(letters))) }

// isLoneLetter says that a word is one letter, however often repeated, and stands for nothing else.
func isLoneLetter(word *pb.Word) bool {
	return word.GetSpelling() != nil && len(compacted(word.GetSpelling().GetLetters())) == 1 && len(compacted(keyOf(word.GetText()))) <= 1
}

// isScrap says that a word is a few doubtful letters that mean nothing. The shapes of a sign often give those.
func (r *resolver) isScrap(word *pb.Word) bool {
	key := keyOf(word.GetText())
	if word.GetSpelling() == nil || len(key) > longestScrap || word.GetSpelling().GetConfidence() >= sureFrom {
		return false
	}
	_, listed := r.glossary.terms().find(key)
	shown := slices.ContainsFunc(r.context.scene.words, func(seen recollection) bool { return seen.key == key })
	return !listed && !shown && !r.lexicon.standsAlone(key)
}

// leadOf gives the log odds of a spelled word against a sign that we lack.
func leadOf(word *pb.Word) float64 {
	confidence := min(max(probabilityOf(word.GetSpelling().GetConfidence()), 0.02), 0.98)
	letters := min(len(compacted(word.GetSpelling().GetLetters())), tellingLetters)
	if letters == 1 && !isLoneLetter(word) {
		letters = 2
	}
	return leadPerOdds*math.Log(confidence/(1-confidence)) + leadPerLetter*float64(letters-2)
}

// labelled are the nouns that a letter often follows, as in "plan B".
const labelled = " block class gate grade group hepatitis level option plan platform section type vitamin "

// calledFor says that the context expects the lone letter at some place among a sentence's items: as an initial before
// a name, as a label, or because the glossary lists it. Otherwise it is far more often the tail of a sign.
func (r *resolver) calledFor(items []*item, at int) bool {
	if _, listed := r.glossary.terms().find(keyOf(items[at].GetText())); listed {
		return true
	}
	if at > 0 && items[at-1].wellRead() && strings.Contains(labelled, " "+strings.ToLower(items[at-1].GetText())+" ") {
		return true
	}
	if at+1 == len(items) || items[at+1].isSign() || !items[at+1].wellRead() {
		return false
	}
	listed, _ := r.lexicon.words.find(keyOf(items[at+1].GetText()))
	return listed.kinds&familyName != 0
}
