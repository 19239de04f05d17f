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
	// For a cue of one line and of two: when there is room for it.
	roomFrom [linesPerCue]time.Duration
}

// put sets when a cue appears and leaves, given that a viewer can begin on its new words at readFrom.
// It returns when they will have been read.
func (s *screen) put(cue, earlier *pb.Cue, readFrom time.Duration) time.Duration {
	if cue.Text == "" {
		return readFrom
	}
	appears := max(cue.Start.AsDuration(), min(s.roomFrom[len(cue.Lines)-1], cue.End.AsDuration()+longestLag))
	leaves := max(cue.End.AsDuration(), earlier.GetClear().AsDuration())
	if fresh := newWords(earlier.GetText(), cue.Text); fresh > 0 {
		begun := max(readFrom, appears)
		readFrom = begun + readingTime(fresh)
		leaves = max(leaves, readFrom+liveLinger)
		if cue.Final {
			s.roomFrom[1] = readFrom
			if inTopLine := fresh - len(cue.Lines[len(cue.Lines)-1].Words); inTopLine > 0 {
				s.roomFrom[0] = begun + readingTime(inTopLine)
			}
		}
	} else {
		appears = min(appears, max(cue.Start.AsDuration(), earlier.GetShow().AsDuration()))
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
