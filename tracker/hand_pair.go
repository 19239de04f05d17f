package tracker

import (
	"math"

	"signwire/internal/pose"
)

const (
	handPresence = 0.5
	// sameHand is how close, in palms, two results lie when the model has found one hand twice.
	sameHand = 0.3
	// missingHand is the worth of leaving a side empty. A result that fits worse is someone else's hand, or none.
	missingHand = -3.5
	// A palm outside these shoulder widths is someone else's. One held out to a webcam reaches 0.8.
	smallestPalm, largestPalm = 0.1, 1.0
	// strayArm is the gap, in shoulder widths, beyond which an arm says no more against a hand.
	strayArm = 1.2
)

// pairHands gives each side the result that fits it best, and never one hand to both.
// The body's wrists, the model's handedness and the last frame each get a say, as any one of them fails when hands cross.
func pairHands(results []*hand, of *body, before [2]*hand) [2]*hand {
	options := append([]*hand{nil}, results...)
	var best [2]*hand
	bestFit := math.Inf(-1)
	for _, leftHand := range options {
		for _, rightHand := range options {
			if leftHand != nil && rightHand != nil && leftHand.apart(rightHand) < sameHand {
				continue
			}
			if fit := fit(leftHand, left, of, before[left]) + fit(rightHand, right, of, before[right]); fit > bestFit {
				best, bestFit = [2]*hand{leftHand, rightHand}, fit
			}
		}
	}
	return best
}

// fit is at most 0, like the logarithm of a likelihood.
func fit(result *hand, side int, of *body, before *hand) float64 {
	if result == nil {
		return missingHand
	}
	if size := result.palm() / of.width(); result.presence < handPresence || size < smallestPalm || size > largestPalm {
		return math.Inf(-1)
	}
	fit := 2*math.Log(result.presence) - 1.2*(1-handedness(result, side)) - armWeight(side, of)*min(wristGap(result, side, of), strayArm)
	if !result.wellFramed() {
		fit -= 0.3
	}
	if before != nil && !before.hidden {
		fit -= 0.6 * min(result.apart(before), 1)
	}
	return fit
}

func handedness(result *hand, side int) float64 {
	if side == right {
		return result.rightness
	}
	return 1 - result.rightness
}

// armWeight trusts an arm as far as the body model does. In a close-up it often guesses.
func armWeight(side int, of *body) float64 {
	return 0.8 + 1.7*of.points[pose.LeftWrist+side].confidence
}

// wristGap is how far a hand is from the end of that side's arm, in shoulder widths.
func wristGap(result *hand, side int, of *body) float64 {
	return result.wrist().distance(of.points[pose.LeftWrist+side].vec) / of.width()
}

// keepHidden carries a hand that has gone behind the other one along with it. It returns nil when the arm has left.
func keepHidden(side int, visible *hand, of *body, before [2]*hand) *hand {
	if visible == nil || before[side] == nil {
		return nil
	}
	wrist := of.points[pose.LeftWrist+side]
	if wrist.confidence < 0.3 || wrist.distance(visible.centre()) > 2.5*visible.palm() {
		return nil
	}
	kept := before[side].moved(wrist.minus(before[side].wrist()).times(0.5))
	kept.hidden = true
	for i := range kept.points {
		kept.points[i].confidence = hiddenConfidence
	}
	return kept
}

const hiddenConfidence = 0.2
