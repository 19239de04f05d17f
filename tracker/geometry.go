package tracker

import "math"

// vec is a place or a step in the picture, in pixels.
type vec struct{ x, y float64 }

func (a vec) plus(b vec) vec              { return vec{a.x + b.x, a.y + b.y} }
func (a vec) minus(b vec) vec             { return vec{a.x - b.x, a.y - b.y} }
func (a vec) times(k float64) vec         { return vec{a.x * k, a.y * k} }
func (a vec) dot(b vec) float64           { return a.x*b.x + a.y*b.y }
func (a vec) length() float64             { return math.Sqrt(a.dot(a)) }
func (a vec) distance(b vec) float64      { return a.minus(b).length() }
func (a vec) toward(b vec, k float64) vec { return a.plus(b.minus(a).times(k)) }

// direction is a at length 1. A step of no length points up.
func (a vec) direction() vec {
	if length := a.length(); length > 0 {
		return a.times(1 / length)
	}
	return vec{0, -1}
}

// point is a landmark. Its depth is in pixels too.
type point struct {
	vec
	depth, confidence float64
}

// region is a square of the picture that a model looks at, turned so that up is its top.
type region struct {
	centre vec
	size   float64
	up     vec
	// The models read a hand and its mirror image differently. They see every left hand mirrored,
	// so that a left-handed signer is read as a right-handed one is.
	mirrored bool
}

func upright(centre vec, size float64) region {
	return region{centre: centre, size: size, up: vec{0, -1}}
}

func (r region) right() vec {
	if r.mirrored {
		return vec{r.up.y, -r.up.x}
	}
	return vec{-r.up.y, r.up.x}
}

// at is the place in the picture of a place in the region, given in fractions from its top left corner.
func (r region) at(x, y float64) vec {
	return r.centre.plus(r.right().times((x - 0.5) * r.size)).minus(r.up.times((y - 0.5) * r.size))
}

// locate is the inverse of at.
func (r region) locate(place vec) vec {
	offset := place.minus(r.centre).times(1 / r.size)
	return vec{offset.dot(r.right()) + 0.5, 0.5 - offset.dot(r.up)}
}

// box is an upright rectangle, in pixels.
type box struct{ low, high vec }

func boxAround(centre vec, halfWidth, above, below float64) box {
	return box{vec{centre.x - halfWidth, centre.y - above}, vec{centre.x + halfWidth, centre.y + below}}
}

func (b box) holds(place vec) bool {
	return place.x >= b.low.x && place.x <= b.high.x && place.y >= b.low.y && place.y <= b.high.y
}

func (b box) including(place vec) box {
	return box{vec{min(b.low.x, place.x), min(b.low.y, place.y)}, vec{max(b.high.x, place.x), max(b.high.y, place.y)}}
}

// overlap has no area when the boxes lie apart.
func (b box) overlap(other box) box {
	return box{vec{max(b.low.x, other.low.x), max(b.low.y, other.low.y)}, vec{min(b.high.x, other.high.x), min(b.high.y, other.high.y)}}
}

func (b box) grown(margin float64) box {
	return box{b.low.minus(vec{margin, margin}), b.high.plus(vec{margin, margin})}
}

func clamp(value, low, high float64) float64 { return max(low, min(high, value)) }

// ramp rises from 0 at zero to 1 at one.
func ramp(value, zero, one float64) float64 { return clamp((value-zero)/(one-zero), 0, 1) }

func sigmoid(logit float32) float64 { return 1 / (1 + math.Exp(-float64(logit))) }
