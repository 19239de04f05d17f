package learn

import "slices"

// What one window says for a word against a rival, as a log of odds. They take a word to be signed in seven of its ten
// sentences, and a sign to be made in one in twenty of the others.
const (
	hitForWord  = 2.6
	missForWord = -1.2
	// minMargin is how far a word must lead every rival.
	minMargin = 2
)

// hasRival reports whether another word explains a movement about as well. Words that always come together, such as
// "prime" and "minister", cannot be told apart, and so neither is learnt.
func (d *discovery) hasRival(w *word, m movement) bool {
	for _, rival := range d.words {
		shared := 0
		for _, hit := range m.hits {
			if rival.covers(hit.run) {
				shared++
			}
		}
		if rival != w && 2*shared > len(m.hits) && d.fit(w, rival, m)-d.fit(rival, w, m) < minMargin {
			return true
		}
	}
	return false
}

func (w *word) covers(r run) bool {
	middle := (r.from + r.to) / 2
	return slices.ContainsFunc(w.windows, run{middle, middle + 1}.overlaps)
}

// fit is what the windows that one word has and another lacks say for the first word's being a movement.
func (d *discovery) fit(w, other *word, m movement) (logOdds float64) {
	faintest := m.hits[len(m.hits)-1].likeness
	for _, window := range evenly(w.windows, maxWindows) {
		best := d.peakIn(window, m.template)
		switch {
		case best.likeness >= faintest-1e-4 && !other.covers(best.run):
			logOdds += hitForWord
		case best.likeness < faintest-1e-4 && !other.covers(window):
			logOdds += missForWord
		}
	}
	return logOdds
}
