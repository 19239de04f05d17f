package captioner

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"signwire/internal/confidence"
	pb "signwire/proto/signwire/v1"
)

const (
	// closedKept is how many finished sentences are remembered, so that a partial that arrives late is ignored.
	closedKept = 64
	// maxOpen bounds the sentences that wait for their finals. More than two or three means that finals were lost.
	maxOpen = 8
)

// layout turns one channel's sentences into cues. The zero value is ready to use.
//
// The start, end and text of final cues depend only on the final sentences, so a file and a live feed get
// the same record. Final cues never overlap.
type layout struct {
	recordEnd time.Duration // of the last final cue, or 0 before the first
	screen    screen
	open      []draft
	closed    []string
	// The cues that were skipped since takeSkipped was last called, and the pauses that were left in their place.
	skipped int
	pauses  []span
	// Where the last of all such pauses ends.
	pauseEnd time.Duration
}

// draft is a sentence under way, with the latest version of each of its cues.
type draft struct {
	id    string
	start time.Duration
	cues  []*pb.Cue
}

// backing says who stands behind a sentence.
type backing int

const (
	machine backing = iota
	// An operator has approved, changed or typed it, which takes time, so it may come later than the machine's.
	operator
	// An operator's sentence that follows a wrong one on air.
	correction
	// The same, after another sentence has aired.
	earlierCorrection
)

func (b backing) corrects() bool { return b == correction || b == earlierCorrection }

// lay returns the cues that a sentence adds or changes. now is the media time of the picture on air. Finals must come
// in order.
//
// The first cue has the sentence's id, and those of a longer sentence add ".2", ".3" and so on. A cue without
// text withdraws a partial that was returned earlier.
func (l *layout) lay(sentence *pb.Sentence, now time.Duration, by backing) []*pb.Cue {
	id := sentence.GetId()
	if slices.Contains(l.closed, id) {
		return nil
	}
	var onAir []*pb.Cue
	if i := slices.IndexFunc(l.open, func(d draft) bool { return d.id == id }); i >= 0 {
		onAir = l.open[i].cues
		l.open = slices.Delete(l.open, i, i+1)
	}
	cues := l.cuesOf(sentence, now, by)
	for _, surplus := range onAir[min(len(cues), len(onAir)):] {
		cues = append(cues, withdrawal(surplus, sentence.GetFinal()))
	}

	var changed []*pb.Cue
	if by == machine {
		changed = l.abandon(sentence)
	}
	readFrom := now
	for i, cue := range cues {
		var earlier *pb.Cue
		if i < len(onAir) {
			earlier = onAir[i]
		}
		if !cue.Final && earlier != nil && sameWords(earlier, cue) {
			cues[i] = earlier
			continue
		}
		readFrom = l.screen.put(cue, earlier, readFrom)
		changed = append(changed, proto.CloneOf(cue))
		if cue.Final && cue.Text != "" {
			l.recordEnd = cue.End.AsDuration()
		}
	}
	for _, cue := range changed {
		cue.Header = &pb.Header{MediaTime: durationpb.New(now)}
	}

	if sentence.GetFinal() {
		if len(l.pauses) > 0 {
			l.recordEnd = max(l.recordEnd, l.pauses[len(l.pauses)-1].to)
		}
		l.close(id)
	} else if len(cues) > 0 {
		l.open = append(l.open, draft{id: id, start: sentence.GetStart().AsDuration(), cues: cues})
	}
	return changed
}

// close makes the layout ignore whatever else comes of a sentence.
func (l *layout) close(id string) {
	l.open = slices.DeleteFunc(l.open, func(d draft) bool { return d.id == id })
	l.closed = append(l.closed[max(0, len(l.closed)+1-closedKept):], id)
}

// due says when to lay out a sentence that is known before its picture airs. That is at its start, but not before
// the last cue is ending, and early enough to follow that cue directly if the gap would be short.
func (l *layout) due(start time.Duration) time.Duration {
	if cleared := l.screen.cleared; cleared > 0 && start < cleared+shortestGap {
		start = min(start, cleared-cueLead)
	}
	return max(start, l.recordEnd-cueLead)
}

// takeSkipped counts the final cues left out since the last call, because the signing ran too far ahead of the reading
// speed. It gives the pauses between cues in which a file can say so.
func (l *layout) takeSkipped() (count int, pauses []span) {
	count, pauses = l.skipped, l.pauses
	l.skipped, l.pauses = 0, nil
	return count, pauses
}

