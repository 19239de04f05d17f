package learn

import (
	"fmt"
	"math"
	"slices"
	"time"
)

const (
	// An interpreter is a few seconds behind the speech, and live subtitles can be later still.
	earliestLag = -10 * time.Second
	latestLag   = 15 * time.Second
	lagStep     = 100 * time.Millisecond
	lagCount    = int((latestLag-earliestLag)/lagStep) + 1
)

// What counts as evidence of a lag. These are estimates, checked on drawn timelines with and without a lag.
const (
	// Words must be found in this many sentences, and stand out by minLead standard errors from chance.
	minAnchors = 3
	minLead    = 4
	// The lags that the words allow may differ by this much. Beyond it, they do not say which is right.
	widestRange = 2 * time.Second
	// Pauses alone tell the lag from minPauses on, if they correlate by minCorrelation, by minErrors standard errors, and
	// by correlationLead better than at any lag that is over widestRange away. A few pauses line up at one lag or another.
	minErrors       = 3.5
	minPauses       = 8
	shortestPause   = 300 * time.Millisecond
	minCorrelation  = 0.3
	correlationLead = 0.1
)

// Lag is how long after its subtitles a video's signing comes.
type Lag struct {
	Time time.Duration
	// Basis says what tells it. It is empty when there is too little evidence, and Time then means nothing.
	Basis string
}

// Known reports whether there is a lag.
func (l Lag) Known() bool { return l.Basis != "" }

func (l Lag) String() string {
	if !l.Known() {
		return "there is too little evidence to tell how far the signing is behind the subtitles"
	}
	return fmt.Sprintf("the signing is %.1f s behind the subtitles, going by %s", l.Time.Seconds(), l.Basis)
}

// An anchor is a moment of signing that may be a word of some sentences. Its weight, up to 1, is how sure the reading is.
type anchor struct {
	at        time.Duration
	sentences []Span
	weight    float64
}

func lagAt(index int) time.Duration { return earliestLag + time.Duration(index)*lagStep }

// estimateLag places the lag by the anchors, and sharpens it by the pauses. Either alone will do, if there is enough of it.
func estimateLag(v *Video, anchors []anchor) Lag {
	correlations, pauses := correlatePauses(v)
	first, last, count := allowedByAnchors(anchors)
	if count > 0 {
		basis := fmt.Sprintf("%d words", count)
		// A word can come a little outside its sentence's times.
		from, to := max(first-3, 0), min(last+4, lagCount)
		best := from + indexOfMax(correlations[from:to])
		isPeak := from < best && best < to-1
		if isPeak && pauses >= minAnchors-1 && correlations[best] >= minCorrelation {
			return Lag{lagAt(best), basis + " and the pauses"}
		}
		if lagAt(last)-lagAt(first) <= widestRange {
			return Lag{lagAt((first + last) / 2), basis}
		}
	}
	best := indexOfMax(correlations)
	rival := math.Inf(-1)
	for i, correlation := range correlations {
		if (lagAt(i) - lagAt(best)).Abs() > widestRange {
			rival = max(rival, correlation)
		}
	}
	standardError := 1 / math.Sqrt(float64(2*pauses))
	if pauses < minPauses || correlations[best] < max(minCorrelation, minErrors*standardError, rival+correlationLead) {
		return Lag{}
	}
	return Lag{lagAt(best), fmt.Sprintf("%d pauses", pauses)}
}

func indexOfMax(values []float64) int { return slices.Index(values, slices.Max(values)) }

// allowedByAnchors gives the range of lags that put the most anchors in their own sentences, and how many anchors that
// is. The count is 0 if chance could do as well. A word's place within its sentence says nothing, as Auslan has its own order.
func allowedByAnchors(anchors []anchor) (first, last, count int) {
	inside := func(a anchor, index int) int {
		return slices.IndexFunc(a.sentences, func(s Span) bool { return s.holds(a.at - lagAt(index)) })
	}
	votes := make([]float64, lagCount)
	for _, each := range anchors {
		for i := range votes {
			if inside(each, i) >= 0 {
				votes[i] += each.weight
			}
		}
	}
	best := indexOfMax(votes)
	sentences := map[Span]bool{}
	for _, each := range anchors {
		if at := inside(each, best); at >= 0 {
			sentences[each.sentences[at]] = true
			count++
		}
	}
	chance := slices.Sorted(slices.Values(votes))[lagCount/2]
	lead := votes[best] - chance
	if len(sentences) < minAnchors || lead < minAnchors-0.5+minLead*math.Sqrt(chance) {
		return 0, 0, 0
	}
	// One anchor in twenty may be false.
	nearlyBest := func(vote float64) bool { return vote >= votes[best]-max(lead/20, 0.5) }
	first = slices.IndexFunc(votes, nearlyBest)
	for i, vote := range votes {
		if nearlyBest(vote) {
			last = i
		}
	}
	return first, last, count
}

// correlatePauses says how well speech and signing correlate at each lag, and how many pauses both have.
func correlatePauses(v *Video) (correlations []float64, pauses int) {
	var spoken []Span
	for _, sentence := range v.Sentences {
		spoken = append(spoken, sentence.Span)
	}
	count := int(v.end/lagStep) + 1
	signing, speech := marked(v.moving, 0, count), marked(spoken, -latestLag, count+lagCount)
	correlations = make([]float64, lagCount)
	for i := range correlations {
		correlations[i] = correlation(signing, speech[lagCount-1-i:][:count])
	}
	return correlations, min(pausesAmong(spoken), pausesAmong(v.moving))
}

// marked says for each of some steps of time whether a span covers it.
func marked(spans []Span, from time.Duration, count int) []bool {
	marks := make([]bool, count)
	for _, span := range spans {
		for at := max(0, int((span.Start-from)/lagStep)); at < min(count, int((span.End-from)/lagStep)); at++ {
			marks[at] = true
		}
	}
	return marks
}

// correlation is Pearson's, and 0 if either side never changes.
func correlation(a, b []bool) float64 {
	var inA, inB, inBoth float64
	for i := range a {
		if a[i] {
			inA++
		}
		if b[i] {
			inB++
		}
		if a[i] && b[i] {
			inBoth++
		}
	}
	all := float64(len(a))
	return (all*inBoth - inA*inB) / max(math.Sqrt(inA*(all-inA)*inB*(all-inB)), 1)
}

func pausesAmong(spans []Span) (pauses int) {
	for i := 1; i < len(spans); i++ {
		if spans[i].Start-spans[i-1].End >= shortestPause {
			pauses++
		}
	}
	return pauses
}
