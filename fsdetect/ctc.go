package fsdetect

import (
	"cmp"
	"slices"
)

const (
	blank     = 0
	beamWidth = 16
	// faintest is the least probability at which a letter is tried.
	faintest = 0.01
	// A letter is read only when its frames favour it by these odds: after a blank, when it repeats the last letter,
	// and with no blank before it. They were set on synthetic words of a held-out training signer.
	letterOdds, doubledOdds, adjacentOdds = 2, 6, 200
)

// labels is a string of letters, each as its place in a frame's letters.
type labels = []rune

// hypothesis is a reading, with the probabilities of its best alignments that end in a blank and in its last letter.
// Summing all alignments would double any letter that is held for long enough.
type hypothesis struct {
	labels          labels
	onBlank, onLast float64
}

func (h hypothesis) probability() float64 { return max(h.onBlank, h.onLast) }

// beamSearch returns the likeliest readings of a span, best first. Their probabilities sum to 1.
func beamSearch(span []frame) []hypothesis {
	beam := []hypothesis{{onBlank: 1}}
	for _, f := range span {
		beam = extend(beam, f.letters)
		slices.SortStableFunc(beam, func(a, b hypothesis) int { return cmp.Compare(b.probability(), a.probability()) })
		beam = beam[:min(len(beam), beamWidth)]
		total := 0.0
		for _, h := range beam {
			total += h.probability()
		}
		for i := range beam {
			beam[i].onBlank /= total
			beam[i].onLast /= total
		}
	}
	return beam
}

func extend(beam []hypothesis, letters []float32) []hypothesis {
	next := make([]hypothesis, 0, 4*len(beam))
	for _, h := range beam {
		same := hypothesis{labels: h.labels, onBlank: h.probability() * float64(letters[blank])}
		if len(h.labels) > 0 {
			same.onLast = h.onLast * float64(letters[h.labels[len(h.labels)-1]])
		}
		next = append(next, same)
	}
	for _, h := range beam {
		for label := rune(1); int(label) < len(letters); label++ {
			if letters[label] < faintest {
				continue
			}
			from := max(h.onBlank/letterOdds, h.onLast/adjacentOdds)
			if len(h.labels) > 0 && h.labels[len(h.labels)-1] == label {
				from = h.onBlank / doubledOdds // a letter is doubled only across a blank
			}
			longer := append(slices.Clip(h.labels), label)
			if at := slices.IndexFunc(beam, func(other hypothesis) bool { return slices.Equal(other.labels, longer) }); at >= 0 {
				next[at].onLast = max(next[at].onLast, from*float64(letters[label]))
			} else {
				next = append(next, hypothesis{labels: longer, onLast: from * float64(letters[label])})
			}
		}
	}
	return next
}

// align returns, for each letter of a reading, the first frame that its likeliest alignment gives it.
func align(span []frame, reading labels) []int {
	// State 2i+1 is letter i, and the even states are the blanks around the letters.
	states := 2*len(reading) + 1
	scores, next := make([]float64, states), make([]float64, states)
	steps := make([]byte, len(span)*states)
	scores[0] = 1
	for t, f := range span {
		for state := range states {
			label, reach := rune(blank), min(state, 1)
			if state%2 == 1 {
				label = reading[state/2]
				if state > 1 && reading[state/2-1] != label {
					reach = 2
				}
			}
			step := 0
			for back := 1; back <= reach; back++ {
				if scores[state-back] > scores[state-step] {
					step = back
				}
			}
			next[state], steps[t*states+state] = scores[state-step]*(float64(f.letters[label])+1e-9), byte(step)
		}
		best := slices.Max(next)
		for state := range states {
			scores[state] = next[state] / best
		}
	}
	state := states - 1
	if scores[state-1] > scores[state] {
		state--
	}
	starts := make([]int, len(reading))
	for t := len(span) - 1; t >= 0; t-- {
		if state%2 == 1 {
			starts[state/2] = t
		}
		state -= int(steps[t*states+state])
	}
	return starts
}
