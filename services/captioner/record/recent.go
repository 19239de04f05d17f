package record

import (
	"context"
	"slices"
	"sync"
	"time"

	"signwire/captioner/subtitle"
	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
)

const (
	// MaxBehind is how far behind the feed a player can run.
	MaxBehind = 70 * time.Second
	// SegmentsServed follows RFC 8216, which wants a segment to outlast its listing by its own length and the playlist's.
	SegmentsServed = 2*subtitle.PlaylistLength + 2
	recentSpan     = MaxBehind + (SegmentsServed+1)*subtitle.SegmentLength + subtitle.ScheduleMemory

	// A cue that the record has stamped can be read within this.
	storeLag = 500 * time.Millisecond
	// However many players ask, the record is read no more often than this.
	recentRefresh = 250 * time.Millisecond
	recentTimeout = 5 * time.Second
)

// recentCues holds the final cues of the last few minutes, from which segments are cut. It is filled from the
// record and goes by the record's clock, so every process serves the same bytes. The zero value is ready to use.
type recentCues struct {
	mutex sync.Mutex
	// All those that were stored before until.
	cues  []subtitle.Aired
	until time.Time

	refreshed time.Time
	failure   error
}

// Recent returns the last minutes' final cues, which are all those stored before until. The caller must not change
// them. With an error, they are those of the last call that worked.
func (r *Record) Recent(ctx context.Context) (cues []subtitle.Aired, until time.Time, err error) {
	s := &r.recent
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if time.Since(s.refreshed) >= recentRefresh {
		// Other requests wait for this one's answer, so its client's leaving must not end it.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recentTimeout)
		defer cancel()
		s.failure = s.refresh(ctx, r.bus)
		s.refreshed = time.Now()
	}
	return s.cues, s.until, s.failure
}

func (s *recentCues) refresh(ctx context.Context, record bus.Channel) error {
	now, err := record.RecordTime(ctx)
	// Segments end on whole seconds.
	until := now.Add(-storeLag).Truncate(time.Second)
	if err != nil || !until.After(s.until) {
		return err
	}
	since := until.Add(-recentSpan)
	cues := slices.DeleteFunc(slices.Clone(s.cues), func(cue subtitle.Aired) bool { return cue.At.Before(since) })
	if s.until.After(since) {
		since = s.until
	}
	err = bus.Replay(ctx, record, bus.Cue, since, func(stored bus.Delivery[*pb.Cue]) bool {
		due := stored.Received.Before(until)
		// A segment never changes, so it cannot follow a cue that is cut short.
		if due && stored.Message.GetFinal() && !stored.Message.GetTakenOff() {
			cues = append(cues, subtitle.AiredOf(stored.Message, stored.Received))
		}
		return due
	})
	if err == nil {
		s.cues, s.until = cues, until
	}
	return err
}
