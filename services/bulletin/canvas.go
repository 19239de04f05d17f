package bulletin

import (
	"image"
	"math"
)

// Where the studio's origin falls in the picture, and how large a palm is. The hands are drawn a little
// large for the body, because the hand model reads them better.
const (
	originX    = 900
	originY    = 345
	palmPixels = 86
)

// part tells the figure's pieces apart, so that a piece can melt into its neighbour and no other.
type part uint8

// capsule is the shape that a sphere sweeps from a to b while its radius goes from ra to rb.
type capsule struct {
	a, b   vec
	ra, rb float64
	colour vec
	part   part
	// joins is a second part that the capsule melts into, and melt the depth over which it does.
	joins part
	melt  float64
}

// surface is the nearest solid at one pixel.
type surface struct {
	depth  float64
	normal vec
	colour vec
	part   part // zero where there is none
}

// canvas is a z-buffer of capsules, seen without perspective.
type canvas struct {
	bounds   image.Rectangle
	surfaces []surface
	drawn    []image.Point // the pixels that hold a surface
}

func newCanvas(bounds image.Rectangle) *canvas {
	return &canvas{bounds: bounds, surfaces: make([]surface, bounds.Dx()*bounds.Dy())}
}

func (c *canvas) at(x, y int) *surface {
	return &c.surfaces[(y-c.bounds.Min.Y)*c.bounds.Dx()+x-c.bounds.Min.X]
}

func (c *canvas) clear() {
	for _, p := range c.drawn {
		c.at(p.X, p.Y).part = 0
	}
	c.drawn = c.drawn[:0]
}

func toStudio(x, y int) vec {
	return vec{float64(x-originX) * (1.0 / palmPixels), float64(originY-y) * (1.0 / palmPixels), 0}
}

// around is the pixels within a radius of a point.
func around(p vec, radius float64) image.Rectangle {
	x, y, r := originX+int(p.x*palmPixels), originY-int(p.y*palmPixels), int(radius*palmPixels)+2
	return image.Rect(x-r, y-r, x+r, y+r)
}

// draw finds, for each pixel, the sphere of the sweep whose front is nearest to the viewer. At a share t of the
// way from a to b, the square of that sphere's rise over the pixel is the parabola -curve*t*t + 2*drift*t + start.
func (c *canvas) draw(k capsule) {
	axis, widening := k.b.sub(k.a), k.rb-k.ra
	curve := max(axis.x*axis.x+axis.y*axis.y-widening*widening, 1e-6)
	tilt := axis.z / math.Sqrt(curve*(curve+axis.z*axis.z))
	box := around(k.a, k.ra).Union(around(k.b, k.rb)).Intersect(c.bounds)
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			p := toStudio(x, y).sub(k.a)
			drift := p.x*axis.x + p.y*axis.y + k.ra*widening
			middle := drift / curve
			peak := k.ra*k.ra - p.x*p.x - p.y*p.y + drift*middle
			if peak <= 0 {
				continue
			}
			t := clamp01(middle + tilt*math.Sqrt(peak))
			r, dx, dy := k.ra+widening*t, p.x-axis.x*t, p.y-axis.y*t
			if rise := r*r - dx*dx - dy*dy; rise > 0 {
				rise = math.Sqrt(rise)
				c.cover(x, y, &k, k.a.z+axis.z*t+rise, vec{dx, dy, rise}.scale(1/r))
			}
		}
	}
}

func (c *canvas) cover(x, y int, k *capsule, depth float64, normal vec) {
	s := c.at(x, y)
	nearer := depth - s.depth
	switch {
	case s.part == 0:
		c.drawn = append(c.drawn, image.Pt(x, y))
		*s = surface{depth, normal, k.colour, k.part}
	case (s.part == k.part || s.part == k.joins) && math.Abs(nearer) < k.melt:
		share := ease(0.5 + 0.5*nearer/k.melt)
		s.normal, s.colour = s.normal.mix(normal, share), s.colour.mix(k.colour, share)
		if nearer > 0 {
			s.depth, s.part = depth, k.part
		}
	case nearer > 0:
		*s = surface{depth, normal, k.colour, k.part}
	}
}
