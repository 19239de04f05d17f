package fsdetect

import (
	pb "signwire/proto/signwire/v1"
)

const (
	// alike is the most of its probability that a frame can have moved and still be pooled with those before it.
	alike = 0.25
	// faintestPooled is the least probability that a pooled frame lists. The translator allows more than this for any letter.
	faintestPooled = 0.001
)

// pooled gives a span's probabilities with each run of like frames as one. Such frames err together, so a held letter
// is little more evidence than a quick one.
func (m *Model) pooled(span []frame) []*pb.LetterSlot {
	var slots []*pb.LetterSlot
	for len(span) > 0 {
		count := 1
		for count < len(span) && moved(span[0].letters, span[count].letters) < alike {
			count++
		}
		slot := &pb.LetterSlot{Count: uint32(count)}
		for label, probability := range meanLetters(span[:count]) {
			if probability < faintestPooled {
				continue
			}
			choice := &pb.Alternative{Probability: probability}
			if label != blank {
				choice.Letters = string(m.alphabet[label-1])
			}
			slot.Choices = append(slot.Choices, choice)
		}
		slots = append(slots, slot)
		span = span[count:]
	}
	return slots
}

// moved is the share of the probability that lies elsewhere in one frame than in another.
func moved(from, to []float32) (share float32) {
	for label := range from {
		share += max(to[label]-from[label], 0)
	}
	return share
}

func meanLetters(frames []frame) []float32 {
	mean := make([]float32, len(frames[0].letters))
	for _, f := range frames {
		for label, probability := range f.letters {
			mean[label] += probability / float32(len(frames))
		}
	}
	return mean
}
