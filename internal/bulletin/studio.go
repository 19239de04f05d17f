package bulletin

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

const (
	width     = 1280
	height    = 720
	frameRate = 25
	panelEdge = 540 // the headline lies to the left of this, and the figure to the right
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

func newStudio() (*studio, error) {
	bounds := image.Rect(0, 0, width, height)
	s := &studio{
		still:   image.NewRGBA(bounds),
		picture: image.NewRGBA(bounds),
		frame:   image.NewYCbCr(bounds, image.YCbCrSubsampleRatio420),
		canvas:  newCanvas(image.Rect(panelEdge, 0, width, height).Inset(-shadowReach)),
		stale:   bounds,
	}
	paintWall(s.still)
	if err := paintHeadline(s.still); err != nil {
		return nil, err
	}
	drawTorso(s.canvas)
	drawHead(s.canvas)
	s.canvas.light(s.still)
	paintFace(s.still)
	return s, nil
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
		for x := range width {
			colour := vec{20, 34, 66}.mix(vec{10, 18, 38}, float64(y)/height)
			if x >= panelEdge {
				colour = vec{128, 164, 198}.mix(vec{58, 92, 138}, ease(math.Hypot(float64(x-originX), float64(y-280))/620))
			}
			setColour(picture, x, y, colour)
		}
	}
}

// paintHeadline writes the same text whatever is spelled, so that nothing can be read from it.
func paintHeadline(picture *image.RGBA) error {
	typeface, err := opentype.Parse(gobold.TTF)
	if err != nil {
		return fmt.Errorf("read the headline's font: %w", err)
	}
	const margin = 56
	amber, pale := color.RGBA{255, 196, 64, 255}, color.RGBA{176, 194, 222, 255}
	draw.Draw(picture, image.Rect(margin, 164, margin+96, 170), image.NewUniform(amber), image.Point{}, draw.Src)
	for _, line := range []struct {
		text     string
		size     float64
		baseline int
		colour   color.Color
	}{
		{"TEST SIGNAL", 28, 144, amber},
		{"A drawn figure", 56, 250, color.White},
		{"fingerspells", 56, 318, color.White},
		{"Captions are read from", 28, 390, pale},
		{"its hands alone", 28, 428, pale},
	} {
		face, err := opentype.NewFace(typeface, &opentype.FaceOptions{Size: line.size, DPI: 72})
		if err != nil {
			return fmt.Errorf("size the headline's font: %w", err)
		}
		pen := font.Drawer{Dst: picture, Src: image.NewUniform(line.colour), Face: face, Dot: fixed.P(margin, line.baseline)}
		pen.DrawString(line.text)
	}
	return nil
}
