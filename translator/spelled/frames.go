package spelled

import (
	"math"
	"slices"
	"strings"

	pb "signwire/proto/signwire/v1"
)

// How far the recogniser's frames are believed. These were tuned on the 24 really spelled training words and on 81
// spellings that were falsely found in signs, each read by a network that had not seen its signer's words.
const (
	// A pooled frame counts for frameWeight, times its number of frames to the power of lengthPower.
	frameWeight = 0.7
	lengthPower = 0.15
	// A letter that is held for long can be misread, but it is seldom no letter. So for that, length counts for more.
	// This one is an estimate, checked on drawn names, since the training words are too short to settle it.
	heldPower = 0.6
	// Any frame may hold any letter with the probability letterFloor, and none with blankFloor.
	letterFloor = 0.001
	blankFloor  = 0.005
	// confusedShare of a letter's probability is spread over those that look like it.
	confusedShare = 0.1
	// A word's prior pays for each of its letters, and so do the frames. letterRefund gives some of that cost back.
	letterRefund = 1.5
	// Fluent spellers drop letters, and more often make a double letter once. These are the costs of each.
	droppedLetter = 4
	droppedDouble = 2
)

// lookAlikes are the letters that the tracker's points confuse: fingertips that are touched, fingers on the palm, shapes
// against an upright finger, and fingers or fists that cross.
const lookAlikes = "AEIOUJ LMNRVHTY BDKPQC FGSWXZ"

// maxFrames is the number of pooled frames in 48 letters at a learner's pace.
const maxFrames = 400

// evidenceOfFrames scores words by the likeliest CTC path through a spelling's frames.
func evidenceOfFrames(frames []*pb.LetterSlot) *evidence {
	read := &evidence{pooled: true, missing: droppedLetter, missingDouble: droppedDouble, swapped: impossible, refund: letterRefund}
	previous := symbolCount
	for _, frame := range frames[:min(len(frames), maxFrames)] {
		place := confused(choicesOf(frame))
		count := float64(max(frame.GetCount(), 1))
		weight := float32(frameWeight * math.Pow(count, lengthPower))
		next := slot{empty: float32(frameWeight*math.Pow(count, heldPower)) * costOf(place[symbolCount]+blankFloor)}
		for symbol := range next.symbol {
			next.symbol[symbol] = weight*costOf(place[symbol]+letterFloor) - read.refund
		}

		// Costs count from that of the frame's best choice, so that a word which fits costs about nothing.
		best := slices.Index(place[:], slices.Max(place[:]))
		switch best {
		case symbolCount:
			next.lower(next.empty)
		case previous:
			next.lower(next.symbol[best] + read.refund)
		default:
			next.lower(next.symbol[best])
		}
		previous = best
		read.slots = append(read.slots, next)
	}
	return read
}

func confused(place choices) choices {
	for group := range strings.FieldsSeq(lookAlikes) {
		total := 0.0
		for _, letter := range []byte(group) {
			total += place[symbolOf(letter)]
		}
		for _, letter := range []byte(group) {
			own := &place[symbolOf(letter)]
			*own += confusedShare * (total/float64(len(group)) - *own)
		}
	}
	return place
}

func (s *slot) lower(by float32) {
	s.empty -= by
	for symbol := range s.symbol {
		s.symbol[symbol] -= by
	}
}
