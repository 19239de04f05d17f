package subtitle

import (
	"cmp"
	"slices"
	"time"

	pb "signwire/proto/signwire/v1"
)

const (
	screenLines = 2
	// Far more cues than can be on screen or waiting for it.
	screenCues      = 32
	liveLabelLength = 2 * time.Second
	// A frame that is this much earlier than the last one is not merely out of order.
	clockRestart = 2 * time.Second
)

// Screen says which live cues belong on each frame, by the player's rules, for outputs that carry their captions
// with the picture. The zero value is ready to use.
type Screen struct {
	// In the order in which they came, with the times at which they appear and leave.
	cues   []Cue
	notice string
	// When the label leaves the screen, and when it is due again.
	labelEnd, nextLabel time.Duration
	last                time.Duration
}

// Take adds a cue, replaces the one with its ID, or withdraws that one.
func (s *Screen) Take(live *pb.Cue) {
	cue := CueOf(live)
	cue.Start, cue.End = live.GetShow().AsDuration(), live.GetClear().AsDuration()
	i := slices.IndexFunc(s.cues, func(old Cue) bool { return old.ID == cue.ID })
	switch {
	case i < 0:
		s.cues = append(s.cues[max(0, len(s.cues)+1-screenCues):], cue)
	case cue.Final || !s.cues[i].Final:
		s.cues[i] = cue
	}
}

// Notify sets a line that shows whenever no cue does. An empty one ends that.
func (s *Screen) Notify(text string) { s.notice = text }

// Cues returns those of the frame at a media time, oldest first. Where there are none it may give a notice or the
// label, which have no ID. The label follows a cue that has run out, since before one it would make the words late.
func (s *Screen) Cues(now time.Duration) []Cue {
	if now < s.last-clockRestart {
		s.cues = slices.DeleteFunc(s.cues, func(old Cue) bool { return old.Start > now+clockRestart })
		s.labelEnd, s.nextLabel = 0, 0
	}
	var shown []Cue
	ranOut := false
	for _, cue := range s.cues {
		if cue.Text != "" && cue.Start <= now && now < cue.End {
			shown = append(shown, cue)
		}
		ranOut = ranOut || cue.Text != "" && s.last < cue.End && cue.End <= now && now-cue.End < liveLabelLength
	}
	s.last = now
	if len(shown) > 0 {
		s.labelEnd = 0
		slices.SortStableFunc(shown, func(a, b Cue) int { return cmp.Compare(a.Start, b.Start) })
		return shown
	}
	if s.notice != "" {
		return []Cue{{Text: s.notice}}
	}
	if ranOut && now >= s.nextLabel {
		s.labelEnd, s.nextLabel = now+liveLabelLength, now+labelInterval
	}
	if now < s.labelEnd {
		return []Cue{{Text: AutomaticLabel}}
	}
	return nil
}

// Lines returns the lines of the frame at a media time, with their marks of doubt. New lines push old ones off.
func (s *Screen) Lines(now time.Duration) []string {
	var lines []string
	for _, cue := range s.Cues(now) {
		lines = append(lines, cue.Lines()...)
	}
	return lines[max(0, len(lines)-screenLines):]
}
