package score

import (
	"cmp"
	"slices"
	"time"
)

const (
	// maxLag is how long after its subtitle's end a word can air, since an interpreter follows the speech.
	// It and maxLead are allowances, and were not tuned.
	maxLag = 8 * time.Second
	// maxLead is how long before its subtitle's start a word can have aired, since subtitles can be late too.
	maxLead = 3 * time.Second

	unmatched = -1
)

type span struct{ start, end time.Duration }

// A timedWord has the times of its subtitle or cue.
type timedWord struct {
	word
	span
}

// near reports whether what aired during this span can be the signing of a subtitle.
func (s span) near(subtitle span) bool {
	return s.start <= subtitle.end+maxLag && s.end >= subtitle.start-maxLead
}

// A pairing gives each aired word at most one of the subtitles' words, and the other way round.
type pairing struct {
	// For each aired word, the subtitles' words that it could be.
	candidates [][]int
	// For each word of one side, its partner on the other side or unmatched.
	ofAired, ofWanted []int
}

// pair matches as many words as can be matched. Where there is a choice, those nearest in time go together.
func pair(aired, wanted []timedWord) pairing {
	p := pairing{
		candidates: make([][]int, len(aired)),
		ofAired:    slices.Repeat([]int{unmatched}, len(aired)),
		ofWanted:   slices.Repeat([]int{unmatched}, len(wanted)),
	}
	type edge struct {
		aired, wanted int
		distance      time.Duration
	}
	var edges []edge
	for i, said := range aired {
		for j, meant := range wanted {
			if said.near(meant.span) && said.matches(meant.word) {
				p.candidates[i] = append(p.candidates[i], j)
				edges = append(edges, edge{i, j, (said.start - meant.start).Abs()})
			}
		}
	}
	slices.SortStableFunc(edges, func(a, b edge) int { return cmp.Compare(a.distance, b.distance) })
	for _, e := range edges {
		if p.ofAired[e.aired] == unmatched && p.ofWanted[e.wanted] == unmatched {
			p.ofAired[e.aired], p.ofWanted[e.wanted] = e.wanted, e.aired
		}
	}
	for i := range aired {
		if p.ofAired[i] == unmatched {
			p.augment(i, map[int]bool{})
		}
	}
	return p
}

// augment finds an aired word a partner by moving other words to their other candidates (Kuhn's algorithm).
func (p pairing) augment(aired int, tried map[int]bool) bool {
	for _, wanted := range p.candidates[aired] {
		if tried[wanted] {
			continue
		}
		tried[wanted] = true
		if p.ofWanted[wanted] == unmatched || p.augment(p.ofWanted[wanted], tried) {
			p.ofAired[aired], p.ofWanted[wanted] = wanted, aired
			return true
		}
	}
	return false
}
