package translator

import (
	"cmp"
	"math"
	"slices"
	"time"

	"signwire/internal/sign"
	"signwire/translator/lattice"
)

const (
	// spellingSlack is how far a spelling's span can reach into the word on either side.
	spellingSlack = 160 * time.Millisecond
	// A sign that comes again within repeatGap is the same sign, repeated or held.
	repeatGap = time.Second
	// A place is more of its surer neighbour when that neighbour's word has this share in it too.
	echoShare = 0.1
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

// A place is one word's time on the best path, with all that the other paths have there.
type place struct {
	start, end time.Duration
	// spelling is the likeliest one here, and spelled its share. isSpelled says that it is on the best path.
	spelling  *item
	spelled   float64
	isSpelled bool
	// stretch is on the best path, unless the place is spelled.
	stretch sign.Stretch
	// signs has one choice for each word, best first. Its share is of the paths that have no spelling here.
	signs []sign.Choice
}

// search decides the words of the signing up to a horizon.
func (t *Translator) search(horizon time.Duration) []*place {
	s := &search{}
	favour := t.resolver.favour()
	for _, stretch := range t.read.stretches {
		if stretch.End <= horizon {
			stretch = inContext(stretch, favour)
			s.stretches = append(s.stretches, stretch)
			s.edges = append(s.edges, lattice.Edge{Start: stretch.Start, End: stretch.End, Score: stretch.Score})
		}
	}
	spelledUntil := time.Duration(math.MinInt64)
	for _, spelling := range t.read.spellings {
		// A doubtful letter inside a run of lone letters is already a part of that run.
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
	return places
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

// placeOf gathers what every path has during an edge of the best one.
func (s *search) placeOf(index int) *place {
	edge := s.edges[index]
	p := &place{start: edge.Start, end: edge.End, isSpelled: index >= len(s.stretches)}
	if !p.isSpelled {
		p.stretch = s.stretches[index]
	}
	signed := 1.0
	for i, spelling := range s.spellings {
		at := len(s.stretches) + i
		share := s.shares[at] * lattice.Cover(s.edges[at], edge)
		signed -= share
		if at == index || !p.isSpelled && share > p.spelled {
			p.spelling, p.spelled = spelling, share
		}
	}
	if p.isSpelled {
		p.start, p.end = p.spelling.start, p.spelling.end
	}
	for i, stretch := range s.stretches {
		if share := s.shares[i] * lattice.Cover(s.edges[i], edge); share > faintEdge {
			p.pool(stretch.Choices, share/max(signed, share))
		}
	}
	for i := range p.signs {
		p.signs[i].Similarity /= p.signs[i].Share
	}
	slices.SortStableFunc(p.signs, func(a, b sign.Choice) int { return cmp.Compare(b.Share, a.Share) })
	return p
}

// pool adds a stretch's choices to those with the same usual word. Similarities are summed by share, for their mean.
func (p *place) pool(choices []sign.Choice, weight float64) {
	for _, choice := range choices {
		choice.Share *= weight
		choice.Similarity *= choice.Share
		at := p.find(choice.Keywords[0])
		if at < 0 {
			p.signs = append(p.signs, choice)
			continue
		}
		known := p.signs[at]
		if choice.Share > known.Share {
			known, choice = choice, known
		}
		known.Share += choice.Share
		known.Similarity += choice.Similarity
		p.signs[at] = known
	}
}

func (p *place) find(gloss string) int {
	return slices.IndexFunc(p.signs, func(c sign.Choice) bool { return c.Keywords[0] == gloss })
}

// share is that of the place's best word.
func (p *place) share() float64 {
	switch {
	case p.isSpelled:
		return min(p.spelled, probabilityOf(p.spelling.GetConfidence()))
	case len(p.signs) == 0:
		return 0
	default:
		return p.signs[0].Share
	}
}

// repeats says that a place and the one before it are one sign.
func (p *place) repeats(before *place) bool {
	if p.isSpelled || before.isSpelled || p.start-before.end > repeatGap || len(p.signs) == 0 || len(before.signs) == 0 {
		return false
	}
	surer, other := surerFirst(before, p)
	at := other.find(surer.signs[0].Keywords[0])
	return at == 0 || at > 0 && other.signs[at].Share >= echoShare
}

// joined is the surer of two places, over the time of both.
func joined(first, second *place) *place {
	surer, _ := surerFirst(first, second)
	surer.start, surer.end = first.start, second.end
	return surer
}

func surerFirst(a, b *place) (surer, other *place) {
	if b.share() > a.share() {
		return b, a
	}
	return a, b
}
