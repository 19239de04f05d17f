package captioner

import (
	"cmp"
	"slices"
	"time"
)

func (g *Gate) considerAll() {
	slices.SortStableFunc(g.entries, func(a, b *entry) int { return cmp.Compare(a.start(), b.start()) })
	behindEdit := false
	for _, e := range g.entries {
		if e.undecided() {
			g.consider(e, behindEdit)
		}
		behindEdit = behindEdit || e.editing() && !e.typed
	}
	for _, e := range g.entries {
		if e.unmarked && e.start() <= g.air(e) {
			e.unmarked = false
			g.omit(e)
		}
	}
}

// consider airs a sentence, stops it, or leaves it waiting. One that is behind an open edit waits for that, so that
// sentences air in the order in which they were signed.
func (g *Gate) consider(e *entry, behindEdit bool) {
	if e.read.GetFinal() && len(e.wording().GetWords()) == 0 {
		g.stop(e, Withdrawn)
		return
	}
	if !e.typed && g.hold.signed(e.signing()) {
		g.stop(e, Stopped)
		return
	}
	unapproved := g.policy.Approval && !e.approved
	if e.fate == Aired && (unapproved || e.editing()) {
		// Approval was switched on, or an edit was opened, in the middle of it.
		g.retract(e)
		e.laid = nil
		e.become(Waiting)
	}
	if unapproved {
		e.become(Unapproved)
	} else if e.fate == Unapproved {
		e.become(Waiting)
	}
	if g.policy.Delay > 0 && !e.seen && (e.start() > g.clock.Air+longestLead || g.layout.due(shownFrom(e)) > g.clock.Air) {
		return
	}
	switch picture := g.pictureOf(e.wording().GetEnd().AsDuration()); {
	case g.hold.reached(e.start()) && !e.despiteHold:
		g.stop(e, Stopped)
	case picture == lost:
		g.stop(e, Missed)
	case unapproved || e.editing():
		if g.air(e) > g.expiry(e) {
			g.stop(e, Expired)
		}
	case picture == awaited, behindEdit && !e.typed && !e.seen:
	default:
		g.show(e)
	}
}

// shownFrom is when the first word that viewers would get was signed.
func shownFrom(e *entry) time.Duration {
	if spans := spansOf(e.shown()); len(spans) > 0 {
		return spans[0].from
	}
	return e.start()
}

// picture says whether viewers have one for a caption to appear on.
type picture int

const (
	present picture = iota
	awaited
	lost
)

// pictureOf is for a caption that is due, and ends at a time. It is not given up at once, because another replica may
// yet say that it has the picture.
func (g *Gate) pictureOf(end time.Duration) picture {
	switch first := g.clock.First; {
	case g.policy.Delay == 0:
		return present
	case end <= first && g.clock.Air >= min(first, end+longestLag):
		return lost
	case g.clock.Air < first:
		return awaited
	}
	return present
}
