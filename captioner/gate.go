package captioner

import (
	"slices"
	"time"

	"signwire/internal/confidence"
	pb "signwire/proto/signwire/v1"
)

// entriesKept is how far back an operator can correct, and twice what the longest delay holds at a sentence a second.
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
	// The first frame that viewers can get. A restart loses the delayed picture before it.
	First time.Duration
}

// Result is what may go to viewers now, and what the operator should know.
type Result struct {
	Cues []Cue
	// For the record alone: signing that got no caption, in order. Each has Uncaptioned set, and no text.
	Omissions []*pb.Cue
	// For the record alone: final cues again, ending where a hold or a drop took them off the screen.
	TakenOff []*pb.Cue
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
	hold   hold

	layout  layout
	entries []*entry
	// The media time at which the last sentence was made.
	lastMade time.Duration
	// Cues that are laid out and wait for their picture, and those that have gone to air and not yet cleared.
	pending, showing []airing
	// The end, in the record, of the cues that have gone to air.
	airedEnd time.Duration
	// The id of the last sentence to have words go to air.
	lastSent string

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
	e.take(sentence)
	e.arrived, e.changed = max(g.clock.Live, made), true
	if !sentence.GetFinal() {
		g.queueLetters(sentence)
		return
	}
	// Finals come in order, so an earlier sentence that is still open will never close.
	for _, earlier := range g.entries {
		switch {
		case !earlier.open() || earlier.start() >= e.start():
		case earlier.changes != nil:
			earlier.finish()
		default:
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
	for _, e := range g.entries {
		if e.undecided() && e.threshold != policy.Threshold {
			e.threshold, e.changed = policy.Threshold, true
		}
	}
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
	for _, earlier := range g.entries {
		// A new sentence shortens an open edit's time.
		earlier.changed = earlier.changed || earlier.editing()
	}
	e := &entry{id: id, fate: Waiting, threshold: g.policy.Threshold}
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
	*g = Gate{swears: g.swears, policy: g.policy, hold: hold{on: g.hold.on}, result: g.result, details: details{sceneOnAir: g.details.sceneOnAir}}
}
