package learn

import (
	"math"
	"slices"
)

// These are estimates, checked on How2Sign's training signer, against the same video with its subtitles shuffled.
const (
	// The peaks of the top tailShare of other signing say how fast likeness falls off. They are weighed against
	// priorPeaks that fall off at usualScale.
	tailShare  = 0.15
	priorPeaks = 4
	usualScale = 0.12
	// However unlike all other signing a movement is, it may come again by chance about this often in as much signing.
	fewestPeaks = 0.2
)

// chance says how often a template peaks in signing that lacks its word.
type chance struct {
	// peaks are in rising order.
	peaks []float64
	steps int
	// Above the likeness tailFrom, the number of peaks falls from tailCount by a factor of e with each scale.
	tailFrom, tailCount, scale float64
}

func (f *footage) chanceOf(t template, others []run) chance {
	c := chance{}
	for _, other := range others {
		c.peaks = append(c.peaks, f.peakIn(other, t).likeness)
		c.steps += other.count()
	}
	slices.Sort(c.peaks)
	c.tailCount = math.Ceil(tailShare * float64(len(c.peaks)))
	edge := max(len(c.peaks)-int(c.tailCount)-1, 0)
	c.tailFrom = c.peaks[edge]
	// The median is used since a sign is sometimes made where the subtitle has another word for it.
	excess := (c.peaks[(edge+len(c.peaks))/2] - c.tailFrom) / math.Ln2
	c.scale = (c.tailCount*excess + priorPeaks*usualScale) / (c.tailCount + priorPeaks)
	return c
}

// expected is how many peaks of some likeness or more so many steps would have.
func (c chance) expected(likeness float64, steps int) float64 {
	below, _ := slices.BinarySearch(c.peaks, likeness)
	tail := c.tailCount * math.Exp(min(0, c.tailFrom-likeness)/c.scale)
	return (max(float64(len(c.peaks)-below), tail) + fewestPeaks) * float64(steps) / float64(c.steps)
}

// surprise is the log of how much likelier a count is at its own rate than at the one expected, by Poisson's law.
func surprise(count int, expected float64) float64 {
	if seen := float64(count); seen > expected {
		return seen*math.Log(seen/expected) - seen + expected
	}
	return 0
}
