package bulletin

import (
	"image"
	"image/draw"
	"math"
)

const (
	width     = 1280
	height    = 720
	frameRate = 25
	panelEdge = 540 // the text lies to the left of this, and the figure to the right
)

// studio draws frames. Only the arms move, so the rest is drawn once and each frame redraws the box they cover.
type studio struct {
	still   *image.RGBA
	picture *image.RGBA
	frame   *image.YCbCr
	canvas  *canvas
	stale   image.Rectangle // where the picture differs from the still
	shown   pose
}

func newStudio() *studio {
	bounds := image.Rect(0, 0, width, height)
	s := &studio{
		still:   image.NewRGBA(bounds),
		picture: image.NewRGBA(bounds),
		frame:   image.NewYCbCr(bounds, image.YCbCrSubsampleRatio420),
		canvas:  newCanvas(image.Rect(panelEdge, 0, width, height).Inset(-shadowReach)),
		stale:   bounds,
	}
	paintWall(s.still)
	drawTorso(s.canvas)
	drawHead(s.canvas)
	s.canvas.light(s.still)
	paintFace(s.still)
	return s
}

// show changes the text beside the figure.
func (s *studio) show(story Story) error {
	s.stale, s.shown = s.still.Rect, pose{}
	return paintPanel(s.still, story)
}

// draw returns the frame for a pose. It is valid until the next call.
func (s *studio) draw(p pose) *image.YCbCr {
	if p == s.shown {
		return s.frame
	}
	draw.Draw(s.picture, s.stale, s.still, s.stale.Min, draw.Src)
	s.canvas.clear()
	drawArm(s.canvas, p.base)
	drawArm(s.canvas, p.dominant)
	arms := s.canvas.light(s.picture)
	s.convert(arms.Union(s.stale).Intersect(s.picture.Rect))
	s.stale, s.shown = arms, p
	return s.frame
}

// convert copies a box of the picture into the frame, as BT.601 with video levels (luma from 16 to 235).
func (s *studio) convert(box image.Rectangle) {
	for y := box.Min.Y &^ 1; y < box.Max.Y; y += 2 {
		for x := box.Min.X &^ 1; x < box.Max.X; x += 2 {
			var r, g, b int
			for i := range 4 {
				px, py := x+i&1, y+i>>1
				c := s.picture.Pix[py*s.picture.Stride+4*px:][:3]
				s.frame.Y[py*s.frame.YStride+px] = uint8(16 + (66*int(c[0])+129*int(c[1])+25*int(c[2])+128)>>8)
				r, g, b = r+int(c[0]), g+int(c[1]), b+int(c[2])
			}
			at := y/2*s.frame.CStride + x/2
			s.frame.Cb[at] = uint8(128 + (112*b-38*r-74*g+512)>>10)
			s.frame.Cr[at] = uint8(128 + (112*r-94*g-18*b+512)>>10)
		}
	}
}

func paintWall(picture *image.RGBA) {
	for y := range height {
		for x := panelEdge; x < width; x++ {
			away := math.Hypot(float64(x-originX), float64(y-280))
			setColour(picture, x, y, vec{128, 164, 198}.mix(vec{58, 92, 138}, ease(away/620)))
		}
	}
}
