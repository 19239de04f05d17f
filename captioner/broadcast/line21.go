package broadcast

import (
	"slices"
	"time"

	"signwire/captioner/cea608"
	"signwire/captioner/subtitle"
)

const (
	// The low bits of a triple's marker: whether it is valid, and whether it is of CEA-608's first field or its second.
	markerBits, valid, firstField, secondField = 0xf8, 4, 0, 1
	// A/53 gives captions a fixed rate, which padding makes up.
	tripleInterval = time.Second / 600
	// H.264 lets at most 16 frames be shown before one that is decoded ahead of them.
	maxReordered = 16
)

// line21 puts CEA-608 into pictures. They come in the order of decoding, and a decoder reads their captions in the order
// of showing, so a picture that comes early leaves a slot for each that is to be shown before it.
type line21 struct {
	screen  subtitle.Screen
	encoder cea608.Encoder
	slots   []slot
	// The fields in which the source has captions of its own.
	taken [2]bool

	begun bool
	// The last time of decoding and the step to it, and the latest time of showing.
	decoded, interval, latest time.Duration
}

// slot is the pairs of the picture at a time.
type slot struct {
	at    time.Duration
	pairs []cea608.Pair
}

// add returns a picture with the captions that it is to carry, beside any that it has.
func (l *line21) add(p picture) picture {
	p.units = recaption(p, func(had []triple) []triple {
		l.noteSource(had)
		pairs := l.pairsFor(p)
		if l.taken[secondField] && l.taken[firstField] {
			return nil
		}
		if len(had) > 0 {
			return merge(had, pairs, l.field())
		}
		return l.alone(pairs)
	})
	return p
}

// noteSource gives way to the source. Even padding claims the first field, since it shows a caption service that may
// speak at any time. Encoders pad the second field whether or not it has one.
func (l *line21) noteSource(had []triple) {
	for _, t := range had {
		l.taken[firstField] = l.taken[firstField] || t[0]&^markerBits == valid|firstField
		l.taken[secondField] = l.taken[secondField] || t[0]&^markerBits == valid|secondField && !isPadding(t)
	}
	if l.encoder.SecondField != l.taken[firstField] {
		l.startOver()
	}
}

func (l *line21) field() byte {
	if l.encoder.SecondField {
		return secondField
	}
	return firstField
}

// startOver makes the encoder erase the screen and type it again.
func (l *line21) startOver() {
	l.encoder, l.slots = cea608.Encoder{SecondField: l.taken[firstField]}, nil
}

func (l *line21) pairsFor(p picture) []cea608.Pair {
	step := p.decoded - l.decoded
	if !l.begun || step < 0 {
		l.startOver()
		l.begun, l.latest, step = true, p.shown-1, 0
	}
	l.decoded, l.interval = p.decoded, step

	// The picture that a slot was left for has not come, and part of a caption must not pass for the whole.
	missed := func(s slot) bool { return s.at < p.decoded-l.interval/2 }
	if slices.ContainsFunc(l.slots, func(s slot) bool { return missed(s) && slices.ContainsFunc(s.pairs, saysSomething) }) {
		l.startOver()
	}
	l.slots = slices.DeleteFunc(l.slots, missed)

	if ahead := p.shown - l.latest; ahead > 0 {
		count := 1
		if p.shown > p.decoded && l.interval > 0 {
			count = min(max(int((ahead+l.interval/2)/l.interval), 1), maxReordered+1)
		}
		for n := range count {
			at := l.latest + ahead*time.Duration(n+1)/time.Duration(count)
			l.slots = append(l.slots, slot{at, l.encoder.Pairs(at, l.screen.Cues(at))})
		}
		l.latest = p.shown
	}
	own := slices.IndexFunc(l.slots, func(s slot) bool { return (s.at - p.shown).Abs() <= l.interval/2 })
	if own < 0 {
		return nil
	}
	pairs := l.slots[own].pairs
	l.slots = slices.Delete(l.slots, own, own+1)
	return pairs
}

// alone gives the triples of a picture that has none from the source: both fields, and then padding.
func (l *line21) alone(pairs []cea608.Pair) []triple {
	var triples []triple
	for _, pair := range pairs {
		both := [2]triple{tripleOf(cea608.Padding, firstField), tripleOf(cea608.Padding, secondField)}
		both[l.field()] = tripleOf(pair, l.field())
		triples = append(triples, both[:]...)
	}
	for len(triples) < min(int((l.interval+tripleInterval/2)/tripleInterval), maxTriples) {
		triples = append(triples, triple{markerBits | 2})
	}
	return triples
}

// merge puts pairs in place of a field's padding, and any more after the source's own CEA-608. Only padding makes way.
func merge(had []triple, pairs []cea608.Pair, field byte) []triple {
	isLine21 := func(t triple) bool { return t[0]&2 == 0 }
	next := 0
	for _, pair := range pairs {
		for next < len(had) && isLine21(had[next]) && had[next][0]&1 != field {
			next++
		}
		switch {
		case next < len(had) && isLine21(had[next]):
			had[next] = tripleOf(pair, field)
		case len(had) < maxTriples || had[len(had)-1][0]&valid == 0 && next < len(had):
			had = slices.Insert(had, next, tripleOf(pair, field))
			had = had[:min(len(had), maxTriples)]
		default:
			return had
		}
		next++
	}
	return had
}

func tripleOf(pair cea608.Pair, field byte) triple {
	return triple{markerBits | valid | field, pair[0], pair[1]}
}

func isPadding(t triple) bool { return t[1]&0x7f == 0 && t[2]&0x7f == 0 }

func saysSomething(pair cea608.Pair) bool { return pair != cea608.Padding }
