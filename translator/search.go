package translator

import (
	"math"
	"slices"
	"time"

	"signwire/translator/lattice"
	"signwire/translator/sign"
	"signwire/translator/spelled"
)

const (
	// spellingSlack is how far a spelling's span can reach into the word on either side.
	spellingSlack = 160 * time.Millisecond
	// An edge with less of the probability than this changes no word.
	faintEdge = 1e-4
	// unopposed is the score of a spelling where no sign could be.
	unopposed = 20
)

// A search is the lattice of one sentence. Its first edges are stretches, and the rest are spellings.
type search struct {
	stretches []sign.Stretch
	spellings []*item
	edges     []lattice.Edge
	// shares has each edge's part of the probability of all paths.
	shares []float64
}

// search decides the words of the signing up to a horizon.
func (t *Translator) search(horizon time.Duration) []*place {
	s := &search{}
	favour := t.favour()
	for _, stretch := range t.read.stretches {
		if stretch.End <= horizon {
			stretch = inContext(stretch, favour)
			s.stretches = append(s.stretches, stretch)
			s.edges = append(s.edges, lattice.Edge{Start: stretch.Start, End: stretch.End, Score: stretch.Score})
		}
	}
	spelledUntil := time.Duration(math.MinInt64)
	for _, spelling := range t.read.spellings {
		// Hands on their way into a sign often look like a letter, so the signs alone account for a doubtful one.
		if spelled.IsLoneLetter(spelling.Word) && !spelling.wellRead() {
			continue
		}
		// A letter inside a run of lone letters is already a part of that run.
		if spelling.start < horizon && spelling.end > spelledUntil {
			spelledUntil = spelling.end
			s.spellings = append(s.spellings, spelling)
			s.edges = append(s.edges, s.edgeOf(spelling))
		}
	}
	s.shares = lattice.Shares(s.edges)

	var places []*place
	for _, index := range lattice.Best(s.edges) {
		next := s.placeOf(index)
		if last := len(places) - 1; last >= 0 && next.repeats(places[last]) {
			places[last] = joined(places[last], next)
		} else {
			places = append(places, next)
		}
	}
	return slices.DeleteFunc(slices.Clone(places), func(p *place) bool { return slices.ContainsFunc(places, p.isEdgeOf) })
}

// inContext raises the odds of the signs that the context names. Those that the stretch is not like gain nothing.
func inContext(stretch sign.Stretch, favour func(keywords []string) float64) sign.Stretch {
	total := 1.0
	for _, choice := range stretch.Choices {
		total += choice.Share * (favour(choice.Keywords) - 1)
	}
	if total == 1 {
		return stretch
	}
	stretch.Choices = slices.Clone(stretch.Choices)
	for i, choice := range stretch.Choices {
		stretch.Choices[i].Share *= favour(choice.Keywords) / total
	}
	stretch.Score += math.Log(total)
	return stretch
}

// edgeOf sets a spelling against signs that we lack, over the same time. A known sign then beats it only by as much as
// it is better than those.
func (s *search) edgeOf(spelling *item) lattice.Edge {
	length := max(spelling.end-spelling.start, time.Millisecond)
	slack := min(spellingSlack, length/4)
	edge := lattice.Edge{Start: spelling.start + slack, End: spelling.start + length - slack, Score: unopposed}
	var unknown []lattice.Edge
	for _, stretch := range s.stretches {
		if stretch.Start < edge.End && edge.Start < stretch.End {
			edge.Score = leadOf(spelling.Word)
		}
		if stretch.Start >= edge.Start-slack && stretch.End <= edge.End+slack {
			unknown = append(unknown, lattice.Edge{Start: stretch.Start, End: stretch.End, Score: stretch.Floor})
		}
	}
	edge.Score += lattice.Total(unknown)
	return edge
}

// placeOf makes a place of an edge of the best path.
func (s *search) placeOf(index int) *place {
	edge := s.edges[index]
	if index < len(s.stretches) {
		return s.voted(&place{start: edge.Start, end: edge.End, stretch: s.stretches[index]}, edge)
	}
	spelling := s.spellings[index-len(s.stretches)]
	return s.voted(&place{start: spelling.start, end: spelling.end, spelling: spelling, isSpelled: true}, edge)
}

// voted gives a place what every path has during an edge.
func (s *search) voted(p *place, edge lattice.Edge) *place {
	signed := 1.0
	for i, spelling := range s.spellings {
		at := len(s.stretches) + i
		share := s.shares[at] * lattice.Cover(s.edges[at], edge)
		signed -= share
		if spelling == p.spelling || !p.isSpelled && share > p.spelled {
			p.spelling, p.spelled = spelling, share
		}
	}
	for i, stretch := range s.stretches {
		if share := s.shares[i] * lattice.Cover(s.edges[i], edge); share > faintEdge {
			p.pool(stretch.Choices, share/max(signed, share))
		}
	}
	p.rank()
	return p
}
