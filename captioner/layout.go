package captioner

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "signwire/proto/signwire/v1"
)

// closedKept is how many finished sentences are remembered, so that a partial that arrives late is ignored.
const closedKept = 64

// Layout turns one channel's sentences into cues. The zero value is ready to use.
//
// The start, end and text of final cues depend only on the final sentences, so a file and a live feed get
// the same record. Final cues never overlap.
type Layout struct {
	recordEnd time.Duration // of the last final cue, or 0 before the first
	openID    string
	open      []*pb.Cue // the latest version of each cue of the sentence under way
	closed    []string
	skipped   int
}

// Sentence returns the cues that a sentence adds or changes. now is the media time of the picture on air;
// for a file, pass the sentence's own.
//
// The first cue has the sentence's id, and those of a longer sentence add ".2", ".3" and so on. A cue without
// text withdraws a partial that was returned earlier, so none comes back if only final sentences are given.
func (l *Layout) Sentence(sentence *pb.Sentence, now time.Duration) []*pb.Cue {
	if slices.Contains(l.closed, sentence.GetId()) {
		return nil
	}
	var changed []*pb.Cue
	if sentence.GetId() != l.openID {
		changed = l.Abandon(now)
		l.openID = sentence.GetId()
	}

	cues, skipped := l.cuesOf(sentence)
	for i := len(cues); i < len(l.open); i++ {
		cues = append(cues, withdrawal(l.open[i], sentence.GetFinal()))
	}
	readFrom := now
	for i, cue := range cues {
		var earlier *pb.Cue
		if i < len(l.open) {
			earlier = l.open[i]
		}
		if !cue.Final && earlier != nil && sameWords(earlier, cue) {
			cues[i] = earlier
			continue
		}
		readFrom = putOnAir(cue, earlier, readFrom)
		cue.Header = &pb.Header{MediaTime: durationpb.New(now)}
		changed = append(changed, proto.CloneOf(cue))
	}
	l.open = cues

	if sentence.GetFinal() {
		l.skipped += skipped
		l.close()
	}
	return changed
}

// Abandon withdraws the partials of the sentence under way, for when its final will not come.
func (l *Layout) Abandon(now time.Duration) []*pb.Cue {
	var cues []*pb.Cue
	for _, partial := range l.open {
		cue := withdrawal(partial, true)
		cue.Header = &pb.Header{MediaTime: durationpb.New(now)}
		cues = append(cues, cue)
	}
	l.openID, l.open = "", nil
	return cues
}

// Skipped counts the cues left out so far because the signing ran too far ahead of the reading speed.
func (l *Layout) Skipped() int { return l.skipped }

func (l *Layout) close() {
	for _, cue := range l.open {
		if cue.Text != "" {
			l.recordEnd = cue.End.AsDuration()
		}
	}
	l.closed = append(l.closed[max(0, len(l.closed)+1-closedKept):], l.openID)
	l.openID, l.open = "", nil
}

// cuesOf lays a sentence out after the last final cue.
func (l *Layout) cuesOf(sentence *pb.Sentence) (cues []*pb.Cue, skipped int) {
	pages := slices.Collect(slices.Chunk(breakLines(shownWords(sentence)), linesPerCue))
	previousEnd := l.recordEnd
	for i, page := range pages {
		words := slices.Concat(page...)
		start, signedUntil := words[0].from, words[len(words)-1].to
		if previousEnd > 0 && start < previousEnd+shortestGap {
			start = previousEnd
		}
		if start > signedUntil+longestLag {
			skipped++
			continue
		}
		end := signedUntil + recordLinger
		if i+1 < len(pages) {
			end = min(end, pages[i+1][0][0].from)
		}
		end = max(end, start+readingTime(len(words)))

		cue := cueOf(page)
		cue.Id = sentence.GetId()
		if len(cues) > 0 {
			cue.Id += "." + strconv.Itoa(len(cues)+1)
		}
		cue.Start, cue.End = durationpb.New(start), durationpb.New(end)
		cue.Final, cue.Fragment = sentence.GetFinal(), sentence.GetFragment()
		cues, previousEnd = append(cues, cue), end
	}
	return cues, skipped
}

func cueOf(page [][]word) *pb.Cue {
	cue := &pb.Cue{Confidence: 1}
	var lines []string
	for _, words := range page {
		line := &pb.CueLine{}
		var texts []string
		for _, w := range words {
			line.Words = append(line.Words, &pb.CueWord{Text: w.text, Confidence: w.confidence, Doubtful: w.confidence < sureConfidence})
			texts = append(texts, w.text)
			cue.Confidence = min(cue.Confidence, w.confidence)
		}
		cue.Lines, lines = append(cue.Lines, line), append(lines, strings.Join(texts, " "))
	}
	cue.Text = strings.Join(lines, "\n")
	return cue
}

func withdrawal(partial *pb.Cue, final bool) *pb.Cue {
	return &pb.Cue{Id: partial.Id, Start: partial.Start, End: partial.Start, Clear: partial.Start, Final: final}
}

// putOnAir sets when a cue leaves a live screen, given that a viewer can begin on its new words at readFrom.
// It returns when they will have been read.
func putOnAir(cue, earlier *pb.Cue, readFrom time.Duration) time.Duration {
	if cue.Text == "" {
		return readFrom
	}
	leaves := max(cue.End.AsDuration(), earlier.GetClear().AsDuration())
	if fresh := newWords(earlier.GetText(), cue.Text); fresh > 0 {
		readFrom = max(readFrom, cue.Start.AsDuration()) + readingTime(fresh)
		leaves = max(leaves, readFrom+liveLinger)
	}
	cue.Clear = durationpb.New(leaves)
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

// sameWords reports whether two cues look alike on screen.
func sameWords(a, b *pb.Cue) bool {
	return a.Text == b.Text && slices.EqualFunc(a.Lines, b.Lines, func(x, y *pb.CueLine) bool {
		return slices.EqualFunc(x.Words, y.Words, func(v, w *pb.CueWord) bool { return v.Doubtful == w.Doubtful })
	})
}

func readingTime(words int) time.Duration { return time.Duration(words) * timePerWord }
