package compose

import (
	"math/bits"
	"slices"
)

// said is the set of pieces that a sentence has used, one bit for each.
type said uint32

func (s said) has(piece int) bool { return s&(1<<piece) != 0 }

func (s said) with(piece int) said { return s | 1<<piece }

func (s said) count() int { return bits.OnesCount32(uint32(s)) }

// order says which piece may come next. Pieces keep the order in which they were signed, since that is what
// tells who did what to whom, but for four habits of Auslan that English does not share.
type order struct {
	count int
	// So many leading pieces tell the time. They may go to the end together.
	time int
	// The last piece is a question word, and may go to the front.
	question bool
	// The last piece is "not", which English cannot leave after what it negates.
	trailingNot bool
	// How many pieces each may step ahead of: a negation those that it follows, and a modifier its noun.
	reach []int
}

func (v *evidence) order() order {
	o := order{count: len(v.pieces)}
	for at, p := range v.pieces {
		if p.spelled || !v.of(timeWord)(p) && !v.of(whichTime)(p) {
			break
		}
		if v.of(timeWord)(p) {
			o.time = at + 1
		}
	}
	o.question = o.count > 0 && v.of(question)(v.pieces[o.count-1])
	for at := range v.pieces {
		o.reach = append(o.reach, v.reach(at))
	}
	last := o.count - 1
	o.trailingNot = last > o.time && v.pieces[last].best() == "not" && o.reach[last] > 0
	return o
}

func (v *evidence) reach(at int) int {
	if at == 0 {
		return 0
	}
	this, before := v.pieces[at], v.pieces[at-1]
	barrier := func(p piece) bool { return v.of(negation)(p) || v.of(qualifier)(p) }
	switch {
	case barrier(before):
		return 0
	case v.of(negation)(this) && at == len(v.pieces)-1:
		if at > 2 && !barrier(v.pieces[at-2]) {
			return 2
		}
		return 1
	case before.spelled || v.of(number)(before):
		return 0
	case v.of(negation)(this):
		// In "happy not sad" it belongs to what follows.
		return oneIf(v.english.has(before.best(), present) && !v.english.has(before.best(), adjective))
	case v.of(number)(this):
		// It must not leave the rest of its number, or join another.
		around := slices.Concat(v.pieces[max(0, at-2):at], v.pieces[at+1:min(at+2, len(v.pieces))])
		return oneIf(v.english.has(before.best(), plural) && !slices.ContainsFunc(around, v.of(number)))
	default:
		return oneIf(v.english.has(before.best(), plural) && !this.spelled && v.english.has(this.best(), adjective))
	}
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// next lists the pieces that may follow those said. It is empty only when all are said.
func (o order) next(s said) []int {
	first := func(from, to int) int {
		for from < to && s.has(from) {
			from++
		}
		return from
	}
	time, rest := first(0, o.time), first(o.time, o.count)
	if time < o.time && (time > 0 || rest == o.count) {
		return []int{time}
	}
	var next []int
	if s == 0 && o.time > 0 {
		next = append(next, 0)
	}
	for at := rest; at < o.count; at++ {
		waits := o.trailingNot && at == o.count-2 && !s.has(at+1)
		if !s.has(at) && !waits && (at-rest <= o.reach[at] || s == 0 && o.question && at == o.count-1) {
			next = append(next, at)
		}
	}
	return next
}
