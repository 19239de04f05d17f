package tracker

import (
	"math"
	"slices"
)

const (
	// smallTile is the side of the finer tiles, as a share of the picture's shorter side.
	// It makes the face in an inset a quarter of the picture high about 18 of the detector's 192 pixels wide.
	smallTile = 0.56
	// tileOverlap keeps a face that lies on a seam whole in one tile.
	tileOverlap = 0.2
	// maxTilesAlong bounds the work on a very long, thin picture.
	maxTilesAlong = 6
	// A tile gains idleNeed with each frame, and up to 1 more when something unknown moves in it.
	idleNeed   = 0.02
	urgentNeed = 3
)

// faceSearch decides which part of the picture to search for faces next.
type faceSearch struct {
	tiles []region
	need  []float64
	// stirred is set when something unknown has moved since the last tile was taken.
	stirred bool
}

// newFaceSearch covers a picture twice, with large squares and with small ones.
func newFaceSearch(size vec) faceSearch {
	var tiles []region
	for _, share := range []float64{1, smallTile} {
		side := share * min(size.x, size.y)
		for _, y := range tileCentres(size.y, side) {
			for _, x := range tileCentres(size.x, side) {
				tiles = append(tiles, upright(vec{x, y}, side))
			}
		}
	}
	return faceSearch{tiles: tiles, need: make([]float64, len(tiles))}
}

func tileCentres(length, side float64) []float64 {
	steps := min(int(math.Ceil((length-side)/(side*(1-tileOverlap)))), maxTilesAlong-1)
	centres := []float64{side / 2}
	for step := 1; step <= steps; step++ {
		centres = append(centres, side/2+(length-side)*float64(step)/float64(steps))
	}
	return centres
}

// note raises the need of the tiles in which something moved that is none of the known people.
func (s *faceSearch) note(moved *motion, known []box) {
	for i, tile := range s.tiles {
		area := box{tile.centre, tile.centre}.grown(tile.size / 2)
		unknown, all := moved.count(area)
		for _, person := range known {
			theirs, _ := moved.count(area.overlap(person))
			unknown -= theirs
		}
		stir := ramp(float64(unknown)/float64(max(all, 1)), 0.001, 0.02)
		s.need[i] += idleNeed + stir
		s.stirred = s.stirred || stir > 0
	}
}

func (s *faceSearch) urgent() bool { return slices.Max(s.need) >= urgentNeed }

func (s *faceSearch) next() region {
	neediest := slices.Index(s.need, slices.Max(s.need))
	s.need[neediest] = 0
	s.stirred = false
	return s.tiles[neediest]
}
