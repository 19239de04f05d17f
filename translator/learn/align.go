package learn

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"
	"time"
)

// These are allowances.
const (
	// slack is how far a sentence's signing can be from its times, since the lag varies within a video.
	slack = time.Second
	// A name is seldom matched by chance, so it may be further off.
	nameSlack = 2500 * time.Millisecond
	// Where the lag is not known, the signing is looked for until usualLag after the subtitle.
	usualLag = 4 * time.Second
	// Letters that were read with this confidence are no sign, if there are minRight of them.
	sureSpelling = 0.5
)

// English is what alignment needs to know of the language.
type English struct {
	// ContentWords gives the words of a text that may have signs: each as it is written, and the base of its inflections.
	ContentWords func(text string) iter.Seq2[string, string]
	// IsOrdinary is false for a name or a rare word, which a signer is likely to spell.
	IsOrdinary func(word string) bool
}

// Sign is a place where a word of the subtitles was signed.
type Sign struct {
	Span
	Gloss string
	// New says that the dictionary did not know the sign, and that it was found from what its sentences share.
	New bool
	// Evidence is the log of the odds against its being chance.
	Evidence float64
	// Likeness ranks the places of one movement, which share their evidence.
	Likeness float64
}

// Aligned is what was found in one video, in order of time.
type Aligned struct {
	Lag   Lag
	Signs []Sign
	Names []SpelledName
}

// A sentence knows its words, and the window in which they may be signed.
type sentence struct {
	Sentence
	// words has how each base is written.
	words  map[string]string
	names  []Name
	window Span
}

// A programme is a video as it is being aligned.
type programme struct {
	*Video
	Aligned
	sentences []sentence
}

// Align finds the subtitles' words in some videos, which lend each other evidence. progress hears how many of the
// words have been searched for. The only error is that of ctx.
func Align(ctx context.Context, videos []*Video, english English, progress func(done, of int)) ([]Aligned, error) {
	programmes := make([]*programme, len(videos))
	for i, video := range videos {
		programmes[i] = newProgramme(video, english)
	}
	if err := search(ctx, programmes, english, progress); err != nil {
		return nil, err
	}
	// The signs that were found may tell a lag that nothing else did, and narrower windows then find more.
	again := false
	for _, p := range programmes {
		if !p.Aligned.Lag.Known() {
			p.Aligned.Lag = estimateLag(p.Video, p.anchors(english))
			again = again || p.Aligned.Lag.Known()
		}
	}
	if again {
		if err := search(ctx, programmes, english, progress); err != nil {
			return nil, err
		}
	}
	aligned := make([]Aligned, len(programmes))
	for i, p := range programmes {
		aligned[i] = p.Aligned
	}
	return aligned, nil
}

func newProgramme(video *Video, english English) *programme {
	p := &programme{Video: video}
	for _, given := range video.Sentences {
		next := sentence{Sentence: given, words: map[string]string{}, names: given.Spelled}
		for written, base := range english.ContentWords(given.Text) {
			next.words[base] = written
		}
		if len(next.names) == 0 {
			next.names = namesIn(given.Text, english.IsOrdinary)
		}
		p.sentences = append(p.sentences, next)
	}
	if video.Lag != nil {
		p.Aligned.Lag = Lag{*video.Lag, "what was given"}
	} else {
		p.Aligned.Lag = estimateLag(video, p.anchors(english))
	}
	return p
}

func search(ctx context.Context, programmes []*programme, english English, progress func(done, of int)) error {
	for _, p := range programmes {
		p.placeWindows()
		p.findNames()
	}
	findKnown(programmes, english)
	if err := discover(ctx, programmes, english, progress); err != nil {
		return err
	}
	for _, p := range programmes {
		p.Signs = undisputed(p.Signs)
	}
	return nil
}

func (p *programme) placeWindows() {
	earliest, latest := time.Duration(0), usualLag
	if lag := p.Aligned.Lag; lag.Known() {
		earliest, latest = lag.Time, lag.Time
	}
	for i, each := range p.sentences {
		p.sentences[i].window = Span{each.Start + earliest - slack, each.End + latest + slack}
	}
}

// SigningOf gives the likeliest times of a sentence's signing.
func (a Aligned) SigningOf(s Sentence) Span {
	if !a.Lag.Known() {
		return s.Span
	}
	return Span{s.Start + a.Lag.Time, s.End + a.Lag.Time}
}

