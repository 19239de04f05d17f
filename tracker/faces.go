package tracker

import (
	"cmp"
	"image"
	"slices"
)

const faceScore = 0.55

type face struct {
	centre       vec
	width, score float64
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
