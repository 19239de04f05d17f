package score

import (
	"encoding/json"
	"fmt"
	"math"
)

// z95 is the normal deviate of a two-sided 95% interval.
const z95 = 1.959964

// Share is a count out of a total.
type Share struct{ Count, Of int }

// Interval is the 95% Wilson score interval. It runs from 0 to 1 when there is nothing to count.
func (s Share) Interval() (low, high float64) {
	if s.Of == 0 {
		return 0, 1
	}
	count, total := float64(s.Count), float64(s.Of)
	centre := (count + z95*z95/2) / (total + z95*z95)
	margin := z95 * math.Sqrt(count*(total-count)/total+z95*z95/4) / (total + z95*z95)
	return max(centre-margin, 0), min(centre+margin, 1)
}

// String gives the share as a percentage, with its counts and its interval.
func (s Share) String() string {
	if s.Of == 0 {
		return "- (0 of 0)"
	}
	low, high := s.Interval()
	return fmt.Sprintf("%.1f%% (%d of %d; 95%% interval %.1f%% to %.1f%%)", 100*s.value(), s.Count, s.Of, 100*low, 100*high)
}

func (s Share) value() float64 { return float64(s.Count) / float64(s.Of) }

// MarshalJSON adds the share and its interval to the counts. They are null when there is nothing to count.
func (s Share) MarshalJSON() ([]byte, error) {
	object := struct {
		Count int      `json:"count"`
		Of    int      `json:"of"`
		Share *float64 `json:"share"`
		Low   *float64 `json:"low"`
		High  *float64 `json:"high"`
	}{Count: s.Count, Of: s.Of}
	if s.Of > 0 {
		rounded := func(value float64) *float64 { return new(math.Round(value*1e4) / 1e4) }
		low, high := s.Interval()
		object.Share, object.Low, object.High = rounded(s.value()), rounded(low), rounded(high)
	}
	return json.Marshal(object)
}

func (s Share) plus(other Share) Share { return Share{s.Count + other.Count, s.Of + other.Of} }

// Tally holds the counts of one video, or of several.
type Tally struct {
	// Recall is the subtitles' content words that aired, and Precision the aired content words that are right.
	Recall    Share `json:"recall"`
	Precision Share `json:"precision"`
	// Exact is the whole sentences that have exactly their subtitle's content words, out of all that aired.
	Exact Share `json:"exact_sentences"`
	Cues  int   `json:"cues"`
}

// Plus returns the sum of two tallies.
func (t Tally) Plus(other Tally) Tally {
	return Tally{
		Recall:    t.Recall.plus(other.Recall),
		Precision: t.Precision.plus(other.Precision),
		Exact:     t.Exact.plus(other.Exact),
		Cues:      t.Cues + other.Cues,
	}
}
