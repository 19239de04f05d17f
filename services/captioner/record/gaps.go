package record

import (
	"fmt"
	"slices"
	"time"

	"signwire/captioner/subtitle"
	"signwire/internal/bus"
)

const (
	gapText = "[captions may be missing here:\nthe record was damaged]"
	// A gap is known by when its cues were stored. They were signed up to this much earlier, with the longest delay.
	longestAiringLag = 90 * time.Second
)

// Gaps returns the gaps in which something from a period may have been lost.
func (r *Record) Gaps(from, to time.Time) []bus.RecordGap {
	return slices.DeleteFunc(slices.Clone(r.bus.Gaps()), func(gap bus.RecordGap) bool {
		return gap.Until.Before(from) || gap.From.Add(-longestAiringLag).After(to)
	})
}

// gapMarker puts a cue that says so wherever an export's cues have a gap among them.
type gapMarker struct {
	// Those that are still to be marked, oldest first.
	gaps     []bus.RecordGap
	from, to time.Time
	// When media time was zero, by the last cue or else by the channel's clock.
	zero time.Time
	// When the last cue ended.
	lastEnd time.Time
	write   func(subtitle.Aired) error
}

// add writes a cue, after the marks of the gaps that were stored before it.
func (m *gapMarker) add(cue subtitle.Aired) error {
	start, end := cue.Period()
	m.zero = cue.Zero
	for len(m.gaps) > 0 && !cue.At.Before(m.gaps[0].Until) {
		if err := m.mark(start); err != nil {
			return err
		}
	}
	m.lastEnd = end
	return m.write(cue)
}

// finish marks the gaps after the last cue.
func (m *gapMarker) finish() error {
	for len(m.gaps) > 0 {
		if err := m.mark(m.to); err != nil {
			return err
		}
	}
	return nil
}

// mark writes the next gap's cue, over all the time before a limit in which lost cues could have been.
func (m *gapMarker) mark(limit time.Time) error {
	gap := m.gaps[0]
	m.gaps = m.gaps[1:]
	end := slices.MinFunc([]time.Time{limit, gap.Until}, time.Time.Compare)
	earliest := slices.MinFunc([]time.Time{gap.From, end}, time.Time.Compare).Add(-longestAiringLag)
	start := slices.MaxFunc([]time.Time{earliest, m.lastEnd, m.from, m.zero}, time.Time.Compare)
	// Neighbours can leave it no room, and a file's cues must start in order.
	start = slices.MinFunc([]time.Time{start, limit}, time.Time.Compare)
	if m.zero.IsZero() {
		m.zero = start
	}
	m.lastEnd = slices.MaxFunc([]time.Time{start, end}, time.Time.Compare)
	cue := subtitle.Cue{Kind: subtitle.Gap, ID: fmt.Sprint("gap-", gap.Until.UnixNano()), Text: gapText, Final: true, Start: start.Sub(m.zero), End: m.lastEnd.Sub(m.zero)}
	return m.write(subtitle.Aired{Cue: cue, Zero: m.zero, At: gap.Until})
}
