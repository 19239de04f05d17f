package translator

import (
	"cmp"
	"slices"
	"time"

	"signwire/translator/sign"
	"signwire/translator/spelled"
)

const (
	// The hands take up to spellingEdge to form a word's first letter, and to let go of its last.
	spellingEdge = 240 * time.Millisecond
	// A sign that comes again within repeatGap is the same sign, repeated or held.
	repeatGap = time.Second
	// A place is more of its surer neighbour when that neighbour's word has this share in it too.
	echoShare = 0.1
)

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

// rank ends the pooling.
func (p *place) rank() {
	for i := range p.signs {
		p.signs[i].Similarity /= p.signs[i].Share
	}
	slices.SortStableFunc(p.signs, func(a, b sign.Choice) int { return cmp.Compare(b.Share, a.Share) })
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
	case p.isSpelled && spelled.IsLoneLetter(p.spelling.Word):
		// It is usually a sign that we lack.
		return 0
	case p.isSpelled:
		return min(p.spelled, float64(p.spelling.GetConfidence()))
	case len(p.signs) == 0:
		return 0
	default:
		return p.signs[0].Share
	}
}

// isEdgeOf says that a place is only the hands' way into a spelled word, or out of it.
func (p *place) isEdgeOf(other *place) bool {
	return other.isSpelled && !p.isSpelled && p.start >= other.start-spellingEdge && p.end <= other.end+spellingEdge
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

// joined makes one place of two. Each votes by its length, since a short part of a sign can be sure and wrong.
func joined(first, second *place) *place {
	surer, other := surerFirst(first, second)
	both := &place{start: first.start, end: second.end, stretch: surer.stretch}
	both.stretch.Seconds += other.stretch.Seconds
	for _, part := range []*place{first, second} {
		weight := part.stretch.Seconds / both.stretch.Seconds
		both.pool(part.signs, weight)
		both.spelled += weight * part.spelled
	}
	both.spelling = cmp.Or(surer.spelling, other.spelling)
	both.rank()
	return both
}

func surerFirst(a, b *place) (surer, other *place) {
	if b.share() > a.share() {
		return b, a
	}
	return a, b
}
