package captioner

import (
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	pb "signwire/proto/signwire/v1"
)

// screen times cues for a live viewer, whose lines roll up. Partials come a word at a time and are read as they
// come, but a composed sentence comes all at once, and the next cue must not push it off unread.
type screen struct {
	// When the top and the bottom line will have been read, and so when there is room for a cue of one line and of two.
	read [linesPerCue]time.Duration
	// When the last final cue leaves.
	cleared time.Duration
}

// put sets when a cue appears and leaves, given that a viewer can begin on its new words at readFrom.
// It returns when they will have been read.
func (s *screen) put(cue, earlier *pb.Cue, readFrom time.Duration) time.Duration {
	if cue.Text == "" {
		return readFrom
	}
	start, leaves := cue.Start.AsDuration(), max(cue.End.AsDuration(), earlier.GetClear().AsDuration())
	if cue.Correction {
		// The record puts it after the wrong cue's full time, but that cue has been taken off the screen.
		start, leaves = readFrom, 0
	}
	appears := max(start, s.read[len(cue.Lines)-1])
	if s.cleared >= readFrom && appears < s.cleared+shortestGap {
		appears = min(appears, s.cleared)
	}

	top := s.read[1]
	if fresh := newWords(earlier.GetText(), cue.Text); fresh > 0 {
		begun := max(readFrom, appears, s.read[1])
		readFrom = begun + timeToRead(fresh)
		leaves = max(leaves, readFrom+liveLinger)
		if cue.Final {
			s.read[1] = readFrom
		}
		if inTopLine := fresh - len(cue.Lines[len(cue.Lines)-1].Words); inTopLine > 0 {
			top = begun + timeToRead(inTopLine)
		}
	} else {
		appears = min(appears, max(start, earlier.GetShow().AsDuration()))
	}
	if cue.Final {
		s.read[0], s.cleared = top, max(s.cleared, leaves)
	}
	cue.Show, cue.Clear = durationpb.New(appears), durationpb.New(leaves)
	return readFrom
}

// newWords counts the words of text from the first that differs from what was on screen.
func newWords(onScreen, text string) int {
	old, words := strings.Fields(onScreen), strings.Fields(text)
	same := 0
	for same < min(len(old), len(words)) && old[same] == words[same] {
		same++
	}
	return len(words) - same
}
