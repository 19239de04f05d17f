package bulletin

import "math"

// vec is a point or direction in the studio: x to the viewer's right, y up, z towards the viewer. The origin
// lies between the figure's shoulders, and the unit is a palm, the length from wrist to middle knuckle.
// It also holds a colour: red, green and blue from 0 to 255.
type vec struct{ x, y, z float64 }

func (a vec) add(b vec) vec       { return vec{a.x + b.x, a.y + b.y, a.z + b.z} }
func (a vec) sub(b vec) vec       { return vec{a.x - b.x, a.y - b.y, a.z - b.z} }
func (a vec) scale(k float64) vec { return vec{a.x * k, a.y * k, a.z * k} }
func (a vec) dot(b vec) float64   { return a.x*b.x + a.y*b.y + a.z*b.z }
func (a vec) length() float64     { return math.Sqrt(a.dot(a)) }
func (a vec) unit() vec           { return a.scale(1 / a.length()) }
func (a vec) mirrored() vec       { return vec{-a.x, a.y, a.z} }

func (a vec) mix(b vec, t float64) vec { return a.add(b.sub(a).scale(t)) }

func mix(a, b, t float64) float64 { return a + (b-a)*t }

func clamp01(v float64) float64 {
	switch {
	case v < 0:
		return 0
	case v > 1:
		return 1
	}
	return v
}

// ease starts and ends slowly as t runs from 0 to 1.
func ease(t float64) float64 {
	t = clamp01(t)
	return t * t * (3 - 2*t)
}

// rotate turns the pair (a, b) so that b swings towards a.
func rotate(a, b, degrees float64) (float64, float64) {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	return a*cos + b*sin, b*cos - a*sin
}
