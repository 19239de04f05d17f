package fsdetect

import (
	"cmp"
	"slices"

	pb "signwire/proto/signwire/v1"
)

const (
	maxChoices = 5
	// nearlySeen is the probability from which a letter that the best reading lacks gets a slot.
	nearlySeen = 0.05
)

// lattice gives each letter of the best reading its rivals, and a slot to each letter that was nearly seen.
//
// Whether a letter is there at all comes from the other readings. Which letter it is comes from the mean of its
// frames: they err together, so their product, which CTC takes, would be far too sure.
func (m *Model) lattice(span []frame, readings []hypothesis) []*pb.LetterSlot {
	best := readings[0].labels
	starts := append(align(span, best), len(span))
	absent, extra := make([]float64, len(best)), make([][]float64, len(best)+1)
	for _, other := range readings[1:] {
		at := sharedStart(best, other.labels)
		switch {
		case at < len(best) && slices.Equal(best[at+1:], other.labels[at:]):
			absent[at] += other.probability()
		case at < len(other.labels) && slices.Equal(best[at:], other.labels[at+1:]):
			if extra[at] == nil {
				extra[at] = make([]float64, len(m.alphabet)+1)
			}
			extra[at][other.labels[at]] += other.probability()
		}
	}
	var slots []*pb.LetterSlot
	for at, weights := range extra {
		if seen := sum(weights); seen >= nearlySeen {
			slots = append(slots, m.slot(weights, 1-seen))
		}
		if at < len(best) {
			slots = append(slots, m.slot(letterWeights(span[starts[at]:starts[at+1]], best[at]), absent[at]))
		}
	}
	return slots
}

func sharedStart(a, b labels) int {
	at := 0
	for at < len(a) && at < len(b) && a[at] == b[at] {
		at++
	}
	return at
}

// letterWeights averages a letter's frames, weighting those in which it is clearest.
func letterWeights(frames []frame, label rune) []float64 {
	weights := make([]float64, len(frames[0].letters))
	for _, f := range frames {
		for other := 1; other < len(weights); other++ {
			weights[other] += float64(f.letters[label] * f.letters[other])
		}
	}
	return weights
}

// slot shares what is not absent among the letters, by weight.
func (m *Model) slot(weights []float64, absent float64) *pb.LetterSlot {
	choices := []*pb.Alternative{{Probability: float32(absent)}}
	scale := (1 - absent) / sum(weights)
	for i, letter := range m.alphabet {
		choices = append(choices, &pb.Alternative{Letters: string(letter), Probability: float32(weights[i+1] * scale)})
	}
	choices = slices.DeleteFunc(choices, func(choice *pb.Alternative) bool { return choice.GetProbability() < faintest/2 })
	slices.SortStableFunc(choices, func(a, b *pb.Alternative) int { return cmp.Compare(b.GetProbability(), a.GetProbability()) })
	return &pb.LetterSlot{Choices: choices[:min(len(choices), maxChoices)]}
}

func sum(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}
