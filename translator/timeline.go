package translator

import (
	"cmp"
	"math"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"signwire/internal/sign"
	pb "signwire/proto/signwire/v1"
)

const (
	never = time.Duration(math.MaxInt64)
	// A sign that lost to a spelling is reported as too doubtful to show.
	beatenConfidence = 0.25
)

// An item is a sign or a spelling.
type item struct {
	*pb.Word
	start, end time.Duration
	// It has been given out as a word, or in a final sentence.
	reported, closed bool
}

func (i *item) isSign() bool { return i.GetSign() != nil }

func (i *item) finished() bool { return i.isSign() || i.GetSpelling().GetFinal() }

func (i *item) withdrawn() bool { return !i.isSign() && i.GetSpelling().GetLetters() == "" }

// wellRead says that the item is good enough to show, unless it is unfit to or a rival wins.
func (i *item) wellRead() bool { return i.GetConfidence() >= goodEnough && !i.withdrawn() }

// timeline holds what the spotter and fsdetect have lately read. Both read the same movements, so an item is
// settled only when its rivals are known.
type timeline struct {
	// In order of their start. Closed ones stay for a while, as rivals of later ones.
	items    []*item
	features []sign.Feature
	// Every spelling, and every sign, that starts before these times is here and final.
	spelledUntil, spottedUntil time.Duration
	// What starts before this time was a predecessor's to say.
	saidUntil time.Duration
}

// place puts a word where its earlier version was, or in order among the rest.
func (l *timeline) place(word *pb.Word) {
	next := &item{
		Word:  word,
		start: cmp.Or(word.GetSpelling().GetStart(), word.GetSign().GetStart()).AsDuration(),
		end:   cmp.Or(word.GetSpelling().GetEnd(), word.GetSign().GetEnd()).AsDuration(),
	}
	if next.start < l.saidUntil {
		return
	}
	l.items = slices.DeleteFunc(l.items, func(i *item) bool { return i.start == next.start && i.isSign() == next.isSign() })
	at := slices.IndexFunc(l.items, func(i *item) bool { return i.start > next.start || i.start == next.start && i.isSign() })
	if at < 0 {
		at = len(l.items)
	}
	l.items = slices.Insert(l.items, at, next)
}

func (l *timeline) lastStart() time.Duration {
	if len(l.items) == 0 {
		return 0
	}
	return l.items[len(l.items)-1].start
}

// open returns the items in no final sentence that start in a period.
func (l *timeline) open(from, to time.Duration) (items []*item) {
	for _, i := range l.items {
		if !i.closed && i.start >= from && i.start < to {
			items = append(items, i)
		}
	}
	return items
}

// settled says that nothing still to come can change whether an item is shown.
func (l *timeline) settled(i *item) bool {
	if !i.isSign() {
		return i.end <= l.spottedUntil
	}
	return i.end <= l.spelledUntil && !slices.ContainsFunc(l.rivals(i), func(spelled *item) bool { return !l.settled(spelled) })
}

func (l *timeline) settledUntil(end time.Duration) bool {
	return end <= min(l.spelledUntil, l.spottedUntil) &&
		!slices.ContainsFunc(l.open(math.MinInt64, end), func(i *item) bool { return !l.settled(i) })
}

// report gives each sign once: when it is settled, or if it starts before the time overdue.
func (l *timeline) report(overdue time.Duration) (words []*pb.Word) {
	for _, i := range l.items {
		if !i.isSign() || i.reported || i.start >= overdue && !l.settled(i) {
			continue
		}
		word := i.Word
		if i.reported = true; l.beaten(i) {
			word = proto.CloneOf(word)
			word.Confidence = min(word.GetConfidence(), beatenConfidence)
			word.Sign.Confidence = word.GetConfidence()
		}
		words = append(words, word)
	}
	return words
}

// close takes the items that start before a time, with the encoder's features over them.
func (l *timeline) close(end time.Duration) (items []*item, video [][]float32) {
	l.items = slices.DeleteFunc(l.items, func(i *item) bool { return i.closed && i.end < end-slowestWord })
	items = l.open(math.MinInt64, end)
	for _, i := range items {
		i.closed = true
	}
	l.features = slices.DeleteFunc(l.features, func(f sign.Feature) bool {
		if len(items) > 0 && f.Time >= items[0].start && f.Time < min(end, items[len(items)-1].end) {
			video = append(video, f.Values)
		}
		return f.Time < end
	})
	return items, video
}
