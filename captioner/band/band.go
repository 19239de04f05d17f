// Package band draws captions in a band below the picture, where they cover none of the signer.
package band

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"slices"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"signwire/captioner/subtitle"
)

const (
	// The levels of video: white text on black, a grey label, and no colour.
	black, grey, white, colourless = 16, 170, 235, 128

	// These are shares of the band's height. The label is at the top, which leaves a television's overscan some margin.
	labelSize, labelBaseline           = 0.12, 0.14
	textSize, firstBaseline, linePitch = 0.27, 0.44, 0.33
	// The share of the width that a line may take.
	safeWidth = 0.9
	lines     = 2
	minHeight = 32
)

// Height gives the even height of the band for a picture. Its letters are about a fifteenth as high as a wide picture.
func Height(picture image.Point) int { return max(min(picture.Y/4, picture.X/6), minHeight) &^ 1 }

// Band draws the captions of one video. It always says that they are automatic.
type Band struct {
	typeface *opentype.Font
	luma     *image.Gray
	drawn    []string
	stacked  *image.YCbCr
}

// New makes an empty band of a size.
func New(size image.Point) (*Band, error) {
	typeface, err := opentype.Parse(gomedium.TTF)
	if err != nil {
		return nil, fmt.Errorf("read the band's font: %w", err)
	}
	b := &Band{typeface: typeface, luma: image.NewGray(image.Rectangle{Max: size})}
	b.redraw()
	return b, nil
}

// Draw returns the band's luma with the last two of some lines in it. It has no colour. The image is only good until
// the next call, and is drawn again only when the lines change.
func (b *Band) Draw(text []string) *image.Gray {
	text = slices.DeleteFunc(slices.Clone(text), func(line string) bool { return line == subtitle.AutomaticLabel })
	text = text[max(0, len(text)-lines):]
	if !slices.Equal(text, b.drawn) {
		b.drawn = text
		b.redraw()
	}
	return b.luma
}

// Under returns a frame in 4:2:0, as wide as the band, with the band below it. It is only good until the next call.
func (b *Band) Under(frame *image.YCbCr, text []string) *image.YCbCr {
	picture := frame.Rect.Size()
	whole := image.Rect(0, 0, picture.X, picture.Y+b.luma.Rect.Dy())
	if b.stacked == nil || b.stacked.Rect != whole {
		b.stacked = image.NewYCbCr(whole, image.YCbCrSubsampleRatio420)
		for i := range b.stacked.Cb {
			b.stacked.Cb[i], b.stacked.Cr[i] = colourless, colourless
		}
	}
	out := b.stacked
	copyRows(out.Y, out.YStride, frame.Y, frame.YStride, picture.Y)
	copyRows(out.Cb, out.CStride, frame.Cb, frame.CStride, (picture.Y+1)/2)
	copyRows(out.Cr, out.CStride, frame.Cr, frame.CStride, (picture.Y+1)/2)
	luma := b.Draw(text)
	copyRows(out.Y[picture.Y*out.YStride:], out.YStride, luma.Pix, luma.Stride, luma.Rect.Dy())
	return out
}

func copyRows(to []byte, toStride int, from []byte, fromStride, rows int) {
	for y := range rows {
		copy(to[y*toStride:][:toStride], from[y*fromStride:])
	}
}

func (b *Band) redraw() {
	draw.Draw(b.luma, b.luma.Rect, image.NewUniform(color.Gray{Y: black}), image.Point{}, draw.Src)
	b.centre(subtitle.AutomaticLabel, labelSize, labelBaseline, grey)
	for i, line := range b.drawn {
		b.centre(subtitle.Fit(line, b.has), textSize, firstBaseline+float64(i)*linePitch, white)
	}
}

func (b *Band) has(r rune) bool {
	glyph, err := b.typeface.GlyphIndex(nil, r)
	return err == nil && glyph != 0
}

// centre writes one line, in smaller letters if it would be too wide.
func (b *Band) centre(line string, size, baseline float64, level uint8) {
	width, height := float64(b.luma.Rect.Dx()), float64(b.luma.Rect.Dy())
	pen := font.Drawer{Dst: b.luma, Src: image.NewUniform(color.Gray{Y: level}), Face: b.face(size * height)}
	excess := float64(pen.MeasureString(line).Ceil()) / (safeWidth * width)
	if excess > 1 {
		pen.Face = b.face(size * height / excess)
	}
	pen.Dot = fixed.P((b.luma.Rect.Dx()-pen.MeasureString(line).Round())/2, int(baseline*height))
	pen.DrawString(line)
}

func (b *Band) face(pixels float64) font.Face {
	face, _ := opentype.NewFace(b.typeface, &opentype.FaceOptions{Size: pixels, DPI: 72}) // It has no way to fail.
	return face
}
