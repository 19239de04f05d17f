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

// The weights for a sign made alone are fitted on strangers, who seldom come as near to an example as its own signer
// does. So each unit of similarity above ownSigner adds ownSignerGain to the log odds. On 300 training clips, nine in
// ten candidates above it were the clip's sign.
const (
	ownSigner     = 0.9
	ownSignerGain = 25
)

// calibration has weights for a sign made alone and for one in a sentence, where its company tells much. A sign with
// few neighbours gets some of each.
type calibration struct {
	Alone    weights `json:"alone"`
	Together weights `json:"together"`
}

// weights set each candidate against "none of these".
type weights struct {
	Bias       float64 `json:"bias"`
	Share      float64 `json:"share"`
	Similarity float64 `json:"similarity"`
	Examples   float64 `json:"examples"`
	Seconds    float64 `json:"seconds"`
	Crowd      float64 `json:"crowd"`
	Letter     float64 `json:"letter"`
	Company    float64 `json:"company"`
}

// usualCalibration is for a pack that has none. It is a rounder and warier copy of the default pack's.
func usualCalibration() calibration {
	return calibration{
		Alone:    weights{Bias: -10, Share: 0.6, Similarity: 13},
		Together: weights{Bias: -6.5, Share: 0.8, Similarity: 6, Company: 7},
	}
}

func (c calibration) chances(e Evidence) []float64 {
	// One neighbour is often the other half of the same sign, so it counts for a quarter. Three count for three quarters.
	squared := float64(e.Neighbours * e.Neighbours)
	together := squared / (squared + 3)
	chances := make([]float64, len(e.Candidates))
	total := 1.0
	for i, each := range e.Candidates {
		alone := c.Alone.logOdds(e, each) + ownSignerGain*max(min(each.Similarity, 1)-ownSigner, 0)
		chances[i] = math.Exp((1-together)*alone + together*c.Together.logOdds(e, each))
		total += chances[i]
	}
	for i := range chances {
		chances[i] /= total
	}
	return chances
}

func (w weights) logOdds(e Evidence, of Candidate) float64 {
	place := w.Bias + w.Seconds*math.Log(min(e.Seconds, wholeSign)) + w.Crowd*e.Crowd + w.Letter*e.Letter + w.Company*e.Company
	examples := math.Log(float64(min(of.Examples, enoughExamples)))
	return place + w.Share*math.Log(of.Share) + w.Similarity*of.Similarity + w.Examples*examples
}
