package translator

import "slices"

// rivals returns the items of the other kind that were read from the same movement as an item: they share more
// than half of the shorter one. A lone letter need only touch a sign that is shown, since it is often the sign's tail.
func (l *timeline) rivals(of *item) (rivals []*item) {
	for _, other := range l.items {
		shared := min(of.end, other.end) - max(of.start, other.start)
		tail := shared > 0 && other.wellRead() && len(lettersOf(of)) == 1
		if other.isSign() != of.isSign() && !other.withdrawn() && (tail || 2*shared > min(of.end-of.start, other.end-other.start)) {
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
	// Signs pass through the shapes of letters, and mother is made of MM. On the training clips fsdetect reads a
	// letter or two in about one sign in ten, while the spotter reads no sign in a letter.
	letters := lettersOf(i)
	hardlyAWord := len(letters) == 1 || len(letters) == 2 && i.GetSpelling().GetConfidence() < sureFrom
	return len(signs) > 0 && (hardlyAWord || letters == initialsOf(signs))
}

// lettersOf counts a repeated letter once. A sign has none.
func lettersOf(i *item) string { return string(slices.Compact([]byte(i.GetSpelling().GetLetters()))) }

// initialsOf gives what a run of lone letters makes of signs that are built on them: MF, of mother and father.
func initialsOf(signs []*item) string {
	var initials []byte
	for _, sign := range signs {
		if key := keyOf(sign.GetSign().GetGloss()); key != "" {
			initials = append(initials, key[0])
		}
	}
	return string(slices.Compact(initials))
}
