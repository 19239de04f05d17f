package tracker

import (
	"bytes"
	"image"
)

const (
	// thumbnailSide leaves the hand in an inset a quarter of the picture high about six cells wide.
	thumbnailSide = 320
	// noiseLevel is the change in a cell's brightness that compression and sensor noise stay under.
	noiseLevel = 14
	// cutShare is the share of cells that change at a cut. Hands close to a webcam change up to a third.
	cutShare = 0.45
)

// motion compares each frame with the one before, in a thumbnail.
type motion struct {
	cell, columns, rows int
	thumbnail           []byte
	// differs has a 1 for each cell that the last frame changed.
	differs []byte
}

func (m *motion) update(picture *image.YCbCr) {
	width, height := picture.Rect.Dx(), picture.Rect.Dy()
	first := m.thumbnail == nil
	if first {
		m.cell = (max(width, height) + thumbnailSide - 1) / thumbnailSide
		m.columns, m.rows = width/m.cell, height/m.cell
		m.thumbnail, m.differs = make([]byte, m.columns*m.rows), make([]byte, m.columns*m.rows)
	}
	cell, half := m.cell, m.cell/2
	for row := range m.rows {
		upper, lower := picture.Y[row*cell*picture.YStride:][:width], picture.Y[(row*cell+half)*picture.YStride:][:width]
		levels, differs := m.thumbnail[row*m.columns:][:m.columns], m.differs[row*m.columns:][:m.columns]
		for column, before := range levels {
			x := column * cell
			level := (uint(upper[x]) + uint(upper[x+half]) + uint(lower[x]) + uint(lower[x+half])) / 4
			// A fall of more than noiseLevel wraps round to a large number.
			var mark byte
			if level-uint(before)+noiseLevel > 2*noiseLevel {
				mark = 1
			}
			levels[column], differs[column] = byte(level), mark
		}
	}
	if first {
		clear(m.differs)
	}
}

// changed is the share of a box that differs from the last frame.
func (m *motion) changed(within box) float64 {
	changed, all := m.count(within)
	return float64(changed) / float64(max(all, 1))
}

// count gives the cells of a box that differ from the last frame, and all its cells.
func (m *motion) count(within box) (changed, all int) {
	cell := float64(m.cell)
	column0, column1 := max(0, int(within.low.x/cell)), min(m.columns, int(within.high.x/cell)+1)
	row0, row1 := max(0, int(within.low.y/cell)), min(m.rows, int(within.high.y/cell)+1)
	if column0 >= column1 || row0 >= row1 {
		return 0, 0
	}
	for row := row0; row < row1; row++ {
		changed += bytes.Count(m.differs[row*m.columns:][column0:column1], []byte{1})
	}
	return changed, (column1 - column0) * (row1 - row0)
}
