package learn

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"sort"
)

// How much is searched. These bound the time that a word takes, however large the archive is.
const (
	maxWindows = 40
	// A window of more steps than longestWindow says too little of where its words are.
	longestWindow = 600
	// Templates are cut from seedWindows windows, at every second step. The most promising finalists get the full test.
	seedWindows = 5
	finalists   = 8
	// Other signing is cut into pieces of pieceSteps. The nearest quickPieces choose the finalists, and fullPieces test them.
	pieceSteps  = 50
	quickPieces = 16
	fullPieces  = 200
	// With fewer pieces than minPieces, nothing can be told from chance.
	minPieces = 5
	// A word can have several signs, or several signers who make it differently.
	maxVariants = 3
	// A running sign takes about signSteps.
	signSteps = 6
)

// minEvidence was tuned on How2Sign's training signer, against the same video with its subtitles shuffled. The others
// are estimates, checked on that and on archives joined from training signers' clips.
const (
	// minEvidence is what a movement needs, once the number of templates that were tried is allowed for.
	minEvidence = 5
	// A movement must be in minShare of its word's windows.
	minShare = 0.25
	// Of the peaks that are as faint as an example, chance may account for maxFalseShare.
	maxFalseShare = 0.1
)

// A word is the base of some inflections, with the windows of its sentences. No two of them overlap.
type word struct {
	base    string
	written map[string]int
	windows []run
}

// A movement is what some of a word's windows share.
type movement struct {
	template
	// hits has the template's own stretch first, and then the peaks like it, best first.
	hits     []peak
	evidence float64
}

func (m movement) isIn(window run) bool {
	return slices.ContainsFunc(m.hits, func(hit peak) bool { return hit.overlaps(window) })
}

// A discovery is the search of all the programmes for new signs.
type discovery struct {
	*footage
	english English
	words   map[string]*word
}

func discover(ctx context.Context, programmes []*programme, english English, progress func(done, of int)) error {
	d := &discovery{footage: newFootage(programmes), english: english, words: map[string]*word{}}
	d.gatherWords(programmes)
	var repeated []*word
	for _, base := range slices.Sorted(maps.Keys(d.words)) {
		if len(d.words[base].windows) > 1 {
			repeated = append(repeated, d.words[base])
		}
	}
	for i, w := range repeated {
		if err := ctx.Err(); err != nil {
			return err
		}
		d.searchFor(w)
		progress(i+1, len(repeated))
	}
	return nil
}

func (d *discovery) gatherWords(programmes []*programme) {
	first := 0
	for _, p := range programmes {
		own := d.steps[first:]
		own = own[:sort.Search(len(own), func(i int) bool { return own[i].programme != p })]
		for _, each := range p.sentences {
			window := run{
				first + sort.Search(len(own), func(i int) bool { return own[i].Time >= each.window.Start }),
				first + sort.Search(len(own), func(i int) bool { return own[i].Time >= each.window.End }),
			}
			if each.HeldBack || window.count() < stretchLengths[0] || window.count() > longestWindow {
				continue
			}
			for base, written := range each.words {
				if d.words[base] == nil {
					d.words[base] = &word{base: base, written: map[string]int{}}
				}
				d.words[base].add(window, written)
			}
		}
		first += len(own)
	}
}

// add parts overlapping windows in the middle, so that one movement is never counted twice.
func (w *word) add(window run, written string) {
	w.written[written]++
	if last := len(w.windows) - 1; last >= 0 && window.from < w.windows[last].to {
		before := &w.windows[last]
		if window.to <= before.to {
			return
		}
		before.to = (max(window.from, before.from) + before.to + 1) / 2
		window.from = before.to
	}
	w.windows = append(w.windows, window)
}

func (d *discovery) searchFor(w *word) {
	others := d.piecesNear(w.windows)
	if len(others) < minPieces {
		return
	}
	windows := evenly(w.windows, maxWindows)
	for range maxVariants {
		best := d.bestMovement(windows, others)
		if best.evidence < minEvidence || d.hasRival(w, best) {
			return
		}
		d.keep(w, best)
		windows = slices.DeleteFunc(windows, best.isIn)
	}
}

// evenly copies at most count items, from all parts of a list.
func evenly[T any](items []T, count int) []T {
	chosen := make([]T, min(count, len(items)))
	for i := range chosen {
		chosen[i] = items[i*len(items)/len(chosen)]
	}
	return chosen
}

// piecesNear cuts up the signing outside some windows, nearest first. What is near has the same signer and subject, so
// a signer's habit is not taken for a word that only they happen to use.
func (d *discovery) piecesNear(windows []run) []run {
	type piece struct {
		run
		distance int
	}
	var pieces []piece
	from := 0
	for i, next := range append(slices.Clip(windows), run{from: len(d.steps)}) {
		for at := from; next.from-at >= pieceSteps/3; at += pieceSteps {
			cut := piece{run{at, min(at+pieceSteps, next.from)}, math.MaxInt}
			if i > 0 {
				cut.distance = cut.from - from
			}
			if i < len(windows) {
				cut.distance = min(cut.distance, next.from-cut.to)
			}
			pieces = append(pieces, cut)
		}
		from = next.to
	}
	slices.SortStableFunc(pieces, func(a, b piece) int { return cmp.Compare(a.distance, b.distance) })
	nearest := make([]run, min(len(pieces), fullPieces))
	for i := range nearest {
		nearest[i] = pieces[i].run
	}
	return nearest
}

