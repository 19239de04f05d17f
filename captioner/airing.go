package captioner

import (
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	pb "signwire/proto/signwire/v1"
)

// airing is a cue and its sentence.
type airing struct {
	cue  *pb.Cue
	from *entry
}

// show lays out a sentence, or as much of a partial as the picture has reached.
func (g *Gate) show(e *entry) {
	if e.changes != nil {
		e.finish()
	}
	sentence := e.shown()
	if !sentence.GetFinal() && g.policy.Delay > 0 {
		sentence = begunBy(sentence, g.clock.Air)
	}
	if e.laid == e.read && e.laidWords == len(sentence.GetWords()) {
		return
	}
	e.laid, e.laidWords = e.read, len(sentence.GetWords())

	now, by := g.air(e), machine
	if made := e.read.GetHeader().GetMediaTime().AsDuration(); e.approved || e.changes != nil {
		by = operator
	} else if now-made >= longestDelay {
		now = made
	}
	switch shown := g.lay(e, sentence, now, by); {
	case shown:
		e.become(Aired)
		g.expireBefore(e)
	case sentence.GetFinal():
		e.become(Skipped)
		g.omit(e)
	}
}

// lay sends a sentence's cues to air, and reports whether any has words. With a delay, a final's later pages
// wait for their picture, where a command can still stop them.
func (g *Gate) lay(e *entry, sentence *pb.Sentence, now time.Duration, by backing) (shown bool) {
	for _, cue := range g.layout.lay(sentence, now, by) {
		cue.Header, cue.Edited = sentence.GetHeader(), cue.Text != "" && e.changes != nil
		if cue.Correction {
			cue.Corrects = e.id
		}
		later := shown || cue.Start.AsDuration() > now+longestLead
		if later && cue.Final && cue.Text != "" && g.policy.Delay > 0 && !by.corrects() {
			g.pending = append(g.pending, airing{cue, e})
		} else {
			g.send(airing{cue, e})
		}
		shown = shown || cue.Text != ""
		g.omissions.captioned(cue)
	}
	skipped, pauses := g.layout.takeSkipped()
	g.result.Skipped += skipped
	for _, pause := range pauses {
		g.omissions.add(stretch{span: pause, certain: true})
		g.airedEnd = max(g.airedEnd, pause.to)
	}
	g.releasePages()
	return shown
}

func (g *Gate) releasePages() {
	for len(g.pending) > 0 && (g.policy.Delay == 0 || g.pending[0].cue.Start.AsDuration()-cueLead <= g.clock.Air) {
		page := g.pending[0]
		switch g.pictureOf(page.cue.End.AsDuration()) {
		case awaited:
			return
		case present:
			g.send(page)
		}
		g.pending = g.pending[1:]
	}
}

func (g *Gate) send(a airing) {
	g.result.Cues, g.result.Decided = append(g.result.Cues, Cue{Cue: a.cue}), g.result.Decided || a.cue.Final
	g.showing = slices.DeleteFunc(g.showing, func(old airing) bool { return old.cue.Id == a.cue.Id })
	if a.cue.Text == "" {
		return
	}
	e := a.from
	g.showing, g.lastSent = append(g.showing[max(0, len(g.showing)+1-entriesKept):], a), e.id
	if a.cue.Final {
		g.airedEnd = max(g.airedEnd, a.cue.End.AsDuration())
	}
	if e.onScreen == (span{}) {
		e.onScreen.from = max(a.cue.Show.AsDuration(), g.air(e))
	}
	e.onScreen.to = max(e.onScreen.to, a.cue.Clear.AsDuration())
	e.seen, e.changed = true, true
}

// expireBefore keeps sentences in the order in which they were signed.
func (g *Gate) expireBefore(aired *entry) {
	for _, e := range g.entries {
		if !aired.typed && e.fate == Unapproved && e.start() < aired.start() {
			g.stop(e, Expired)
		}
	}
}

// stop ends a sentence for good.
func (g *Gate) stop(e *entry, fate Fate) {
	for _, a := range g.showing {
		if a.from == e && a.cue.Final && g.appeared(a) {
			g.takeOff(a, fate == Dropped)
		}
	}
	g.retract(e)
	g.layout.close(e.id)
	if e.undecided() {
		e.unmarked = !e.typed && fate != Withdrawn
		e.become(fate)
	} else if fate == Dropped {
		e.become(fate)
	}
}

func (g *Gate) appeared(a airing) bool { return a.cue.Show.AsDuration() <= g.air(a.from) }

// takeOff has the record end a cue where it leaves the screen, and say that the rest of its signing had no caption.
func (g *Gate) takeOff(a airing, dropped bool) {
	start, end := a.cue.Start.AsDuration(), a.cue.End.AsDuration()
	left := min(end, max(g.air(a.from), start+time.Millisecond))
	if left == end && !dropped {
		return
	}
	if g.airedEnd == end {
		g.airedEnd = left
	}
	again := Bare(a.cue)
	again.End, again.TakenOff, again.Dropped = durationpb.New(left), true, dropped
	g.result.TakenOff = append(g.result.TakenOff, again)
	if rest := (span{left, a.from.signing().to}); rest.from < rest.to && !a.from.typed {
		g.omissions.add(stretch{span: rest, certain: true})
		g.result.Uncaptioned = g.result.Uncaptioned || dropped
	}
}

// retract takes a sentence off the screen, and gives back the time that its later pages would have taken.
func (g *Gate) retract(e *entry) {
	g.pending = slices.DeleteFunc(g.pending, func(a airing) bool { return a.from == e })
	if len(g.pending) == 0 {
		g.layout.recordEnd = g.airedEnd
	}
	g.layout.open = slices.DeleteFunc(g.layout.open, func(d draft) bool { return d.id == e.id })
	e.leaveScreen(g.air(e))
	others := len(g.pending) > 0
	for _, a := range slices.Clone(g.showing) {
		if a.from == e {
			g.send(airing{withdrawal(a.cue, true), e})
			g.result.Cues[len(g.result.Cues)-1].ScreenOnly = g.appeared(a)
		} else {
			others = others || a.cue.Clear.AsDuration() > g.clock.Air
		}
	}
	if !others {
		g.layout.screen = screen{}
	}
}
