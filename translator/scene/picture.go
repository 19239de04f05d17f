package scene

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"iter"

	"signwire/translator/scene/internal/ocr"
)

const (
	// The tracker's backdrops are at most 1280 pixels a side.
	largestSide = 2048
	// A cell is a JPEG block, so one that the signer's mask fills is decoded flat.
	cellSide = 8
	// The tracker's mask has this level in all three planes.
	maskLevel     = 128
	maskTolerance = 2
	// Text differs from its ground by more than this, and the noise of two encodings by less.
	textContrast = 48
	// A cell has changed once this many of its pixels have.
	changedPixels = 3
	// The share of a line's box, from top to bottom, that its letters fill.
	letterShare = 0.5
)

// A picture is a decoded backdrop, with a summary of each cell.
type picture struct {
	colour *image.YCbCr
	grey   *image.Gray
	// The rectangle of cells, and the cells row by row.
	grid  image.Rectangle
	cells []cell
}

type cell struct {
	mean, contrast uint8
	// masked is all mask. hidden is masked, or beside that and so perhaps partly masked.
	masked, hidden bool
}

func decodeBackdrop(data []byte) (*image.YCbCr, error) {
	size, err := jpeg.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	if max(size.Width, size.Height) > largestSide {
		return nil, fmt.Errorf("%dx%d is over %d pixels a side", size.Width, size.Height, largestSide)
	}
	decoded, err := jpeg.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	colour, ok := decoded.(*image.YCbCr)
	if !ok {
		return nil, errors.New("it is not a YCbCr JPEG")
	}
	return colour, nil
}

func newPicture(colour *image.YCbCr) *picture {
	p := &picture{
		colour: colour, grey: &image.Gray{Pix: colour.Y, Stride: colour.YStride, Rect: colour.Rect},
		grid: image.Rect(0, 0, colour.Rect.Dx()/cellSide, colour.Rect.Dy()/cellSide),
	}
	for _, at := range p.cellsIn(p.grid) {
		p.cells = append(p.cells, p.summarise(at))
	}
	for i, at := range p.cellsIn(p.grid) {
		if p.cells[i].masked {
			for near := range p.cellsIn(image.Rect(-1, -1, 2, 2).Add(at)) {
				p.cells[near].hidden = true
			}
		}
	}
	return p
}

// cellsIn gives the index and place of each cell in a rectangle of cells.
func (p *picture) cellsIn(area image.Rectangle) iter.Seq2[int, image.Point] {
	area = area.Intersect(p.grid)
	return func(yield func(int, image.Point) bool) {
		for y := area.Min.Y; y < area.Max.Y; y++ {
			for x := area.Min.X; x < area.Max.X; x++ {
				if !yield(y*p.grid.Dx()+x, image.Pt(x, y)) {
					return
				}
			}
		}
	}
}

// cellsUnder gives the index of each cell under a line's letters. The margin of its box is left out,
// since moving pictures may show there.
func (p *picture) cellsUnder(box ocr.Box) []int {
	box.Height = max(cellSide, letterShare*box.Height)
	var under []int
	for i, at := range p.cellsIn(toCells(box.Bounds())) {
		if box.Holds((float64(at.X)+0.5)*cellSide, (float64(at.Y)+0.5)*cellSide) {
			under = append(under, i)
		}
	}
	return under
}

func toCells(pixels image.Rectangle) image.Rectangle {
	return image.Rectangle{pixels.Min.Div(cellSide), pixels.Max.Div(cellSide).Add(image.Pt(1, 1))}
}

func toPixels(cells image.Rectangle) image.Rectangle {
	return image.Rectangle{cells.Min.Mul(cellSide), cells.Max.Mul(cellSide)}
}

func (p *picture) row(at image.Point, row int) []uint8 {
	return p.grey.Pix[p.grey.PixOffset(at.X*cellSide, at.Y*cellSide+row):][:cellSide]
}

func (p *picture) summarise(at image.Point) cell {
	low, high, sum := uint8(255), uint8(0), 0
	for row := range cellSide {
		for _, level := range p.row(at, row) {
			low, high, sum = min(low, level), max(high, level), sum+int(level)
		}
	}
	// Colour is stored in larger blocks, which ring where the mask ends.
	const tint = 4 * maskTolerance
	centre := p.colour.YCbCrAt(at.X*cellSide+cellSide/2, at.Y*cellSide+cellSide/2)
	masked := max(apart(low, maskLevel), apart(high, maskLevel)) <= maskTolerance &&
		max(apart(centre.Cb, maskLevel), apart(centre.Cr, maskLevel)) <= tint
	return cell{mean: uint8(sum / (cellSide * cellSide)), contrast: high - low, masked: masked}
}

func apart(a, b uint8) uint8 { return max(a, b) - min(a, b) }

// differs says whether a cell is not what it is in another picture of the same size.
func (p *picture) differs(other *picture, at image.Point) bool {
	count := 0
	for row := range cellSide {
		now, before := p.row(at, row), other.row(at, row)
		if [cellSide]uint8(now) == [cellSide]uint8(before) {
			continue
		}
		for i, level := range now {
			if apart(level, before[i]) > textContrast/2 {
				count++
			}
		}
	}
	return count >= changedPixels
}
