package learn

import (
	"math"
	"slices"
	"time"

	"signwire/translator/sign"
)

// A sign does not reach across a break in the signing of this length.
const longestHalt = 320 * time.Millisecond

// stretchLengths are those of the stretches that are compared, in steps. The default encoder makes 12.5 steps a second.
var stretchLengths = [...]int{3, 4, 6, 8, 11, 15}

// footage is the steps of all the programmes in a row, less those that are barred.
type footage struct {
	steps []step
	// inverses has, for each length and first step, one over the size of that stretch's embedding. It is 0 for no stretch.
	inverses [len(stretchLengths)][]float32
}

type step struct {
	sign.Feature
	programme *programme
}

// A run is the steps from one index up to another.
type run struct{ from, to int }

func (r run) count() int { return r.to - r.from }

func (r run) overlaps(other run) bool { return r.from < other.to && other.from < r.to }

// A peak is the stretch of some run that is most like a template.
type peak struct {
	run
	// likeness is the similarity after Fisher's transform, which spreads the values near 1.
	likeness float64
}

// A template is the embedding of one stretch. Its kind is the index of its length.
type template struct {
	embedding []float32
	kind      int
}

func newFootage(programmes []*programme) *footage {
	f := &footage{}
	for _, p := range programmes {
		barred := p.barred()
		for _, feature := range p.steps {
			if !slices.ContainsFunc(barred, func(span Span) bool { return span.holds(feature.Time) }) {
				f.steps = append(f.steps, step{feature, p})
			}
		}
	}
	for kind, length := range stretchLengths {
		f.inverses[kind] = make([]float32, len(f.steps))
		for from := 0; from+length <= len(f.steps); from++ {
			if stretch := (run{from, from + length}); f.isUnbroken(stretch) {
				sum := f.sum(stretch)
				f.inverses[kind][from] = 1 / max(float32(math.Sqrt(float64(sign.Dot(sum, sum)))), 1e-6)
			}
		}
	}
	return f
}

func (f *footage) isUnbroken(r run) bool {
	for at := r.from + 1; at < r.to; at++ {
		if f.steps[at].programme != f.steps[at-1].programme || f.steps[at].Time-f.steps[at-1].Time > longestHalt {
			return false
		}
	}
	return true
}

func (f *footage) sum(r run) []float32 {
	sum := make([]float32, len(f.steps[r.from].Values))
	for _, each := range f.steps[r.from:r.to] {
		for i, value := range each.Values {
			sum[i] += value
		}
	}
	return sum
}

// templateAt is false where no stretch of that kind starts.
func (f *footage) templateAt(from, kind int) (template, bool) {
	inverse := f.inverses[kind][from]
	if inverse == 0 {
		return template{}, false
	}
	embedding := f.sum(run{from, from + stretchLengths[kind]})
	for i := range embedding {
		embedding[i] *= inverse
	}
	return template{embedding, kind}, true
}

// peakIn compares a template with the stretches of a run that have about its length. The peak is empty if there are none.
func (f *footage) peakIn(r run, t template) peak {
	// A stretch's product with the template is the sum of its steps'.
	sums := make([]float32, r.count()+1)
	for i, each := range f.steps[r.from:r.to] {
		sums[i+1] = sums[i] + sign.Dot(each.Values, t.embedding)
	}
	var best run
	var similarity float32
	for kind := max(t.kind-1, 0); kind <= min(t.kind+1, len(stretchLengths)-1); kind++ {
		length, inverses := stretchLengths[kind], f.inverses[kind][r.from:]
		for at := 0; at+length <= r.count(); at++ {
			if next := (sums[at+length] - sums[at]) * inverses[at]; next > similarity {
				best, similarity = run{r.from + at, r.from + at + length}, next
			}
		}
	}
	return peak{best, math.Atanh(float64(min(similarity, 0.99)))}
}

// spanOf ends just before the step that would come next.
func (f *footage) spanOf(r run) Span {
	first, last := f.steps[r.from].Time, f.steps[r.to-1].Time
	interval := last - first
	for at := r.from + 1; at < r.to; at++ {
		interval = min(interval, f.steps[at].Time-f.steps[at-1].Time)
	}
	return Span{first, last + interval}
}
