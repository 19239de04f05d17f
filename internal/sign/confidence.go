package sign

import "math"

// Evidence is what the search found at one place in a sentence. Training fits the calibration to it.
type Evidence struct {
	Start      float64     `json:"start"` // seconds
	Candidates []Candidate `json:"candidates"`
	// Seconds, Crowd and Letter are those of the best stretch.
	Seconds float64 `json:"seconds"`
	Crowd   float64 `json:"crowd"`
	Letter  float64 `json:"letter"`
	// Neighbours counts the other words of the sentence, and Company is the mean share of their best candidates. A
	// likeness is often chance when nothing else that the signer does is like anything.
	Neighbours int     `json:"neighbours"`
	Company    float64 `json:"company"`
}

// Candidate is one word that a place may hold.
type Candidate struct {
	Gloss string `json:"gloss"`
	// Share is its part of the probability of all paths.
	Share      float64 `json:"share"`
	Similarity float64 `json:"similarity"`
	Examples   int     `json:"examples"`
}

// enoughExamples is the number beyond which a sign gains nothing. Few of the training signs have more.
const enoughExamples = 6

// calibration holds the weights that set each candidate against "none of these".
type calibration struct {
	Bias       float64 `json:"bias"`
	Share      float64 `json:"share"`
	Similarity float64 `json:"similarity"`
	Examples   float64 `json:"examples"`
	Seconds    float64 `json:"seconds"`
	Crowd      float64 `json:"crowd"`
	Letter     float64 `json:"letter"`
	Neighbours float64 `json:"neighbours"`
	Company    float64 `json:"company"`
}

// usualCalibration is for a pack that has none.
func usualCalibration() calibration {
	return calibration{Bias: -4, Share: 1, Similarity: 7}
}

func (c calibration) chances(e Evidence) []float64 {
	// One neighbour says less about the signer than five do.
	neighbours := float64(e.Neighbours) / float64(e.Neighbours+1)
	place := c.Bias + c.Seconds*math.Log(min(e.Seconds, wholeSign)) + c.Crowd*e.Crowd + c.Letter*e.Letter +
		neighbours*(c.Neighbours+c.Company*e.Company)
	chances := make([]float64, len(e.Candidates))
	total := 1.0
	for i, each := range e.Candidates {
		examples := math.Log(float64(min(each.Examples, enoughExamples)))
		chances[i] = math.Exp(place + c.Share*math.Log(each.Share) + c.Similarity*each.Similarity + c.Examples*examples)
		total += chances[i]
	}
	for i := range chances {
		chances[i] /= total
	}
	return chances
}
