package subtitle

import (
	"cmp"
	"slices"
	"strings"
	"time"

	pb "signwire/proto/signwire/v1"
)

const (
	// A late cue stays this long for each word, and lingers, but never for longer than it would have had on time.
	readingPerWord = time.Minute / 180
	lateLinger     = time.Second

	// A cue waits its turn behind those aired in this time before it, and for no longer than this.
	queueSpan = 30 * time.Second
	// A cue that aired longer than this after its end, as after an outage, is left out. A delay and an approval take less.
	stalest = 90 * time.Second
	// No cue stays longer.
	longestStay = 30 * time.Second

	// ScheduleMemory is how long before a segment's start a cue can have aired and still bear on it.
	ScheduleMemory = 2*queueSpan + longestStay
)

// Aired is a final cue of the record. One without text takes back the earlier one of its ID.
type Aired struct {
	Cue
	// When the channel's media time was zero, judged by the frame that led to the cue.
	Zero time.Time
	// When it was stored, which is when it went to air.
	At time.Time
}

// AiredOf describes a cue that was stored at a moment.
func AiredOf(cue *pb.Cue, stored time.Time) Aired {
	header := cue.GetHeader()
	return Aired{Cue: CueOf(cue), Zero: header.GetCaptureTime().AsTime().Add(-header.GetMediaTime().AsDuration()), At: stored}
}

// Period gives the cue's start and end in UTC.
func (a Aired) Period() (start, end time.Time) { return a.Zero.Add(a.Start), a.Zero.Add(a.End) }

// Private reports whether the cue belongs to a private part of the record, which ends at a moment or is the zero time.
// It goes by the signing as well as the airing, since a delayed cue airs after its protection has ended.
func (a Aired) Private(until time.Time) bool {
	start, _ := a.Period()
	return !until.IsZero() && (!start.After(until) || !a.At.After(until))
}

// Schedule times cues, given in the order in which they aired, for a player that runs some time behind the feed.
// The times that it returns count from 1970. A cue lies over its signing if it had aired by the time that the player
// got there, and otherwise starts as soon as it had.
//
// What a segment holds therefore depends only on the cues that aired by its end plus behind, and not on those
// from before [ScheduleMemory]. That is why a segment never changes.
func Schedule(aired []Aired, behind time.Duration) []Cue {
	var cues []Cue
	first := 0
	for i, next := range aired {
		for next.At.Sub(aired[first].At) > queueSpan {
			first++
		}
		cue, shown := lastInQueue(aired[first:i+1], behind)
		overtaken := slices.ContainsFunc(aired[i+1:], func(later Aired) bool {
			return later.ID == next.ID && later.Text != next.Text && reached(later, behind) <= cue.Start
		})
		if shown && !overtaken {
			if opensHalfMinute(aired[first : i+1]) {
				cue = cue.labelled()
			}
			cues = append(cues, cue)
		}
	}
	slices.SortStableFunc(cues, func(a, b Cue) int { return cmp.Compare(a.Start, b.Start) })
	return cues
}

// opensHalfMinute reports whether the last of some cues is the first with text in its half minute of UTC. Those carry
// the label, since a viewer can join at any time. The period is queueSpan, so that Schedule looks no further back for it.
func opensHalfMinute(aired []Aired) bool {
	last := len(aired) - 1
	opened := aired[last].At.Truncate(queueSpan)
	return !slices.ContainsFunc(aired[:last], func(earlier Aired) bool { return earlier.Text != "" && !earlier.At.Before(opened) })
}

// lastInQueue shows some cues one after another, and returns the last with its times, unless it is not shown.
func lastInQueue(aired []Aired, behind time.Duration) (cue Cue, shown bool) {
	var queue []Cue
	latest := map[string]string{}
	for _, next := range aired {
		shown = latest[next.ID] != next.Text
		if !shown {
			continue
		}
		latest[next.ID] = next.Text
		ready := reached(next, behind)
		queue = slices.DeleteFunc(queue, func(old Cue) bool { return old.ID == next.ID && old.Start >= ready })
		from, to := next.Period()
		shown = next.Text != "" && next.At.Sub(to) <= stalest
		if !shown {
			continue
		}
		start, end := sinceEpoch(from), sinceEpoch(to)
		stay := min(end-start, time.Duration(len(strings.Fields(next.Text)))*readingPerWord+lateLinger)
		// Its signing lies ahead of the player by behind at most, unless the hosts' clocks disagree.
		start = min(max(start, ready), ready+behind)
		if len(queue) > 0 {
			start = max(start, min(queue[len(queue)-1].End, ready+behind+queueSpan))
		}
		cue = next.Cue
		cue.Start, cue.End = start, min(max(end, start+stay), start+longestStay).Round(time.Millisecond)
		queue = append(queue, cue)
	}
	return cue, shown
}

// reached is where a player was when a cue aired.
func reached(cue Aired, behind time.Duration) time.Duration { return sinceEpoch(cue.At) - behind }

func sinceEpoch(moment time.Time) time.Duration {
	return time.Duration(moment.UnixMilli()) * time.Millisecond
}
