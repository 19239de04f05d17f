package overlay

import (
	"image"
	"image/color"

	"golang.org/x/image/font"
	"golang.org/x/image/math/fixed"
)

// pen draws straight onto a frame's planes, which saves converting each frame to RGB and back.
type pen struct {
	frame *image.YCbCr
	ink   color.YCbCr
	width int
}

func (p pen) set(at image.Point, ink color.YCbCr) {
	if at.In(p.frame.Rect) {
		chroma := p.frame.COffset(at.X, at.Y)
		p.frame.Y[p.frame.YOffset(at.X, at.Y)], p.frame.Cb[chroma], p.frame.Cr[chroma] = ink.Y, ink.Cb, ink.Cr
	}
}

func (p pen) dot(at image.Point) {
	for y := range p.width {
		for x := range p.width {
			p.set(at.Add(image.Pt(x-p.width/2, y-p.width/2)), p.ink)
		}
	}
}

func (p pen) line(from, to image.Point) {
	way := to.Sub(from)
	steps := max(way.X, -way.X, way.Y, -way.Y, 1)
	for step := range steps + 1 {
		p.dot(from.Add(way.Mul(step).Div(steps)))
	}
}

// label draws a plate in the pen's ink, with the text on it in another.
func (p pen) label(text *image.Alpha, at image.Point, ink color.YCbCr) {
	for y := range text.Rect.Dy() {
		for x := range text.Rect.Dx() {
			cover := int(text.AlphaAt(x, y).A)
			blended := p.ink
			blended.Y = uint8((int(ink.Y)*cover + int(p.ink.Y)*(255-cover)) / 255)
			p.set(at.Add(image.Pt(x, y)), blended)
		}
	}
}

// typeset returns the text's coverage, with a margin around it.
func typeset(face font.Face, text string) *image.Alpha {
	metrics := face.Metrics()
	margin := metrics.Height.Ceil() / 6
	mask := image.NewAlpha(image.Rect(0, 0, font.MeasureString(face, text).Ceil()+4*margin, metrics.Height.Ceil()+2*margin))
	drawer := font.Drawer{Dst: mask, Src: image.Opaque, Face: face, Dot: fixed.P(2*margin, margin+metrics.Ascent.Ceil())}
	drawer.DrawString(text)
	return mask
}
