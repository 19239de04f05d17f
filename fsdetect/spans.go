package fsdetect

import (
	"slices"
	"time"
)

// A frame's tags.
const (
	outside = iota
	begin
	inside
	tagCount
)

const (
	// A span opens low, so that a doubtful spelling is still reported, with its low confidence.
	openAt = 0.35
	// It stays open lower still, as an oddly formed letter is likelier than a sign in the middle of a word.
	// The really spelled training words read alike from 0.08 to 0.2, and at 0.2 an X can split a word.
	stayAt = 0.1
	// closingGap is how long the tags must say outside before a word is over. Shorter dips lie between letters.
	closingGap = 200 * time.Millisecond
	// beginAt is the begin tag that splits two words spelled back to back.
	beginAt = 0.45
	// It counts only after wordGapFrames without a letter, the shortest gap between words in training.
	// The tag also rises inside a word, where both hands change shape.
	wordGapFrames = 8
	// longestSpan bounds the work on hands that never part. It is 30 letters at a learner's pace.
	longestSpan = 30 * time.Second
)

// frame is the model's answer for one moment.
type frame struct {
	time time.Duration
	// letters has the probability of no letter, then of each letter of the alphabet.
	letters []float32
	tags    [tagCount]float32
	active  bool
	hands   [2][oneHand]float32
}

func (f frame) spelled() float32 { return 1 - f.tags[outside] }

// spanner cuts tagged frames into spans.
type spanner struct {
	// open is the span so far, with the frames of a dip that may or may not end it.
	open []frame
	// length counts the frames of open before that dip.
	length int
}

// add takes the next frame, and returns the span that it ends, if any.
func (s *spanner) add(next frame) (ended []frame) {
	spelled := next.spelled() >= openAt || len(s.open) > 0 && next.spelled() >= stayAt
	if len(s.open) > 0 {
		age, gap := next.time-s.open[0].time, next.time-s.open[s.length-1].time
		switch {
		case age >= longestSpan || !spelled && gap >= closingGap:
			ended = s.close()
		case next.tags[begin] >= beginAt:
			ended = s.split()
		}
	}
	// Hands that lie folded at rest can look like a letter.
	if len(s.open) > 0 || spelled && next.active {
		s.open = append(s.open, next)
		if spelled {
			s.length = len(s.open)
		}
	}
	return ended
}

// split ends the span before a new word, which takes along the frames that its first letter already has.
func (s *spanner) split() []frame {
	cut := len(s.open)
	for cut > 0 && s.open[cut-1].letters[blank] < 0.5 {
		cut--
	}
	gapFrom := cut
	for gapFrom > 0 && s.open[gapFrom-1].letters[blank] >= 0.5 {
		gapFrom--
	}
	if gapFrom == 0 || cut-gapFrom < wordGapFrames {
		return nil
	}
	ended, begun := s.open[:min(cut, s.length)], slices.Clone(s.open[cut:])
	s.open, s.length = begun, len(begun)
	return ended
}

// current is the span that is still being spelled.
func (s *spanner) current() []frame { return slices.Clip(s.open[:s.length]) }

func (s *spanner) close() []frame {
	ended := s.current()
	*s = spanner{}
	return ended
}
