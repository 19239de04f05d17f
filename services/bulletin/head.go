package bulletin

import (
	"image"
	"math"
)

const eyeLine = 1.72

func drawHead(c *canvas) {
	hair := func(a, b vec, ra, rb float64) {
		c.draw(capsule{a: a, b: b, ra: ra, rb: rb, colour: vec{74, 48, 36}, part: hairPart, melt: 0.25})
	}
	face := func(a, b vec, ra, rb, melt float64) {
		c.draw(capsule{a: a, b: b, ra: ra, rb: rb, colour: skin(), part: facePart, melt: melt})
	}
	hair(vec{0, 2.04, -0.05}, vec{0, 1.29, -0.75}, 0.93, 0.95)
	hair(vec{0.15, 2.54, 0.55}, vec{-0.66, 2.12, 0.38}, 0.3, 0.22)
	for _, side := range []float64{-1, 1} {
		hair(vec{0.7 * side, 2.04, 0}, vec{0.76 * side, 0.89, -0.1}, 0.24, 0.25)
	}
	face(vec{0, 1.92, 0.2}, vec{0, 1.46, 0.25}, 0.76, 0.7, 0.1)
	face(vec{0, 1.44, 0.27}, vec{0, 1.04, 0.45}, 0.69, 0.46, 0.2)
	face(vec{0, 1.74, 0.9}, vec{0, 1.38, 1}, 0.06, 0.1, 0.12)
	face(vec{-0.08, 1.34, 0.93}, vec{0.08, 1.34, 0.93}, 0.075, 0.075, 0.08)
}

// paintFace adds the features to a head that is already shaded.
func paintFace(picture *image.RGBA) {
	for _, side := range []float64{-1, 1} {
		eye := vec{0.31 * side, eyeLine, 0}
		for _, d := range []dab{
			{at: eye.add(vec{0, 0.03, 0}), w: 0.26, h: 0.17, blur: 1, colour: vec{150, 98, 80}, strength: 0.5},
			{at: vec{0.43 * side, 1.32, 0}, w: 0.27, h: 0.22, blur: 1, colour: vec{222, 122, 110}, strength: 0.3},
			{at: eye.add(vec{0.02 * side, 0.2, 0}), w: 0.21, h: 0.036, arch: 0.05, blur: 0.6, colour: vec{66, 42, 32}, strength: 0.95},
			{at: eye.add(vec{0, 0.02, 0}), w: 0.175, h: 0.068, arch: 0.02, blur: 0.25, colour: vec{48, 30, 26}, strength: 1},
			{at: eye.add(vec{0, -0.005, 0}), w: 0.145, h: 0.058, arch: 0.008, blur: 0.25, colour: vec{232, 224, 218}, strength: 1},
			{at: eye.add(vec{0, 0.005, 0}), w: 0.068, h: 0.068, blur: 0.2, colour: vec{76, 52, 36}, strength: 1},
			{at: eye.add(vec{0, 0.005, 0}), w: 0.034, h: 0.034, blur: 0.3, colour: vec{14, 12, 12}, strength: 1},
			{at: eye.add(vec{-0.022, 0.026, 0}), w: 0.018, h: 0.018, blur: 0.6, colour: vec{255, 255, 255}, strength: 0.9},
			{at: vec{0.075 * side, 1.29, 0}, w: 0.048, h: 0.026, blur: 0.8, colour: vec{96, 52, 42}, strength: 0.8},
		} {
			d.paint(picture)
		}
	}
	for _, d := range []dab{
		{at: vec{0, 0.99, 0}, w: 0.23, h: 0.066, arch: -0.06, blur: 0.35, colour: vec{196, 104, 100}, strength: 0.95},
		{at: vec{0, 1.065, 0}, w: 0.25, h: 0.042, arch: -0.015, blur: 0.35, colour: vec{172, 84, 84}, strength: 0.95},
		{at: vec{0, 1.03, 0}, w: 0.28, h: 0.016, arch: -0.05, blur: 0.6, colour: vec{92, 40, 40}, strength: 0.9},
	} {
		d.paint(picture)
	}
}

// dab is a soft ellipse of paint, with half-axes w and h. Its ends hang below its middle by arch.
type dab struct {
	at, colour     vec
	w, h, arch     float64
	blur, strength float64
}

func (d dab) paint(picture *image.RGBA) {
	box := around(d.at, max(d.w, d.h))
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			p := toStudio(x, y).sub(d.at)
			across := p.x / d.w
			cover := ease((1 - math.Hypot(across, (p.y+d.arch*across*across)/d.h)) / d.blur)
			setColour(picture, x, y, colourAt(picture, x, y).mix(d.colour, cover*d.strength))
		}
	}
}
