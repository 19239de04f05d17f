package tracker

import "image"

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
	now, before         []int16
}

func (m *motion) update(picture *image.YCbCr) {
	width, height := picture.Rect.Dx(), picture.Rect.Dy()
	first := m.now == nil
	if first {
		m.cell = (max(width, height) + thumbnailSide - 1) / thumbnailSide
		m.columns, m.rows = width/m.cell, height/m.cell
		m.now, m.before = make([]int16, m.columns*m.rows), make([]int16, m.columns*m.rows)
	}
	m.now, m.before = m.before, m.now
	half := m.cell / 2
	for row := range m.rows {
		upper, lower := picture.Y[row*m.cell*picture.YStride:], picture.Y[(row*m.cell+half)*picture.YStride:]
		for column := range m.columns {
			x := column * m.cell
			m.now[row*m.columns+column] = (int16(upper[x]) + int16(upper[x+half]) + int16(lower[x]) + int16(lower[x+half])) / 4
		}
	}
	if first {
		copy(m.before, m.now)
	}
}

// changed is the share of a box that differs from the last frame.
func (m *motion) changed(within box) float64 {
	cell := float64(m.cell)
	column0, column1 := max(0, int(within.low.x/cell)), min(m.columns, int(within.high.x/cell)+1)
	row0, row1 := max(0, int(within.low.y/cell)), min(m.rows, int(within.high.y/cell)+1)
	if column0 >= column1 || row0 >= row1 {
		return 0
	}
	count := 0
	for row := row0; row < row1; row++ {
		for at := row*m.columns + column0; at < row*m.columns+column1; at++ {
			if change := m.now[at] - m.before[at]; change > noiseLevel || change < -noiseLevel {
				count++
			}
		}
	}
	return float64(count) / float64((column1-column0)*(row1-row0))
}
