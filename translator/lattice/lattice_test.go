package lattice

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestTwoShortSignsCanBeatOneLongOne(t *testing.T) {
	edges := []Edge{{0, 10, 3}, {5, 10, 2}, {0, 5, 2}, {12, 15, -1}}
	require.Equal(t, []int{2, 1}, Best(edges))
	require.Empty(t, Best(nil))
}

// TestTheSweepsAgreeWithListingEveryPath checks small lattices by brute force.
func TestTheSweepsAgreeWithListingEveryPath(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		edges := make([]Edge, random.IntN(9))
		for i := range edges {
			start := time.Duration(random.IntN(8))
			edges[i] = Edge{start, start + 1 + time.Duration(random.IntN(4)), 2 * random.NormFloat64()}
		}
		through := make([]float64, len(edges))
		var total, best float64
		for path := range 1 << len(edges) {
			score := scoreOf(edges, path)
			total += math.Exp(score)
			best = max(best, score)
			for i := range edges {
				through[i] += float64(path>>i&1) * math.Exp(score)
			}
		}
		require.InDelta(t, math.Log(total), Total(edges), 1e-9)
		for i, share := range Shares(edges) {
			require.InDelta(t, through[i]/total, share, 1e-9)
		}
		found := 0
		for _, i := range Best(edges) {
			found |= 1 << i
		}
		require.InDelta(t, best, scoreOf(edges, found), 1e-9)
	}
}

// scoreOf takes a path as a bit for each edge.
func scoreOf(edges []Edge, path int) (score float64) {
	for i, edge := range edges {
		if path>>i&1 == 0 {
			continue
		}
		score += edge.Score
		for j, other := range edges[:i] {
			if path>>j&1 == 1 && edge.Start < other.End && other.Start < edge.End {
				return math.Inf(-1)
			}
		}
	}
	return score
}

func TestTheMiddleOfAPlaceCountsMost(t *testing.T) {
	place := Edge{Start: 0, End: 90}
	require.InDelta(t, 1, Cover(Edge{Start: -10, End: 100}, place), 1e-9)
	require.Zero(t, Cover(Edge{Start: 90, End: 100}, place))
	require.Greater(t, Cover(Edge{Start: 30, End: 60}, place), 1.5*Cover(Edge{Start: 0, End: 30}, place))
}
