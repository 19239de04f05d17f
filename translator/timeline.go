package translator

import (
	"math"
	"slices"
	"time"

	"signwire/internal/confidence"
	pb "signwire/proto/signwire/v1"
	"signwire/translator/english"
	"signwire/translator/sign"
)

const never = time.Duration(math.MaxInt64)

// An item is a sign or a spelling.
type item struct {
	*pb.Word
	start, end time.Duration
	// What a sign may mean, best first.
	candidates []english.Candidate
	// So little was signed that, unless it is read, it was only the way between two signs.
	slight bool
	// The script has had its say, so the language model has none.
	settled bool
}

func (i *item) isSign() bool { return i.GetSign() != nil }

func (i *item) finished() bool { return i.isSign() || i.GetSpelling().GetFinal() }

// wellRead says that the item is good enough to show, unless it is unfit to.
func (i *item) wellRead() bool { return i.GetConfidence() >= confidence.Showable }

// timeline holds what the spotter and fsdetect have read, and no final sentence has used yet.
type timeline struct {
	stretches []sign.Stretch
	// In order of their start.
	spellings  []*item
	headshakes []sign.Interval
	features   []sign.Feature
	// Every spelling that starts before spelledUntil is here and final. spottedUntil is the spotter's ReadUntil.
	spelledUntil, spottedUntil time.Duration
	// What starts before this time was a predecessor's to say.
	saidUntil time.Duration
	// The signing before this time is in final sentences.
	closedUntil time.Duration
}

// place puts a spelled word where its earlier version was, or in order among the rest. One without letters withdraws it.
func (l *timeline) place(word *pb.Word) {
	spelling := word.GetSpelling()
	next := &item{Word: word, start: spelling.GetStart().AsDuration(), end: spelling.GetEnd().AsDuration()}
	l.spellings = slices.DeleteFunc(l.spellings, func(i *item) bool { return i.start == next.start })
	if next.start < l.saidUntil || spelling.GetLetters() == "" {
		return
	}
	at := slices.IndexFunc(l.spellings, func(i *item) bool { return i.start > next.start })
	if at < 0 {
		at = len(l.spellings)
	}
	l.spellings = slices.Insert(l.spellings, at, next)
}

func (l *timeline) add(spotted sign.Spotted) {
	for _, stretch := range spotted.Stretches {
		if stretch.Start >= max(l.saidUntil, l.closedUntil) {
			l.stretches = append(l.stretches, stretch)
		}
	}
	l.headshakes = append(l.headshakes, spotted.Headshakes...)
	l.features = append(l.features, spotted.Features...)
	l.spottedUntil = max(l.spottedUntil, spotted.ReadUntil)
}

func (l *timeline) lastStart() (last time.Duration) {
	for _, stretch := range l.stretches {
		last = max(last, stretch.Start)
	}
	for _, spelling := range l.spellings {
		last = max(last, spelling.start)
	}
	return last
}

// horizon is how far the search must look to decide the words that start before a time. It lies past that time only
// where the signing went on across it.
func (l *timeline) horizon(end time.Duration) time.Duration {
	horizon := end
	for _, stretch := range l.stretches {
		if stretch.Start < end && stretch.End <= end+sign.Reach {
			horizon = max(horizon, stretch.End)
		}
	}
	return horizon
}

// settledUntil says that nothing still to come can change the words that start before a time.
func (l *timeline) settledUntil(end time.Duration) bool {
	return end <= l.spottedUntil && l.horizon(end) <= l.spelledUntil
}

func (l *timeline) shookDuring(start, end time.Duration) bool {
	return slices.ContainsFunc(l.headshakes, func(shake sign.Interval) bool { return shake.Start <= end && start < shake.End })
}

// close forgets the time before an end, and that of the items that were read in it. It gives the encoder's features
// over those items.
func (l *timeline) close(end time.Duration, items []*item) (video [][]float32) {
	l.closedUntil = end
	l.features = slices.DeleteFunc(l.features, func(f sign.Feature) bool {
		if len(items) > 0 && f.Time >= items[0].start && f.Time < min(end, items[len(items)-1].end) {
			video = append(video, f.Values)
		}
		return f.Time < end
	})
	if len(items) > 0 {
		l.closedUntil = max(end, items[len(items)-1].end-spellingSlack)
	}
	l.stretches = slices.DeleteFunc(l.stretches, func(s sign.Stretch) bool { return s.Start < l.closedUntil })
	l.spellings = slices.DeleteFunc(l.spellings, func(i *item) bool { return i.start < l.closedUntil })
	l.headshakes = slices.DeleteFunc(l.headshakes, func(shake sign.Interval) bool { return shake.End < end })
	return video
}