// bestMovement tries stretches of some windows as templates, and gives the one whose peaks are least like chance.
func (d *discovery) bestMovement(windows, others []run) (best movement) {
	if len(windows) < 2 {
		return best
	}
	// Short windows hold the least besides the word.
	byLength := slices.SortedStableFunc(slices.Values(windows), func(a, b run) int { return cmp.Compare(a.count(), b.count()) })
	seeds := evenly(byLength[:min(len(windows)-1, 2*seedWindows)], seedWindows)
	var tried []movement
	seedSteps := 0
	for _, seed := range seeds {
		seedSteps += seed.count()
		tried = append(tried, d.movementsFrom(seed, windows, others[:min(len(others), quickPieces)])...)
	}
	slices.SortStableFunc(tried, func(a, b movement) int { return cmp.Compare(b.evidence, a.evidence) })
	for _, m := range tried[:min(len(tried), finalists)] {
		tested := d.test(m, windows, others)
		// Each other sign in the seeds was another chance of a fluke. One that several seeds hold was tried once.
		holders := slices.DeleteFunc(slices.Clone(seeds), func(seed run) bool { return !tested.isIn(seed) })
		tested.evidence -= math.Log(1 + float64(seedSteps)/float64(signSteps*len(holders)))
		if tested.evidence > best.evidence {
			best = tested
		}
	}
	return best
}

// movementsFrom gives the templates of one window that recur in the others. Their evidence is only a rough guide.
func (d *discovery) movementsFrom(seed run, windows, others []run) (found []movement) {
	for kind := 1; kind < len(stretchLengths)-1; kind++ {
		for from := seed.from; from+stretchLengths[kind] <= seed.to; from += 2 {
			t, exists := d.templateAt(from, kind)
			if !exists {
				continue
			}
			m := movement{template: t, hits: []peak{{run{from, from + stretchLengths[kind]}, math.Inf(1)}}}
			for _, window := range windows {
				if window != seed {
					m.hits = append(m.hits, d.peakIn(window, t))
				}
			}
			usual := d.chanceOf(t, others).tailFrom
			for _, hit := range m.hits[1:] {
				m.evidence += max(0, hit.likeness-usual)
			}
			found = append(found, m)
		}
	}
	// The finalists should be different movements, and not one movement cut in several ways.
	slices.SortStableFunc(found, func(a, b movement) int { return cmp.Compare(b.evidence, a.evidence) })
	var distinct []movement
	for _, m := range found {
		if !slices.ContainsFunc(distinct, func(other movement) bool { return other.hits[0].overlaps(m.hits[0].run) && other.kind == m.kind }) {
			distinct = append(distinct, m)
		}
	}
	return distinct[:min(len(distinct), 3)]
}

// test finds the likeness from which a movement's peaks are the most surprising, and keeps the hits that are sure.
func (d *discovery) test(m movement, windows, others []run) movement {
	c := d.chanceOf(m.template, others)
	steps := 0
	for _, window := range windows {
		if !window.overlaps(m.hits[0].run) {
			steps += window.count()
		}
	}
	slices.SortStableFunc(m.hits, func(a, b peak) int { return cmp.Compare(b.likeness, a.likeness) })
	m.evidence = 0
	sure := 1
	for count := 1; count < len(m.hits) && m.hits[count].count() > 0; count++ {
		expected := c.expected(m.hits[count].likeness, steps)
		next := surprise(count, expected)
		if next > m.evidence && float64(count+1) >= minShare*float64(len(windows)) && expected <= maxFalseShare*float64(count) {
			m.evidence, sure = next, count+1
		}
	}
	m.hits = m.hits[:sure]
	return m
}

// keep adds a movement's hits to their programmes, under the dictionary's gloss if it saw the word in one of them.
func (d *discovery) keep(w *word, m movement) {
	found := Sign{Gloss: w.gloss(), New: true, Evidence: m.evidence}
	likeliest := faintSighting
	for _, hit := range m.hits {
		p, span := d.steps[hit.from].programme, d.spanOf(hit.run)
		for _, seen := range p.sightings {
			if seen.chance < likeliest || !seen.coincides(span) {
				continue
			}
			if bases := d.english.basesOf(seen.gloss); slices.Contains(bases, w.base) && p.saysAt(span.middle(), bases) {
				found.Gloss, found.New, likeliest = seen.gloss, false, seen.chance
			}
		}
	}
	for _, hit := range m.hits {
		found.Span, found.Likeness = d.spanOf(hit.run), hit.likeness
		p := d.steps[hit.from].programme
		p.Signs = append(p.Signs, found)
	}
}

// gloss is the base, unless the subtitles only ever write the word otherwise, as they do "glasses".
func (w *word) gloss() string {
	if w.written[w.base] > 0 {
		return w.base
	}
	return slices.MaxFunc(slices.Sorted(maps.Keys(w.written)), func(a, b string) int { return cmp.Compare(w.written[a], w.written[b]) })
}
