package spelled

import "math"

const (
	// Marks both ends of a word.
	edge      = symbolCount
	modelSize = symbolCount + 1
	// Of the spellings in no list, this share are initials, whose letters follow no pattern.
	initialsShare = 0.25
	// Each further initial is this much less likely.
	initialsDecay = 0.4
	// How many sightings the estimate from one letter is worth beside the estimate from two.
	smoothing = 10
)

// letterModel says how much a string looks like a word or a name, from each letter and the two before it.
// It is what lets an unlisted name beat a listed word that fits less well.
type letterModel [modelSize][modelSize][modelSize]float32

func newLetterModel(entries []entry) *letterModel {
	var model letterModel
	var pairs [modelSize][modelSize]float32
	for _, e := range entries {
		eachTriple(e.key, func(a, b, c int) {
			model[a][b][c]++
			pairs[b][c]++
		})
	}
	for b := range modelSize {
		afterOne := sum(pairs[b][:])
		for a := range modelSize {
			afterTwo := sum(model[a][b][:])
			for c := range modelSize {
				fallback := (pairs[b][c] + 1) / (afterOne + modelSize)
				model[a][b][c] = (model[a][b][c] + smoothing*fallback) / (afterTwo + smoothing)
			}
		}
	}
	return &model
}

func (m *letterModel) probability(key string) float64 {
	asName := 1.0
	eachTriple(key, func(a, b, c int) { asName *= float64(m[a][b][c]) })
	asInitials := (1 - initialsDecay) / initialsDecay * math.Pow(initialsDecay/26, float64(len(key)))
	return (1-initialsShare)*asName + initialsShare*asInitials
}

func eachTriple(key string, visit func(a, b, c int)) {
	a, b := edge, edge
	for i := range len(key) {
		c := symbolOf(key[i])
		visit(a, b, c)
		a, b = b, c
	}
	visit(a, b, edge)
}

func sum(values []float32) (total float32) {
	for _, value := range values {
		total += value
	}
	return total
}
