package learn

import (
	"math"
	"slices"
	"time"
)

// These are estimates, checked on archives joined from training signers' clips.
const (
	// A sighting with less chance than faintSighting says nothing, whatever the subtitles hold.
	faintSighting = 0.05
	// sureOdds is what a sighting must reach once its subtitle is counted. It means that over 85% are right.
	sureOdds = 6
	// A subtitle has the word of a sign that was really made in about this share of cases.
	subtitledShare = 0.7
	// A false sighting is mostly of a common word, so no word is taken to fill under rarestShare of the subtitles' time.
	rarestShare = 0.03
	// A shorter stretch is too little of a sign to be an example of it.
	shortestExample = 240 * time.Millisecond
)

// findKnown takes as examples the signs that the dictionary sees in a sentence that has their word. A subtitle
// confirms a sign by as much as its word is rare, and not at all if the sign is seen as often without the word.
func findKnown(programmes []*programme, english English) {
	type tally struct {
		bases []string
		// inside and all sum the sightings' chances.
		inside, all float64
		found       map[*programme][]sighting
	}
	tallies := map[string]*tally{}
	for _, p := range programmes {
		p.Signs = nil
		barred := p.barred()
		for _, seen := range p.sightings {
			if seen.chance < faintSighting || slices.ContainsFunc(barred, seen.coincides) {
				continue
			}
			if tallies[seen.gloss] == nil {
				tallies[seen.gloss] = &tally{bases: english.basesOf(seen.gloss), found: map[*programme][]sighting{}}
			}
			t := tallies[seen.gloss]
			t.all += seen.chance
			if p.saysAt(seen.middle(), t.bases) {
				t.inside += seen.chance
				t.found[p] = append(t.found[p], seen)
			}
		}
	}
	for gloss, t := range tallies {
		if t.inside == 0 || t.inside < t.all/2 {
			continue
		}
		confirmation := subtitledShare / max(shareOfTime(programmes, t.bases), rarestShare)
		for p, sightings := range t.found {
			for _, seen := range sightings {
				odds := confirmation * seen.chance / max(1-seen.chance, 0.01)
				if odds >= sureOdds && seen.length() >= shortestExample {
					p.Signs = append(p.Signs, Sign{Span: seen.Span, Gloss: gloss, Evidence: math.Log(odds)})
				}
			}
		}
	}
}

// saysAt reports whether a moment is in the window of a sentence that has some words.
func (p *programme) saysAt(at time.Duration, bases []string) bool {
	return slices.ContainsFunc(p.sentences, func(s sentence) bool { return s.window.holds(at) && !s.HeldBack && s.says(bases) })
}

// shareOfTime is the part of the sentences' time that goes to those with some words. A minute without them is added,
// because a word is not common for being in the only sentence.
func shareOfTime(programmes []*programme, bases []string) float64 {
	with, all := time.Duration(0), time.Minute
	for _, p := range programmes {
		for _, each := range p.sentences {
			all += each.length()
			if each.says(bases) {
				with += each.window.length()
			}
		}
	}
	return with.Seconds() / all.Seconds()
}
