package captioner

import (
	"slices"
	"time"
)

// hold is what the operator's holds cover. With a delay, each covers two stretches: what the viewers' picture reaches
// during it, and what is signed on the operator's picture during it.
type hold struct {
	on bool
	// Where the live picture was when the hold that is on began.
	from time.Duration
	// Where the viewers' picture was when the last hold ended.
	until time.Duration
	// What was signed during the holds that have ended, as long as the viewers' picture has yet to pass it.
	signing []span
}

// reached reports whether the viewers' picture has met a time, or meets it now, before the end of a hold.
func (h hold) reached(at time.Duration) bool { return h.on || at < h.until }

// signed reports whether any part of a span was signed during a hold.
func (h hold) signed(s span) bool {
	overlaps := func(held span) bool { return held.from < s.to && s.from < held.to }
	return h.on && h.from < s.to || slices.ContainsFunc(h.signing, overlaps)
}

// Hold clears the screen and stops all that is read from airing, or ends that. What is signed during a hold never
// airs, and nor does what the viewers' picture reaches during it.
func (g *Gate) Hold(held bool) {
	switch {
	case held == g.hold.on:
	case held:
		g.hold.on, g.hold.from = true, g.clock.Live
		for _, e := range g.entries {
			e.despiteHold = false
			if e.seen || e.fate == Aired {
				g.stop(e, Stopped)
			}
		}
	default:
		g.considerAll()
		signing := append(g.hold.signing, span{g.hold.from, g.clock.Live})
		passed := func(s span) bool { return s.to <= max(s.from, g.clock.Air) }
		g.hold = hold{until: g.clock.Air, signing: slices.DeleteFunc(signing, passed)}
	}
}
