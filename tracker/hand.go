package tracker

import (
	"math"

	"signwire/internal/pose"
)

// The signer's own sides. They index every pair, and the body's points come in the same order.
const (
	left = iota
	right
)

// hand is one result of the hand model.
type hand struct {
	points   [pose.HandPoints]point
	presence float64
	// rightness is the model's belief that this is a right hand.
	rightness float64
	// seenIn is the region that the model looked at.
	seenIn region
	// hidden marks a hand that is behind the other one. It keeps the shape it was last seen with.
	hidden bool
}

func (h *hand) wrist() vec { return h.points[pose.Wrist].vec }

func (h *hand) centre() vec {
	knuckles := h.points[pose.IndexKnuckle].toward(h.points[pose.PinkyKnuckle].vec, 0.5)
	return knuckles.toward(h.wrist(), 1.0/3)
}

// palm is the length from wrist to middle knuckle, with depth, so that it holds as the hand turns.
func (h *hand) palm() float64 {
	span := func(a, b int) float64 {
		return math.Hypot(h.points[a].distance(h.points[b].vec), h.points[a].depth-h.points[b].depth)
	}
	return max(span(pose.Wrist, pose.MiddleKnuckle), 1.4*span(pose.IndexKnuckle, pose.PinkyKnuckle), 1)
}

func (h *hand) outline() box {
	outline := box{h.wrist(), h.wrist()}
	for _, joint := range h.points {
		outline = outline.including(joint.vec)
	}
	return outline
}

// apart is the mean distance between two hands' points, in palms.
func (h *hand) apart(other *hand) float64 {
	sum := 0.0
	for i := range h.points {
		sum += h.points[i].distance(other.points[i].vec)
	}
	return sum / pose.HandPoints / max(h.palm(), other.palm())
}

func (h *hand) moved(step vec) *hand {
	moved := *h
	for i := range moved.points {
		moved.points[i].vec = moved.points[i].plus(step)
	}
	return &moved
}

// region is where to look for this hand again, framed as the model was trained: twice the palm and lower finger joints.
func (h *hand) region() region {
	knuckles := h.points[pose.IndexKnuckle].toward(h.points[pose.RingKnuckle].vec, 0.5).toward(h.points[pose.MiddleKnuckle].vec, 0.5)
	axes := region{h.wrist(), 1, knuckles.minus(h.wrist()).direction(), h.seenIn.mirrored}
	start := axes.locate(h.wrist())
	bounds := box{start, start}
	for _, joint := range [...]int{1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18} {
		bounds = bounds.including(axes.locate(h.points[joint].vec))
	}
	extent, middle := bounds.high.minus(bounds.low), bounds.low.toward(bounds.high, 0.5)
	// A fist gives a tight frame, in which a finger that straightens is cut off and read as curled.
	size := max(2*max(extent.x, extent.y), 2.3*h.palm())
	return region{axes.at(middle.x, middle.y-0.1*extent.y), size, axes.up, axes.mirrored}
}

// wellFramed tells whether the hand stood in its region about as the model expects.
func (h *hand) wellFramed() bool {
	ideal := h.region()
	growth := ideal.size / h.seenIn.size
	return ideal.centre.distance(h.seenIn.centre) < 0.17*ideal.size && growth > 0.7 && growth < 1.35 && ideal.up.dot(h.seenIn.up) > 0.75
}

// eraseFrom paints this hand out of a crop, so that the model finds the other one.
func (h *hand) eraseFrom(planes []float32, side int, from region) {
	line := func(a, b int, palms float64) {
		erase(planes, side, from.locate(h.points[a].vec), from.locate(h.points[b].vec), palms*h.palm()/from.size)
	}
	for base := 1; base < pose.HandPoints; base += 4 {
		line(pose.Wrist, base, 0.2)
		for joint := base; joint < base+3; joint++ {
			line(joint, joint+1, 0.13)
		}
	}
}
