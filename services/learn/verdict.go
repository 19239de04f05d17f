package learn

import "signwire/services/score"

// An outcome is how the held-back video scored. Its maps are by the base of each word.
type outcome struct {
	score.Tally
	wrong, missed map[string]int
	// read has the words that were read at all, however doubtfully.
	read map[string]bool
}

// isWorse is true if any figure fell. Precision cannot fall from nothing, so more wrong words also need as many more right.
func isWorse(before, after score.Tally) bool {
	right, aired := after.Precision.Count-before.Precision.Count, after.Precision.Of-before.Precision.Of
	return right < 0 || after.Exact.Count < before.Exact.Count || dilutes(before, right, aired-right)
}

// dilutes reports whether so many more right and wrong words make the captions less exact.
func dilutes(before score.Tally, right, wrong int) bool {
	was := before.Precision
	return wrong > right || wrong*was.Count > right*(was.Of-was.Count)
}

// blame says which of a lesson's glosses and names did harm. One that aired more often wrongly than rightly always did.
// If the whole is worse, the next to blame are those that aired less exactly than the captions did before, and then those
// that were read and gained nothing, since they can take another word's place.
func blame(texts []string, before, after outcome, english *score.English) []string {
	var harmful, inexact, idle []string
	for _, text := range texts {
		right, wrong, read := 0, 0, false
		for _, base := range english.ContentWords(text) {
			right += before.missed[base] - after.missed[base]
			wrong += after.wrong[base] - before.wrong[base]
			read = read || after.read[base]
		}
		switch {
		case wrong > right:
			harmful = append(harmful, text)
		case dilutes(before.Tally, right, wrong):
			inexact = append(inexact, text)
		case read && right == 0:
			idle = append(idle, text)
		}
	}
	if !isWorse(before.Tally, after.Tally) {
		return harmful
	}
	for _, suspects := range [][]string{harmful, inexact, idle} {
		if len(suspects) > 0 {
			return suspects
		}
	}
	return texts
}
