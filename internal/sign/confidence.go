package sign

import "math"

// Evidence is what a sign's confidence is computed from. Training fits the calibration to it.
type Evidence struct {
	// Similarities are the candidates', best first.
	Similarities []float64 `json:"similarities"`
	// Crowd is the mean similarity of the entries that follow the nearest ones.
	Crowd float64 `json:"crowd"`
	// Letter is the similarity of the nearest fingerspelled letter.
	Letter float64 `json:"letter"`
	// Seconds is the stretch's length, with each step counted by its weight.
	Seconds float64 `json:"seconds"`
	// Examples is the number of entries that have the best gloss.
	Examples int `json:"examples"`
}

// enoughExamples is the number beyond which a gloss gains nothing. Few of the training signs have more.
const enoughExamples = 6

// calibration sets the candidates against two rivals: a letter, and a sign that is in no dictionary.
type calibration struct {
	Sharpness float64 `json:"sharpness"`
	Letter    float64 `json:"letter"`
	Unknown   float64 `json:"unknown"`
	Best      float64 `json:"best"`
	Crowd     float64 `json:"crowd"`
	Seconds   float64 `json:"seconds"`
	Examples  float64 `json:"examples"`
}

// chances gives each candidate's probability. What they leave over belongs to the rivals.
func (c calibration) chances(e Evidence) []float64 {
	best := e.Similarities[0]
	total := math.Exp(c.Sharpness*(e.Letter-best)+c.Letter) +
		math.Exp(c.Unknown+c.Best*best+c.Crowd*e.Crowd+c.Seconds*math.Log(min(e.Seconds, wholeSign)))
	total *= math.Pow(float64(min(e.Examples, enoughExamples)), c.Examples)
	chances := make([]float64, len(e.Similarities))
	for i, similarity := range e.Similarities {
		chances[i] = math.Exp(c.Sharpness * (similarity - best))
		total += chances[i]
	}
	for i := range chances {
		chances[i] /= total
	}
	return chances
}
