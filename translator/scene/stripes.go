package scene

import "image"

const (
	// A row through a word of three letters crosses at least three strokes, and so six edges.
	minEdges = 6
	// Those edges lie within this many cells each way, even when the letters are a sixth of a 720p picture high.
	edgeReach = 20
)

// stripedCells marks the cells around which light and dark take turns, as they do along a line of text. The outline of
// a signer's elbows and waist has as much contrast and moves all the time, but it has few edges in a row.
func (p *picture) stripedCells() []bool {
	striped := make([]bool, 0, len(p.cells))
	columns := p.grid.Dx()
	for y := range p.grid.Dy() {
		before := p.edgesBefore(y)
		for x := range columns {
			near := before[min(x+1+edgeReach, columns)] - before[max(x-edgeReach, 0)]
			striped = append(striped, near >= minEdges)
		}
	}
	return striped
}

// edgesBefore counts the edges to the left of each cell, along the middle of a row of cells. An edge is a rise in
// brightness that follows a fall, or a fall that follows a rise.
func (p *picture) edgesBefore(y int) []int {
	before := make([]int, 1, p.grid.Dx()+1)
	edges, rising := 0, false
	// The darkest level since the last fall, or the brightest since the last rise.
	extreme := uint8(255)
	for x := range p.grid.Dx() {
		for _, level := range p.row(image.Pt(x, y), cellSide/2) {
			switch {
			case rising == (level > extreme):
				extreme = level
			case apart(level, extreme) > textContrast/2:
				edges++
				rising = !rising
				extreme = level
			}
		}
		before = append(before, edges)
	}
	return before
}
