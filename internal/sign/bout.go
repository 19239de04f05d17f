package sign

import (
	"cmp"
	"math"
	"slices"
	"time"
)

const (
	shortestSign = 240 * time.Millisecond
	longestSign  = 2400 * time.Millisecond
	// wholeSign is the weighted length, in seconds, beyond which a stretch gains nothing by being longer.
	wholeSign = 0.7
	// A part of a sign can match some entry better than the whole sign matches its own. lengthBonus is the similarity
	// that a stretch is granted for being e times as long, and idleCost what it loses for each second, so that it
	// ends when the sign does. Both were chosen on held-out training signers, with clips alone and joined.
	lengthBonus = 0.1
	idleCost    = 0.04
)

// A stretch is a run of steps that may be one sign.
type stretch struct {
	interval
	seconds float64 // with each step counted by its weight
	rank    float64
	// reading is filled in once the stretch has been picked.
	reading *reading
}

type comparedStep struct {
	step
	products []float32
}

// bout holds the signing that has not been given out yet, and every stretch of it.
type bout struct {
	index     *index
	interval  time.Duration
	steps     []comparedStep
	stretches []*stretch
}

// add takes a step of signing, and ranks the stretches that end with it.
func (b *bout) add(next step) {
	b.steps = append(b.steps, comparedStep{next, b.index.products(next.Values)})
	embedding, products := make([]float32, len(next.Values)), make([]float32, len(b.index.entries))
	end, seconds := next.Time+b.interval, 0.0
	for i, first := range slices.Backward(b.steps) {
		if end-first.Time > longestSign {
			break
		}
		addTo(embedding, first.Values)
		addTo(products, first.products)
		seconds += float64(first.weight) * b.interval.Seconds()
		size := length(embedding)
		if time.Duration(len(b.steps)-i)*b.interval < shortestSign || size == 0 {
			continue
		}
		rank := float64(b.index.best(products, size)) +
			lengthBonus*math.Log(min(seconds, wholeSign)) - idleCost*(end-first.Time).Seconds()
		b.stretches = append(b.stretches, &stretch{interval: interval{first.Time, end}, seconds: seconds, rank: rank})
	}
}

// pick returns the best stretch, the best that does not overlap it, and so on, in order of time.
func (b *bout) pick() []*stretch {
	var picked []*stretch
	for left := slices.Clone(b.stretches); len(left) > 0; {
		best := slices.MaxFunc(left, byRank)
		picked = append(picked, best)
		left = slices.DeleteFunc(left, func(s *stretch) bool { return s.start < best.end && best.start < s.end })
	}
	slices.SortFunc(picked, func(a, b *stretch) int { return cmp.Compare(a.start, b.start) })
	return picked
}

func byRank(a, b *stretch) int { return cmp.Compare(a.rank, b.rank) }

// compare returns a stretch's embedding, of length 1, and its similarity to every entry.
func (b *bout) compare(of *stretch) (embedding, similarities []float32) {
	embedding, similarities = make([]float32, len(b.steps[0].Values)), make([]float32, len(b.index.entries))
	for _, each := range b.steps {
		if of.start <= each.Time && each.Time < of.end {
			addTo(embedding, each.Values)
			addTo(similarities, each.products)
		}
	}
	size := length(embedding)
	divide(embedding, size)
	divide(similarities, size)
	return embedding, similarities
}

// forget drops what starts before a time.
func (b *bout) forget(until time.Duration) {
	b.steps = slices.DeleteFunc(b.steps, func(s comparedStep) bool { return s.Time < until })
	b.stretches = slices.DeleteFunc(b.stretches, func(s *stretch) bool { return s.start < until })
}
