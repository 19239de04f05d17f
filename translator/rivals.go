package translator

import (
	"slices"
	"strings"
)

// rivals returns the items of the other kind that were read from the same movement as an item: they share more
// than half of the shorter one.
func (l *timeline) rivals(of *item) (rivals []*item) {
	for _, other := range l.items {
		shared := min(of.end, other.end) - max(of.start, other.start)
		if other.isSign() != of.isSign() && !other.withdrawn() && 2*shared > min(of.end-of.start, other.end-other.start) {
			rivals = append(rivals, other)
		}
	}
	return rivals
}

// beaten says that a rival stands for the item's movement, so that the item is neither shown nor counted as missed.
func (l *timeline) beaten(i *item) bool {
	rivals := l.rivals(i)
	if i.isSign() {
		return slices.ContainsFunc(rivals, func(spelled *item) bool { return spelled.wellRead() && !l.beaten(spelled) })
	}
	if !i.wellRead() {
		return len(rivals) > 0
	}
	signs := slices.DeleteFunc(rivals, func(sign *item) bool { return !sign.wellRead() })
	return len(signs) > 0 && (builtOn(signs, i) || outweigh(signs, i))
}

// builtOn says that some signs are made of the letters that were read, as mother is of MM and father of FF.
func builtOn(signs []*item, spelled *item) bool {
	var initials []byte
	for _, sign := range signs {
		if key := keyOf(sign.GetSign().GetGloss()); key != "" {
			initials = append(initials, key[0])
		}
	}
	letters := string(slices.Compact([]byte(keyOf(spelled.GetSpelling().GetLetters()))))
	return strings.Contains(string(slices.Compact(initials)), letters)
}

// outweigh says that a surer sign is likelier than what is hardly a word: one letter, or two doubtful ones.
// Two-handed signs pass through the shapes of letters.
func outweigh(signs []*item, spelled *item) bool {
	letters := len(slices.Compact([]byte(spelled.GetSpelling().GetLetters())))
	if letters > 2 || letters == 2 && spelled.GetConfidence() >= sureFrom {
		return false
	}
	return slices.ContainsFunc(signs, func(sign *item) bool { return sign.GetConfidence() > spelled.GetConfidence() })
}
