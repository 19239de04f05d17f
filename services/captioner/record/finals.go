package record

import (
	"cmp"
	"context"
	"slices"
	"time"

	"signwire/captioner/subtitle"
	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
)

const (
	// The record is searched by when a cue was stored, which is not earlier than this before its end, whatever the
	// skew between hosts. It also holds its cues in order to within this, and a cue's replacement as close.
	searchMargin = 2 * time.Minute
	// Far more than can air within the margin.
	maxUnsettled = 2000
)

// finalCues hands over the final cues that overlap a period, in order and each once. It holds only those that
// a later one could still replace or come before.
func (r *Record) finalCues(ctx context.Context, from, to time.Time, handle func(subtitle.Aired) error) error {
	var unsettled []subtitle.Aired
	var failed error
	settle := func(before time.Duration) {
		for failed == nil && len(unsettled) > 0 && (unsettled[0].Start < before || len(unsettled) > maxUnsettled) {
			if overlaps(unsettled[0], from, to) {
				failed = handle(unsettled[0])
			}
			unsettled = unsettled[1:]
		}
	}
	err := bus.Replay(ctx, r.bus, bus.Cue, from.Add(-searchMargin), func(stored bus.Delivery[*pb.Cue]) bool {
		if !stored.Message.GetFinal() {
			return true
		}
		cue := subtitle.AiredOf(stored.Message, stored.Received)
		if i := slices.IndexFunc(unsettled, func(old subtitle.Aired) bool { return replaces(cue, old) }); i >= 0 {
			if unsettled[i].Text == cue.Text {
				cue.At = unsettled[i].At
			}
			unsettled = slices.Delete(unsettled, i, i+1)
		}
		if cue.Text == "" {
			return true
		}
		place, _ := slices.BinarySearchFunc(unsettled, cue.Start+1, func(old subtitle.Aired, start time.Duration) int { return cmp.Compare(old.Start, start) })
		unsettled = slices.Insert(unsettled, place, cue)
		settle(cue.Start - searchMargin)
		start, _ := cue.Period()
		return failed == nil && start.Before(to.Add(searchMargin))
	})
	if err != nil {
		return err
	}
	if len(unsettled) > 0 {
		settle(unsettled[len(unsettled)-1].Start + 1)
	}
	return failed
}

// replaces reports whether a cue is a later version of another. A channel that has never had a frame has no clock, so
// its IDs can come again after a restart.
func replaces(cue, old subtitle.Aired) bool {
	return old.ID == cue.ID && (cue.Text == "" || old.Zero.Equal(cue.Zero))
}

func overlaps(cue subtitle.Aired, from, to time.Time) bool {
	start, end := cue.Period()
	return end.After(from) && !start.After(to)
}
