package sign

import (
	"math"
	"slices"
	"time"
)

const (
	shortestSign = 160 * time.Millisecond
	longestSign  = 1600 * time.Millisecond
)

// These were tuned on training signers whom the encoder had not seen, with their signs alone and run together.
const (
	// sharpness turns similarities into the log odds of one sign against another.
	sharpness = 16
	// A sign that we lack is as likely as an entry of this similarity.
	unknownSimilarity = 0.5
	// A stretch of a second scores gain for each unit of similarity above noSign, and pays signCost, so that a sign is
	// not read as two. The gain goes with a power of the length: at 1 a long stretch swallows two signs, and at a
	// third a sign falls into pieces that are each like something else.
	gain        = 28
	lengthPower = 0.75
	noSign      = 0.46
	signCost    = 0.8
	// Short signs are nearly all common words. Rarity counts 1 + haste times in the shortest, and once from wholeSign up.
	haste     = 0.3
	wholeSign = 0.7 // seconds
)

// Stretch is a period that may hold one sign.
type Stretch struct {
	Start, End time.Duration
	// Seconds is its length, with each moment counted by how much it tells about a sign.
	Seconds float64
	// Score is the log of the odds that it is one sign and not the way between two. Floor is what it would score if
	// nothing in the dictionary were like it.
	Score, Floor float64
	// Choices are the nearest signs, best first. What their shares leave over belongs to a sign that we lack.
	Choices []Choice
	// Crowd is the similarity of the entries that follow the nearest ones, and Letter that of the nearest letter.
	Crowd, Letter float64
}

// Choice is one sign that a stretch may be.
type Choice struct {
	// Keywords are the sign's English words, the usual one first. They must not be changed.
	Keywords []string
	// Language is that of the nearest example.
	Language string
	// Share is the probability of this sign, if the stretch is one sign.
	Share      float64
	Similarity float64
	// Examples counts the sign's entries.
	Examples int
}

type comparedStep struct {
	step
	products []float32
}

// window holds the latest steps of signing, as far back as a sign can reach.
type window struct {
	index    *index
	interval time.Duration
	steps    []comparedStep
}

// add takes a step of signing, and gives the stretches that end with it.
func (w *window) add(next step) []Stretch {
	end := next.Time + w.interval
	w.steps = slices.DeleteFunc(w.steps, func(old comparedStep) bool { return end-old.Time > longestSign })
	w.steps = append(w.steps, comparedStep{next, w.index.products(next.Values)})

	var stretches []Stretch
	embedding := make([]float32, len(next.Values))
	products := make([]float32, len(w.index.entries))
	seconds := 0.0
	for _, first := range slices.Backward(w.steps) {
		addTo(embedding, first.Values)
		addTo(products, first.products)
		seconds += float64(first.weight) * w.interval.Seconds()
		size := length(embedding)
		if end-first.Time < shortestSign || size == 0 || w.index.signs == 0 {
			continue
		}
		stretch := Stretch{Start: first.Time, End: end, Seconds: seconds}
		w.compare(&stretch, products, size)
		stretches = append(stretches, stretch)
	}
	return stretches
}

// compare fills in what a stretch looks like, from its products with the entries and the length of its embedding.
func (w *window) compare(stretch *Stretch, products []float32, size float32) {
	rarityWeight := 1 + haste*max(0, 1-stretch.Seconds/wholeSign)
	matches := w.index.nearest(products, size, float32(rarityWeight))
	stretch.Letter = float64(w.index.nearestLetter(products, size))
	crowd := matches[len(matches)/2:]
	for _, each := range crowd {
		stretch.Crowd += float64(each.similarity) / float64(len(crowd))
	}

	signs := bestOfEachSign(matches)
	stretch.Choices = make([]Choice, len(signs))
	total := 1.0
	for i, each := range signs {
		odds := math.Exp(sharpness * (float64(each.score) - unknownSimilarity))
		total += odds
		stretch.Choices[i] = Choice{
			Keywords: each.keywords, Language: each.language, Share: odds,
			Similarity: each.likeness(), Examples: w.index.examples[each.sign],
		}
	}
	for i := range stretch.Choices {
		stretch.Choices[i].Share /= total
	}
	slope := gain * math.Pow(stretch.Seconds, lengthPower)
	stretch.Floor = slope*(unknownSimilarity-noSign) - signCost
	stretch.Score = stretch.Floor + slope*math.Log(total)/sharpness
}