// skip leaves out a final cue that would have started at a time, and returns when the next can start. Cues that are
// skipped one after another share one pause.
func (l *layout) skip(at time.Duration) time.Duration {
	l.skipped++
	if at != l.pauseEnd {
		l.pauseEnd = at + shortestGap
		l.pauses = append(l.pauses, span{at, l.pauseEnd})
	}
	return l.pauseEnd
}

// abandon withdraws the partials whose finals, as a sentence shows, will never come.
func (l *layout) abandon(sentence *pb.Sentence) (withdrawn []*pb.Cue) {
	excess := len(l.open) + 1 - maxOpen
	l.open = slices.DeleteFunc(l.open, func(d draft) bool {
		overtaken := sentence.GetFinal() && d.start < sentence.GetStart().AsDuration()
		if !overtaken && excess <= 0 {
			return false
		}
		excess--
		for _, partial := range d.cues {
			withdrawn = append(withdrawn, withdrawal(partial, true))
		}
		return true
	})
	return withdrawn
}

// cuesOf lays a sentence out after the last final cue.
func (l *layout) cuesOf(sentence *pb.Sentence, now time.Duration, by backing) (cues []*pb.Cue) {
	lines, markWords := markedLines(shownWords(sentence), by)
	pages := slices.Collect(slices.Chunk(lines, linesPerCue))
	previousEnd := l.recordEnd
	for i, page := range pages {
		words := slices.Concat(page...)
		start, signedUntil := words[0].from, words[len(words)-1].to
		if previousEnd > 0 && start < previousEnd+shortestGap {
			start = previousEnd
		}
		late := start > signedUntil+longestLag
		if by != machine {
			// What an operator stands behind is shown whole or not at all.
			late = by == operator && len(cues) == 0 && start > max(now, sentence.GetEnd().AsDuration())+longestDelay
		}
		if late && sentence.GetFinal() {
			previousEnd = l.skip(start)
		}
		if late {
			continue
		}
		end := signedUntil + recordLinger
		if i+1 < len(pages) {
			end = min(end, pages[i+1][0][0].from)
		}
		end = max(end, start+timeToRead(len(words)))

		cue := cueOf(page)
		cue.Id = sentence.GetId()
		if len(cues) > 0 {
			cue.Id += "." + strconv.Itoa(len(cues)+1)
		} else {
			cue.MarkWords = uint32(markWords)
		}
		cue.Start, cue.End = durationpb.New(start), durationpb.New(end)
		cue.Final, cue.Fragment, cue.Correction = sentence.GetFinal(), sentence.GetFragment(), by.corrects()
		cues, previousEnd = append(cues, cue), end
	}
	return cues
}

// markedLines breaks words into lines. A correction's open with its mark, whose words it counts.
func markedLines(shown []word, by backing) (lines [][]word, markWords int) {
	if !by.corrects() || len(shown) == 0 {
		return breakLines(shown), 0
	}
	if by == correction {
		return breakLines(slices.Insert(shown, 0, word{text: correctionMark, confidence: 1, span: shown[0].span})), 1
	}
	var mark []word
	for text := range strings.FieldsSeq(earlierMark) {
		mark = append(mark, word{text: text, confidence: 1, span: shown[0].span})
	}
	return slices.Insert(breakLines(shown), 0, mark), len(mark)
}

func cueOf(page [][]word) *pb.Cue {
	cue := &pb.Cue{Confidence: 1}
	var lines []string
	for _, words := range page {
		line := &pb.CueLine{}
		var texts []string
		for _, w := range words {
			line.Words = append(line.Words, &pb.CueWord{Text: w.text, Confidence: w.confidence, Doubtful: w.confidence < confidence.Sure})
			texts = append(texts, w.text)
			cue.Confidence = min(cue.Confidence, w.confidence)
		}
		cue.Lines, lines = append(cue.Lines, line), append(lines, strings.Join(texts, " "))
	}
	cue.Text = strings.Join(lines, "\n")
	return cue
}

func withdrawal(partial *pb.Cue, final bool) *pb.Cue {
	return &pb.Cue{Id: partial.Id, Start: partial.Start, End: partial.Start, Show: partial.Start, Clear: partial.Start, Final: final}
}

// sameWords reports whether two cues look alike on screen.
func sameWords(a, b *pb.Cue) bool {
	return a.Text == b.Text && slices.EqualFunc(a.Lines, b.Lines, func(x, y *pb.CueLine) bool {
		return slices.EqualFunc(x.Words, y.Words, func(v, w *pb.CueWord) bool { return v.Doubtful == w.Doubtful })
	})
}

func timeToRead(words int) time.Duration { return time.Duration(words) * timePerWord }
