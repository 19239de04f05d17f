package captioner

import (
	"cmp"
	"slices"
	"time"

	"signwire/internal/confidence"
	pb "signwire/proto/signwire/v1"
)

// entriesKept is how far back an operator can correct, and far more than a delay can hold.
const entriesKept = 128

// Policy is a channel's standing rules for what airs.
type Policy struct {
	// How long the picture is held back.
	Delay time.Duration
	// Nothing that was read airs, except the sentences that an operator approves.
	Approval bool
	// The least confidence of a word that is shown. It counts as [confidence.Showable] if it is lower.
	Threshold float32
}

// LeastShown is the threshold in force.
func (p Policy) LeastShown() float32 { return max(p.Threshold, confidence.Showable) }

// Clock is where a channel's two pictures are, in media time.
type Clock struct {
	// The newest frame, which the operator sees. It goes back only when the channel's clock starts again.
	Live time.Duration
	// The frame that viewers see.
	Air time.Duration
}

// Result is what may go to viewers now, and what the operator should know.
type Result struct {
	Cues []Cue
	// For the record alone: signing that got no caption, in order. Each has Uncaptioned set, and no text.
	Omissions []*pb.Cue
	// Signs and finished spellings, and words that are still being spelled.
	Words, Letters []*pb.Word
	Scenes         []*pb.Scene
	// How many cues were left out for the reading speed.
	Skipped int
	// The picture has reached a sentence that will not be shown.
	Uncaptioned bool

	// For the operator alone.
	Changed []Entry

	// Something was settled for good, and a gate that is restored from before now might settle it otherwise.
	Decided bool
}

// Cue is a cue on its way out. It has the header of the sentence that it came from, or none if a command led to it.
type Cue struct {
	*pb.Cue
	// It takes a cue that viewers have seen off the screen, and must not take it out of the record.
	ScreenOnly bool
}

// Gate stands between all that one channel reads and its viewers. Things go in through its methods, and come out
// of [Gate.Advance] alone. It is not safe for concurrent use.
type Gate struct {
	swears func(text string) bool
	policy Policy
	clock  Clock
	held   bool
	// Nothing that the picture reached before this time, when a hold ended, may air.
	heldUntil time.Duration

	layout  layout
	entries []*entry
	// The media time at which the last sentence was made.
	lastMade time.Duration
	// Cues that are laid out and wait for their picture, and those that have gone to air and not yet cleared.
	pending, showing []airing
	// The end, in the record, of the cues that have gone to air.
	airedEnd time.Duration

	details   details
	omissions omissions
	result    Result
}

// NewGate takes the test for swear words, which it applies to all text that the translator has not passed.
func NewGate(swears func(text string) bool) *Gate { return &Gate{swears: swears} }

// Sentence takes a partial or a final sentence that has passed [CheckSentence]. A final wins over any partial, whichever comes first.
func (g *Gate) Sentence(sentence *pb.Sentence) {
	e := g.find(sentence.GetId())
	if e != nil && e.read.GetFinal() {
		return
	}
	made := sentence.GetHeader().GetMediaTime().AsDuration()
	if made < g.lastMade-longestDelay {
		g.restart()
		e = nil
	}
	g.lastMade = made
	if e == nil {
		e = g.add(sentence.GetId())
	}
	e.read, e.arrived, e.changed = sentence, max(g.clock.Live, made), true
	if !sentence.GetFinal() {
		g.queueLetters(sentence)
		return
	}
	// Finals come in order, so an earlier sentence that is still open will never close.
	for _, earlier := range g.entries {
		if earlier.open() && earlier.start() < e.start() {
			earlier.abandoned = true
			g.stop(earlier, Withdrawn)
		}
	}
}

// Move goes to a moment and airs nothing, so that a command can still stop what has become due.
func (g *Gate) Move(policy Policy, clock Clock) {
	if clock.Live < g.clock.Live {
		g.restart()
	}
	g.policy, g.clock = policy, clock
	g.showing = slices.DeleteFunc(g.showing, func(a airing) bool { return a.cue.GetClear().AsDuration() <= clock.Air })
}

// Advance moves on to a moment, and returns what has become due. Call it after each input, and often while there
// is a delay.
func (g *Gate) Advance(policy Policy, clock Clock) Result {
	g.Move(policy, clock)
	g.releasePages()
	g.considerAll()
	g.releaseDetails()
	g.releaseOmissions()
	for _, e := range g.entries {
		if e.changed {
			e.changed, g.result.Changed = false, append(g.result.Changed, g.describe(e))
			g.result.Decided = g.result.Decided || !e.undecided()
		}
	}
	output := g.result
	g.result = Result{}
	return output
}

func (g *Gate) considerAll() {
	slices.SortStableFunc(g.entries, func(a, b *entry) int { return cmp.Compare(a.start(), b.start()) })
	for _, e := range g.entries {
		g.consider(e)
	}
}

// consider airs a sentence, stops it, or leaves it waiting.
func (g *Gate) consider(e *entry) {
	if !e.undecided() {
		if e.unmarked && e.start() <= g.air(e) {
			e.unmarked = false
			g.omit(e)
		}
		return
	}
	if e.read.GetFinal() && len(e.wording().GetWords()) == 0 {
		g.stop(e, Withdrawn)
		return
	}
	if unapproved := g.policy.Approval && !e.approved; unapproved && e.fate == Waiting {
		e.become(Unapproved)
	} else if !unapproved && e.fate == Unapproved {
		e.become(Waiting)
	}
	if g.policy.Delay > 0 && !e.seen && (e.start() > g.clock.Air+longestLead || g.layout.due(g.shownFrom(e)) > g.clock.Air) {
		return
	}
	switch {
	case g.holds(e.start()) && !e.despiteHold:
		g.stop(e, Stopped)
	case !g.policy.Approval || e.approved:
		g.show(e)
	case e.fate == Aired:
		// Approval was switched on in the middle of it.
		g.retract(e)
		e.laid = nil
		e.become(Unapproved)
	case g.air(e) > g.expiry(e):
		g.stop(e, Expired)
	}
}

// shownFrom is when the first word that viewers would get was signed.
func (g *Gate) shownFrom(e *entry) time.Duration {
	if spans := spansOf(sifted(e.wording(), g.policy.Threshold)); len(spans) > 0 {
		return spans[0].from
	}
	return e.start()
}

// holds reports whether a hold covers what was signed at a time.
func (g *Gate) holds(at time.Duration) bool { return g.held || at < g.heldUntil }

// air is where the picture is for a sentence. With no delay, a sentence can get here before its frame.
func (g *Gate) air(e *entry) time.Duration {
	if g.policy.Delay > 0 {
		return g.clock.Air
	}
	return max(g.clock.Air, e.read.GetHeader().GetMediaTime().AsDuration())
}

func (g *Gate) find(id string) *entry {
	if i := slices.IndexFunc(g.entries, func(e *entry) bool { return e.id == id }); i >= 0 {
		return g.entries[i]
	}
	return nil
}

func (g *Gate) add(id string) *entry {
	e := &entry{id: id, fate: Waiting}
	g.entries = append(g.entries[max(0, len(g.entries)+1-entriesKept):], e)
	return e
}

// restart forgets all that was timed by a clock that has been lost. A hold stays.
func (g *Gate) restart() {
	g.result.Decided = true
	for _, e := range g.entries {
		if e.undecided() {
			g.stop(e, Withdrawn)
			g.result.Changed = append(g.result.Changed, g.describe(e))
		}
	}
	*g = Gate{swears: g.swears, policy: g.policy, held: g.held, result: g.result, details: details{sceneOnAir: g.details.sceneOnAir}}
}
