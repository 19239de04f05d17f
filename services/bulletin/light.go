package bulletin

import "image"

// shadowReach is how far away, in pixels, a nearer surface still darkens a pixel. Nothing is lit this close to
// the canvas's edge.
const shadowReach = 9

// light shades the canvas's surfaces into the picture, and returns the box that it changed.
func (c *canvas) light(picture *image.RGBA) image.Rectangle {
	lit := c.bounds.Inset(shadowReach)
	var changed image.Rectangle
	for _, p := range c.drawn {
		if p.In(lit) {
			setColour(picture, p.X, p.Y, c.shade(p.X, p.Y))
			changed = changed.Union(image.Rect(p.X-1, p.Y-1, p.X+2, p.Y+2))
		}
	}
	for _, p := range c.drawn {
		if p.In(lit) && c.onEdge(p.X, p.Y) {
			soften(picture, p.X, p.Y)
		}
	}
	return changed
}

func (c *canvas) shade(x, y int) vec {
	s := c.at(x, y)
	normal := s.normal.unit()
	key := clamp01(normal.dot(vec{-0.28, 0.42, 0.86}))
	brightness := (0.36 + 0.68*key) * (1 - 0.62*c.shadow(x, y))
	// Light that has passed under skin comes out red, so shade takes more from green and blue.
	colour := vec{s.colour.x * (0.1 + 0.9*brightness), s.colour.y * brightness, s.colour.z * brightness}
	gloss := key * key * key * key
	return colour.add(vec{1, 1, 1}.scale(10 * gloss * gloss * gloss))
}

// shadow is how much of a pixel's surroundings stand in front of it, from 0 to 1. It parts one finger from the
// next, and a finger from the palm that it lies on.
func (c *canvas) shadow(x, y int) float64 {
	taps := [...]image.Point{{3, 0}, {-3, 0}, {0, 3}, {0, -3}, {-5, -5}, {5, -5}, {-5, 4}, {4, 4}, {-2, -shadowReach}, {-8, -2}}
	s := c.at(x, y)
	var sum float64
	for _, tap := range taps {
		if other := c.at(x+tap.X, y+tap.Y); other.part != 0 && other.part != s.part {
			sum += clamp01((other.depth - s.depth - 0.02) * 9)
		}
	}
	return sum / float64(len(taps))
}

func (c *canvas) onEdge(x, y int) bool {
	depth := c.at(x, y).depth
	for _, step := range [...]image.Point{{1, 0}, {-1, 0}, {0, 1}, {0, -1}} {
		if other := c.at(x+step.X, y+step.Y); other.part == 0 || depth-other.depth > 0.08 {
			return true
		}
	}
	return false
}

// soften mixes a pixel with its neighbours, which takes the steps out of an outline.
func soften(picture *image.RGBA, x, y int) {
	sum := colourAt(picture, x, y)
	for _, step := range [...]image.Point{{1, 0}, {-1, 0}, {0, 1}, {0, -1}} {
		if p := step.Add(image.Pt(x, y)); p.In(picture.Rect) {
			sum = sum.add(colourAt(picture, p.X, p.Y))
		}
	}
	setColour(picture, x, y, sum.scale(0.2))
}

func colourAt(picture *image.RGBA, x, y int) vec {
	c := picture.RGBAAt(x, y)
	return vec{float64(c.R), float64(c.G), float64(c.B)}
}

func setColour(picture *image.RGBA, x, y int, c vec) {
	pixel := picture.Pix[picture.PixOffset(x, y):]
	pixel[0], pixel[1], pixel[2], pixel[3] = level(c.x), level(c.y), level(c.z), 255
}

func level(v float64) uint8 { return uint8(255*clamp01(v/255) + 0.5) }
