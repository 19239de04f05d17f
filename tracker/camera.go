package tracker

import "math"

const (
	// The fit starts on a patch of coarsestSide, by trying every pan of up to maxPan cells, which is a shoulder width.
	coarsestSide = 16
	maxPan       = 6
	// The finest patch costs the most, and has the least left to correct.
	coarseSteps, finestSteps = 5, 2
	// outlierLevel is the difference in brightness at which a cell counts for half, so that hands and straps do not pull the fit.
	outlierLevel = 8
	// damping keeps a patch without detail from being fitted to its noise.
	damping = 1
)

// The terms of a cameraMove.
const (
	panAcross = iota
	panDown
	zoom
	roll
	gain
	lift
	moveTerms
)

// A cameraMove is what can be done to a still picture: a pan, a zoom, a roll and a fade. The zero value does nothing.
// The pan is in halves of a patch's side, so a move holds for a patch of any number of cells.
type cameraMove [moveTerms]float64

// fitCameraMove finds the move that best explains how one patch became another, by Lucas-Kanade from coarse to fine.
func fitCameraMove(before, now patch) cameraMove {
	var move cameraMove
	if now.side > coarsestSide {
		move = fitCameraMove(before.halved(), now.halved())
	} else {
		move = bestPan(before, now)
	}
	steps := coarseSteps
	if now.side == patchSide {
		steps = finestSteps
	}
	for range steps {
		move = move.refined(before, now)
	}
	return move
}

// bestPan is the pan by whole cells that leaves the least mean difference.
func bestPan(before, now patch) cameraMove {
	var best cameraMove
	least, half := math.Inf(1), float64(now.side)/2
	for down := -maxPan; down <= maxPan; down++ {
		for across := -maxPan; across <= maxPan; across++ {
			var sum, count float64
			for row := max(0, -down); row < min(now.side, now.side-down); row++ {
				for column := max(0, -across); column < min(now.side, now.side-across); column++ {
					difference := before.cells[(row+down)*now.side+column+across] - now.cells[row*now.side+column]
					if !math.IsNaN(difference) {
						sum += math.Abs(difference)
						count++
					}
				}
			}
			if sum/count < least {
				least, best = sum/count, cameraMove{panAcross: float64(across) / half, panDown: float64(down) / half}
			}
		}
	}
	return best
}

// compare gives what the move leaves unexplained in one cell of now, the slope of brightness there, and the cell's
// place from the middle of the patch. The difference is NaN if either patch lacks the cell.
func (m cameraMove) compare(before, now patch, at int) (difference float64, slope, place vec) {
	half := float64(now.side) / 2
	middle := vec{half - 0.5, half - 0.5}
	place = vec{float64(at % now.side), float64(at / now.side)}.minus(middle)
	source := place.times(1 + m[zoom]).plus(vec{-place.y, place.x}.times(m[roll])).plus(vec{m[panAcross], m[panDown]}.times(half))
	brightness, slope := before.at(source.plus(middle))
	return brightness - (1+m[gain])*now.cells[at] - m[lift], slope, place
}

// refined takes one Gauss-Newton step.
func (m cameraMove) refined(before, now patch) cameraMove {
	// The normal equations, with their right-hand side as the last column.
	var equations [moveTerms][moveTerms + 1]float64
	half := float64(now.side) / 2
	for at, brightness := range now.cells {
		difference, slope, place := m.compare(before, now, at)
		if math.IsNaN(difference) {
			continue
		}
		terms := [moveTerms + 1]float64{
			slope.x * half, slope.y * half, slope.dot(place), slope.dot(vec{-place.y, place.x}), -brightness, -1, -difference,
		}
		weight := 1 / (1 + difference*difference/(outlierLevel*outlierLevel))
		for row := range equations {
			for column, term := range terms {
				equations[row][column] += weight * terms[row] * term
			}
		}
	}
	// The damped matrix is positive definite, so Gauss-Jordan elimination needs no pivoting.
	for row := range equations {
		equations[row][row] += damping
	}
	for pivot := range equations {
		for row := range equations {
			if row == pivot {
				continue
			}
			factor := equations[row][pivot] / equations[pivot][pivot]
			for column := range equations[row] {
				equations[row][column] -= factor * equations[pivot][column]
			}
		}
	}
	for term := range m {
		m[term] += equations[term][moveTerms] / equations[term][term]
	}
	return m
}
