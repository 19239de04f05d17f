// Package lattice finds the likeliest way to cover a sentence's time with overlapping edges, each a guess at one
// word, and says what share of all the ways each edge has. It is the search of a speech recogniser, and knows
// nothing of signs or letters.
//
// A path is any set of edges that do not overlap. Its score is the sum of theirs, so time that no edge covers
// scores 0: that is "no sign".
package lattice

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// Edge is a period that may hold one word.
type Edge struct {
	Start, End time.Duration
	// Score is the log of the odds of the edge against leaving its period empty.
	Score float64
}

// Best returns the indices of the edges on the best path, in order of time.
func Best(edges []Edge) []int {
	s := newSweep(edges)
	scores := s.run(math.Max)
	var path []int
	for done := len(edges); done > 0; {
		if scores[done] == scores[done-1] {
			done--
			continue
		}
		path = append(path, s.order[done-1])
		done = s.before[done-1]
	}
	slices.Reverse(path)
	return path
}

// Total is the log of the summed odds of all paths.
func Total(edges []Edge) float64 {
	return newSweep(edges).run(logSum)[len(edges)]
}

// Shares gives each edge the share of all paths' probability that passes through it.
func Shares(edges []Edge) []float64 {
	reversed := make([]Edge, len(edges))
	for i, edge := range edges {
		reversed[i] = Edge{Start: -edge.End, End: -edge.Start, Score: edge.Score}
	}
	earlier, total := leadUps(edges)
	later, _ := leadUps(reversed)
	shares := make([]float64, len(edges))
	for i, edge := range edges {
		shares[i] = math.Exp(earlier[i] + edge.Score + later[i] - total)
	}
	return shares
}

// Cover says how much of a place an edge covers, from 0 to 1. The middle counts most, because where a word begins
// and ends is always in doubt.
func Cover(edge, place Edge) float64 {
	upTo := func(at time.Duration) float64 {
		part := min(max(float64(at-place.Start)/float64(place.End-place.Start), 0), 1)
		return part * part * (3 - 2*part)
	}
	return upTo(edge.End) - upTo(edge.Start)
}

// leadUps gives for each edge the total of the paths that end before it starts, and then the total of all paths.
func leadUps(edges []Edge) ([]float64, float64) {
	s := newSweep(edges)
	totals := s.run(logSum)
	before := make([]float64, len(edges))
	for rank, index := range s.order {
		before[index] = totals[s.before[rank]]
	}
	return before, totals[len(edges)]
}

// A sweep takes the edges in order of their ends.
type sweep struct {
	edges []Edge
	order []int
	// before counts, for each edge in that order, the edges that end by the time it starts.
	before []int
}

func newSweep(edges []Edge) sweep {
	s := sweep{edges: edges, order: make([]int, len(edges)), before: make([]int, len(edges))}
	for i := range s.order {
		s.order[i] = i
	}
	slices.SortStableFunc(s.order, func(a, b int) int { return cmp.Compare(edges[a].End, edges[b].End) })
	for rank, index := range s.order {
		s.before[rank], _ = slices.BinarySearchFunc(s.order[:rank], edges[index].Start+1, func(other int, start time.Duration) int {
			return cmp.Compare(edges[other].End, start)
		})
	}
	return s
}

// run gives the score of the paths among the first n edges, for each n. join takes the better of two, or both.
func (s sweep) run(join func(a, b float64) float64) []float64 {
	scores := make([]float64, len(s.edges)+1)
	for rank, index := range s.order {
		scores[rank+1] = join(scores[rank], scores[s.before[rank]]+s.edges[index].Score)
	}
	return scores
}

func logSum(a, b float64) float64 {
	return max(a, b) + math.Log1p(math.Exp(-math.Abs(a-b)))
}