func (p *programme) isHeldBack(span Span) bool {
	return slices.ContainsFunc(p.Sentences, func(s Sentence) bool { return s.HeldBack && p.SigningOf(s).overlaps(span) })
}

func (p *programme) findNames() {
	var found []SpelledName
	for _, each := range p.sentences {
		if !each.HeldBack {
			near := Span{each.window.Start + slack - nameSlack, each.window.End - slack + nameSlack}
			found = append(found, matchNames(each.names, p.spellingsIn(near))...)
		}
	}
	p.Names = slices.DeleteFunc(bestMatches(found), func(name SpelledName) bool { return p.isHeldBack(name.Span) })
}

func (p *programme) spellingsIn(span Span) (inside []spelling) {
	for _, each := range p.spellings {
		if each.overlaps(span) {
			inside = append(inside, each)
		}
	}
	return inside
}

// barred gives the periods in which no sign may be found: what is spelled, and what is held back.
func (p *programme) barred() (spans []Span) {
	for _, name := range p.Names {
		spans = append(spans, name.Span)
	}
	for _, each := range p.spellings {
		if len(each.letters) >= minRight && each.confidence >= sureSpelling {
			spans = append(spans, each.Span)
		}
	}
	for _, each := range p.Sentences {
		if each.HeldBack {
			spans = append(spans, p.SigningOf(each))
		}
	}
	return spans
}

// anchors gives the names and signs that were read, each with the sentences that it could belong to at some lag.
func (p *programme) anchors(english English) []anchor {
	reach := func(s sentence) Span { return Span{s.Start + earliestLag, s.End + latestLag} }
	var anchors []anchor
	named := map[Span]int{}
	for _, each := range p.sentences {
		for _, name := range matchNames(each.names, p.spellingsIn(reach(each))) {
			if _, seen := named[name.Span]; !seen {
				named[name.Span] = len(anchors)
				anchors = append(anchors, anchor{at: name.middle(), weight: 1})
			}
			own := &anchors[named[name.Span]]
			own.sentences = append(own.sentences, each.Span)
		}
	}
	add := func(span Span, gloss string, weight float64) {
		next, words := anchor{at: span.middle(), weight: weight}, english.basesOf(gloss)
		for _, each := range p.sentences {
			if reach(each).holds(next.at) && each.says(words) {
				next.sentences = append(next.sentences, each.Span)
			}
		}
		if len(next.sentences) > 0 {
			anchors = append(anchors, next)
		}
	}
	for _, seen := range p.sightings {
		if seen.chance >= faintSighting {
			add(seen.Span, seen.gloss, min(1, 2*seen.chance))
		}
	}
	for _, found := range p.Signs {
		if found.New {
			add(found.Span, found.Gloss, 1)
		}
	}
	return anchors
}

func (e English) basesOf(gloss string) (bases []string) {
	for _, base := range e.ContentWords(strings.ReplaceAll(gloss, "-", " ")) {
		bases = append(bases, base)
	}
	return bases
}

// says reports whether a sentence has all the words of a gloss.
func (s sentence) says(bases []string) bool {
	return len(bases) > 0 && !slices.ContainsFunc(bases, func(base string) bool { return s.words[base] == "" })
}

// undisputed keeps one sign at each place, and none where two words have nearly the same evidence.
func undisputed(found []Sign) (kept []Sign) {
	slices.SortStableFunc(found, func(a, b Sign) int { return cmp.Compare(b.Evidence, a.Evidence) })
	for i, next := range found {
		beaten := slices.ContainsFunc(found[:i], func(other Sign) bool { return next.coincides(other.Span) })
		disputed := slices.ContainsFunc(found[i+1:], func(other Sign) bool {
			return next.coincides(other.Span) && other.Gloss != next.Gloss && other.Evidence > next.Evidence-minMargin
		})
		if !beaten && !disputed {
			kept = append(kept, next)
		}
	}
	// A new sign that lost half of its places to other words is one of theirs.
	losses := map[string]int{}
	for _, each := range found {
		if slices.ContainsFunc(kept, func(other Sign) bool { return other.Gloss == each.Gloss && each.coincides(other.Span) }) {
			losses[each.Gloss]--
		} else {
			losses[each.Gloss]++
		}
	}
	kept = slices.DeleteFunc(kept, func(each Sign) bool { return each.New && losses[each.Gloss] >= 0 })
	slices.SortFunc(kept, func(a, b Sign) int { return cmp.Compare(a.Start, b.Start) })
	return kept
}
