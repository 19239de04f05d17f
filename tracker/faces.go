package tracker

import (
	"cmp"
	"image"
	"math"
	"slices"
)

const (
	faceScore = 0.55
	// smallTile is the side of the finer tiles, as a share of the picture's shorter side.
	// It makes the face in an inset a quarter of the picture high about 18 of the detector's 192 pixels wide.
	smallTile = 0.56
	// tileOverlap keeps a face that lies on a seam whole in one tile.
	tileOverlap = 0.2
	// maxTilesAlong bounds the work on a very long, thin picture.
	maxTilesAlong = 6
)

type face struct {
	centre       vec
	width, score float64
}

// faceTiles covers a picture twice, with large squares and with small ones.
func faceTiles(size vec) []region {
	var tiles []region
	for _, share := range []float64{1, smallTile} {
		side := share * min(size.x, size.y)
		for _, y := range tileCentres(size.y, side) {
			for _, x := range tileCentres(size.x, side) {
				tiles = append(tiles, upright(vec{x, y}, side))
			}
		}
	}
	return tiles
}

func tileCentres(length, side float64) []float64 {
	steps := min(int(math.Ceil((length-side)/(side*(1-tileOverlap)))), maxTilesAlong-1)
	centres := []float64{side / 2}
	for step := 1; step <= steps; step++ {
		centres = append(centres, side/2+(length-side)*float64(step)/float64(steps))
	}
	return centres
}

// findFaces returns the faces in some tiles, each once.
func findFaces(detector network, picture *image.YCbCr, tiles []region) ([]face, error) {
	// The detector has one anchor for each cell of 4 by 4 pixels, and 16 values for each anchor.
	const cell, values = 4, 16
	var found []face
	for _, tile := range tiles {
		detector.load(picture, tile)
		input := detector.Input(0, 0)
		for i, value := range input {
			input[i] = 2*value - 1
		}
		if err := detector.Run(); err != nil {
			return nil, err
		}
		columns := detector.side / cell
		for anchor, logit := range detector.Output(1, 0) {
			if logit < 0 || sigmoid(logit) < faceScore {
				continue
			}
			offsets := detector.Output(0, 0)[anchor*values:]
			x, y := (float32(anchor%columns)+0.5)*cell+offsets[0], (float32(anchor/columns)+0.5)*cell+offsets[1]
			width := float64(offsets[2]) / float64(detector.side) * tile.size
			found = append(found, face{detector.place(tile, []float32{x, y}), width, sigmoid(logit)})
		}
	}
	return distinctFaces(found), nil
}

func distinctFaces(found []face) []face {
	slices.SortFunc(found, func(a, b face) int { return cmp.Compare(b.score, a.score) })
	var kept []face
	for _, next := range found {
		if !slices.ContainsFunc(kept, func(other face) bool {
			return other.centre.distance(next.centre) < 0.6*max(other.width, next.width)
		}) {
			kept = append(kept, next)
		}
	}
	return kept
}
