package tracker

import (
	"image"
	"math"
	"slices"
)

const (
	// patchSide makes a finger about one cell wide.
	patchSide = 64
	// patchWidths is the side of a person's patch in shoulder widths, which holds their signing space.
	patchWidths = 2.6
	// cellSamples bounds the pixels that are read along a cell's side.
	cellSamples = 5
)

// A grid is a square of the picture, cut into patchSide cells each way.
type grid struct {
	corner image.Point
	// The side of a cell, in pixels.
	cell int
}

func gridAround(of *body) grid {
	cell := max(2, int(patchWidths*of.width()/patchSide))
	neck, half := of.neck(), cell*patchSide/2
	return grid{corner: image.Pt(int(neck.x)-half, int(neck.y)-half), cell: cell}
}

// centre is the place in the picture of a cell.
func (g grid) centre(column, row int) vec {
	corner := vec{float64(g.corner.X), float64(g.corner.Y)}
	return corner.plus(vec{float64(column) + 0.5, float64(row) + 0.5}.times(float64(g.cell)))
}

// A patch holds the mean brightness of each cell of a square, row by row. A cell beyond the picture is NaN.
type patch struct {
	side  int
	cells []float64
}

func (g grid) sample(picture *image.YCbCr) patch {
	sampled := patch{side: patchSide, cells: make([]float64, patchSide*patchSide)}
	step := (g.cell + cellSamples - 1) / cellSamples
	for at := range sampled.cells {
		corner := g.corner.Add(image.Pt(at%patchSide, at/patchSide).Mul(g.cell))
		cell := image.Rectangle{Min: corner, Max: corner.Add(image.Pt(g.cell, g.cell))}
		if !cell.In(picture.Rect) {
			sampled.cells[at] = math.NaN()
			continue
		}
		sum, count := 0, 0
		for y := cell.Min.Y; y < cell.Max.Y; y += step {
			for x := cell.Min.X; x < cell.Max.X; x += step {
				sum += int(picture.Y[y*picture.YStride+x])
				count++
			}
		}
		sampled.cells[at] = float64(sum) / float64(count)
	}
	return sampled
}

// halved is the patch with half as many cells each way.
func (p patch) halved() patch {
	half := patch{side: p.side / 2, cells: make([]float64, len(p.cells)/4)}
	for at := range half.cells {
		from := at/half.side*2*p.side + at%half.side*2
		half.cells[at] = (p.cells[from] + p.cells[from+1] + p.cells[from+p.side] + p.cells[from+p.side+1]) / 4
	}
	return half
}

// at interpolates the brightness and its slope at a place, in cells. The brightness is NaN where there is none.
func (p patch) at(place vec) (brightness float64, slope vec) {
	last := float64(p.side - 1)
	if inside := place.x >= 0 && place.x < last && place.y >= 0 && place.y < last; !inside {
		return math.NaN(), vec{}
	}
	column, row := int(place.x), int(place.y)
	across, down := place.x-float64(column), place.y-float64(row)
	above, below := p.cells[row*p.side+column:], p.cells[(row+1)*p.side+column:]
	aboveSlope, belowSlope := above[1]-above[0], below[1]-below[0]
	upper, lower := above[0]+across*aboveSlope, below[0]+across*belowSlope
	return upper + down*(lower-upper), vec{aboveSlope + down*(belowSlope-aboveSlope), lower - upper}
}

// sortedNumbers returns the values that are not NaN, in order.
func sortedNumbers(values []float64) []float64 {
	numbers := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	slices.Sort(numbers)
	return numbers
}

// contrast is the range of brightness, without the darkest and the brightest hundredth of the cells.
func (p patch) contrast() float64 {
	var counts [256]int
	known := 0
	for _, cell := range p.cells {
		if !math.IsNaN(cell) {
			counts[int(math.Round(cell))]++
			known++
		}
	}
	levelAt := func(rank int) float64 {
		level := 0
		for ; level < len(counts)-1 && rank >= counts[level]; level++ {
			rank -= counts[level]
		}
		return float64(level)
	}
	if known == 0 {
		return 0
	}
	outliers := known / 100
	return levelAt(known-1-outliers) - levelAt(outliers)
}
