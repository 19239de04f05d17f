package fsdetect

import (
	"math"
	"slices"

	"signwire/internal/pose"
)

const (
	// A hold is at least holdFrames in a row in which the hands never part enough to give a blank of heldBlank.
	holdFrames = 9
	heldBlank  = 0.3
	// It is also stillFrames in a row in which neither hand strays by stillPalms. Neighbouring vowels lie twice as far apart.
	stillFrames = 12
	stillPalms  = 0.12
)

// steadied gives all frames of a hold their mean. A held letter that looks a little like another, or whose
// fingers the tracker garbles for a moment, is then one doubtful letter and not several.
func steadied(span []frame) []frame {
	span = slices.Clone(span)
	still := func(first, next *frame) bool {
		return stayed(&first.hands[0], &next.hands[0]) && stayed(&first.hands[1], &next.hands[1])
	}
	for _, hold := range runs(span, stillFrames, still) {
		// Hands can wait before or after their letter, and an I is named only as it is let go.
		for len(hold) > 0 && hold[0].letters[blank] >= 0.5 {
			hold = hold[1:]
		}
		for len(hold) > 0 && hold[len(hold)-1].letters[blank] >= 0.5 {
			hold = hold[:len(hold)-1]
		}
		average(hold)
	}
	for _, hold := range runs(span, holdFrames, func(_, next *frame) bool { return next.letters[blank] < heldBlank }) {
		average(hold)
	}
	return span
}

// runs finds the stretches, at least so long, in which every frame belongs with the first.
func runs(span []frame, shortest int, belongs func(first, next *frame) bool) (found [][]frame) {
	for start := 0; start < len(span); {
		end := start
		for end < len(span) && belongs(&span[start], &span[end]) {
			end++
		}
		if end-start >= shortest {
			found, start = append(found, span[start:end]), end
		} else {
			start++
		}
	}
	return found
}

func average(hold []frame) {
	if len(hold) == 0 {
		return
	}
	mean := meanLetters(hold)
	for i := range hold {
		hold[i].letters = mean
	}
}

// stayed says that most of a hand's points are where they were. A missing hand has no palm, and so never stays.
func stayed(before, now *[oneHand]float32) bool {
	apart := func(a, b []float32) float64 { return math.Hypot(float64(a[0]-b[0]), float64(a[1]-b[1])) }
	reach := stillPalms * apart(before[pose.Wrist*pose.Stride:], before[pose.MiddleKnuckle*pose.Stride:])
	near := 0
	for at := 0; at < oneHand; at += pose.Stride {
		if apart(before[at:], now[at:]) < reach {
			near++
		}
	}
	return 2*near > pose.HandPoints
}
