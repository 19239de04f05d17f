package translator

import "time"

const (
	// After this long without signing, what was said before is no guide to what comes next.
	longGap = 30 * time.Second
	// Scenes repeat every few seconds, so one this old is from a stage that has gone.
	staleScene = 20 * time.Second
)

// story knows how far back a channel's context holds, and what the picture shows.
type story struct {
	// When the story began, and when the context did: then, or in a later gap.
	start, contextFrom time.Duration
	lastMoved          time.Duration
	background         []string
	seenAt             time.Duration
}

// lapses reports a long gap, once.
func (s *story) lapses(now time.Duration, moving bool) bool {
	lapsed := now-s.lastMoved >= longGap && s.contextFrom <= s.lastMoved
	if lapsed {
		s.contextFrom = s.lastMoved + 1
	}
	if moving {
		s.lastMoved = now
	}
	return lapsed
}

// see takes a scene, and reports whether it opens a new story.
func (s *story) see(at time.Duration, words []string, start time.Duration) bool {
	s.background, s.seenAt = words, at
	if start <= s.start {
		return false
	}
	s.start, s.contextFrom = start, max(s.contextFrom, start)
	return true
}

// backgroundOf gives the scene words for a sentence that ended at a time.
func (s *story) backgroundOf(end time.Duration) []string {
	if end < s.start || end-s.seenAt > staleScene {
		return nil
	}
	return s.background
}

// forgetSaid keeps the scene, whose words are still on screen.
