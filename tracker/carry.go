package tracker

import (
	"image"
	"math"

	"signwire/internal/pose"
)

const (
	fingers = 5
	// Each bone is probed at probesAlong places, on its line and probeReach palms to each side, which is just beyond a
	// finger's edge.
	probesAlong  = 3
	probeReach   = 0.11
	fingerProbes = 4 * probesAlong * 3
	// The search for a hand's new place starts with steps of firstStep palms, and halves them this many times.
	firstStep    = 0.08
	stepHalvings = 3
	maxSteps     = 16
	// maxCarried bounds how long one wrong reading of a held hand can last.
	maxCarried = 3

	// A hand is unchanged while no finger's brightness has changed by this share of the hand's contrast. On two fluent
	// training clips and eight spelled words, the model's new points were then within a median 0.04 palms of the old
	// ones, which is half of handJitter. It spares a quarter of the model's runs.
	sameLook = 0.45
)

// An appearance is the brightness along a hand's fingers when the model last read it.
type appearance struct {
	places [fingers * fingerProbes]vec
	levels [fingers * fingerProbes]float64
	// contrast is the levels' mean distance from their mean.
	contrast float64
}

func appearanceOf(h *hand, picture *image.YCbCr) *appearance {
	seen, count, reach := &appearance{}, 0, probeReach*h.palm()
	for joint := 1; joint < pose.HandPoints; joint++ {
		from, to := h.points[joint-1].vec, h.points[joint].vec
		if joint%4 == 1 {
			from = h.wrist()
		}
		along := to.minus(from).direction()
		aside := vec{-along.y, along.x}.times(reach)
		for i := range probesAlong {
			centre := from.toward(to, float64(i+1)/probesAlong)
			count += copy(seen.places[count:], []vec{centre.minus(aside), centre, centre.plus(aside)})
		}
	}
	mean := 0.0
	for i, place := range seen.places {
		seen.levels[i] = brightness(picture, place)
		mean += seen.levels[i] / float64(count)
	}
	for _, level := range seen.levels {
		seen.contrast += math.Abs(level-mean) / float64(count)
	}
	return seen
}

// brightness interpolates a picture's luma. Beyond the picture it is 0.
func brightness(picture *image.YCbCr, place vec) float64 {
	if inside := place.x >= 0 && place.x < float64(picture.Rect.Dx()-1) && place.y >= 0 && place.y < float64(picture.Rect.Dy()-1); !inside {
		return 0
	}
	x, y := int(place.x), int(place.y)
	above, below := picture.Y[y*picture.YStride+x:][:2], picture.Y[(y+1)*picture.YStride+x:][:2]
	across := place.x - float64(x)
	upper := float64(above[0]) + across*(float64(above[1])-float64(above[0]))
	lower := float64(below[0]) + across*(float64(below[1])-float64(below[0]))
	return upper + (place.y-float64(y))*(lower-upper)
}

// difference compares the appearance with a picture in which the hand has moved by a shift. It gives the mean change
// of brightness over the whole hand, and over the finger that has changed most.
func (a *appearance) difference(picture *image.YCbCr, shift vec) (whole, worst float64) {
	for finger := range fingers {
		sum := 0.0
		for i := finger * fingerProbes; i < (finger+1)*fingerProbes; i++ {
			sum += math.Abs(brightness(picture, a.places[i].plus(shift)) - a.levels[i])
		}
		whole, worst = whole+sum/(fingers*fingerProbes), max(worst, sum/fingerProbes)
	}
	return whole, worst
}

// bestShift walks downhill from a guess to the shift that leaves the least difference.
func (a *appearance) bestShift(picture *image.YCbCr, guess vec, step float64) vec {
	best, halvings := guess, 0
	least, _ := a.difference(picture, best)
	for range maxSteps {
		from := best
		for _, way := range [...]vec{{step, 0}, {-step, 0}, {0, step}, {0, -step}} {
			if whole, _ := a.difference(picture, from.plus(way)); whole < least {
				best, least = from.plus(way), whole
			}
		}
		if best != from {
			continue
		}
		if halvings == stepHalvings {
			break
		}
		step, halvings = step/2, halvings+1
	}
	return best
}

// carry moves a hand to its place in a new picture, if it looks as it did when the model last read it. Otherwise it
// returns nil, and the model must look again. The comparison is always with that reading, so slow changes add up.
func (h *hand) carry(picture *image.YCbCr, lastStep vec) *hand {
	if h.carried == maxCarried || h.presence < surePresence || !h.wellFramed() {
		return nil
	}
	shift := h.looks.bestShift(picture, h.shift.plus(lastStep), firstStep*h.palm())
	_, worst := h.looks.difference(picture, shift)
	if worst >= sameLook*h.looks.contrast {
		return nil
	}
	moved := h.moved(shift.minus(h.shift))
	moved.seenIn.centre = h.seenIn.centre.plus(shift.minus(h.shift))
	moved.shift, moved.carried = shift, h.carried+1
	return moved
}
