package record

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"signwire/captioner/subtitle"
	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
)

// Why a mend is refused.
var (
	ErrNoSuchCaption = errors.New("the record has no such caption")
	ErrStale         = errors.New("someone else has changed the caption since it was listed")
)

// Captions hands over the captions that overlap a period, in order, with what corrections and mends have made of them.
func (r *Record) Captions(ctx context.Context, from, to time.Time, handle func(subtitle.Caption) error) error {
	mends, err := r.mends(ctx, from.Add(-subtitle.CorrectionReach))
	if err != nil {
		return err
	}
	handOver := func(captions []subtitle.Caption) error {
		for _, caption := range captions {
			if !overlaps(caption.Aired, from, to) {
				continue
			}
			if err := handle(caption.With(mends[caption.Key()])); err != nil {
				return err
			}
		}
		return nil
	}
	var cleaner subtitle.Cleaner
	err = r.finalCues(ctx, from.Add(-subtitle.CorrectionReach), to.Add(subtitle.CorrectionReach), func(cue subtitle.Aired) error {
		return handOver(cleaner.Add(cue))
	})
	if err != nil {
		return err
	}
	return handOver(cleaner.Flush())
}

// Mend calls store to put a mend into the operator's log, unless the caption has moved on from a revision. It returns
// the caption as it then is. Of two mends that reach two replicas at the same moment, the later one stands.
func (r *Record) Mend(ctx context.Context, key string, revision int, store func() error) (subtitle.Caption, error) {
	r.mending.Lock()
	defer r.mending.Unlock()
	caption, err := r.caption(ctx, key)
	if err != nil {
		return caption, err
	}
	if caption.Revision != revision {
		return caption, ErrStale
	}
	if err := store(); err != nil {
		return caption, err
	}
	return r.caption(ctx, key)
}

// caption finds one caption by its key, which ends in its time.
func (r *Record) caption(ctx context.Context, key string) (subtitle.Caption, error) {
	millis, err := strconv.ParseInt(key[strings.LastIndex(key, "@")+1:], 10, 64)
	if err != nil {
		return subtitle.Caption{}, ErrNoSuchCaption
	}
	var near []subtitle.Caption
	err = r.Captions(ctx, time.UnixMilli(millis-1), time.UnixMilli(millis+1), func(caption subtitle.Caption) error {
		near = append(near, caption)
		return nil
	})
	if err != nil {
		return subtitle.Caption{}, err
	}
	i := slices.IndexFunc(near, func(caption subtitle.Caption) bool { return caption.Key() == key })
	if i < 0 {
		return subtitle.Caption{}, ErrNoSuchCaption
	}
	return near[i], nil
}

// mends reads from the operator's log the last mend of each caption, of those made since a moment.
func (r *Record) mends(ctx context.Context, since time.Time) (map[string]subtitle.Mend, error) {
	mends := map[string]subtitle.Mend{}
	err := bus.Replay(ctx, r.bus, bus.Log, since, func(logged bus.Delivery[*pb.Action]) bool {
		control := logged.Message.GetControl()
		if control.GetCommand() != pb.Command_COMMAND_REVISE || logged.Message.GetRefused() != "" {
			return true
		}
		key := control.GetSentence()
		mends[key] = subtitle.Mend{Text: control.GetText(), Remove: control.GetRemove(), Revision: mends[key].Revision + 1}
		return true
	})
	return mends, err
}

// cleanCues is finalCues for the clean version, without the captions that are private until a moment.
func (r *Record) cleanCues(ctx context.Context, from, to, privateUntil time.Time, handle func(subtitle.Aired) error) error {
	handOver := func(cues []subtitle.Aired) error {
		for _, cue := range cues {
			if !overlaps(cue, from, to) {
				continue
			}
			if err := handle(cue); err != nil {
				return err
			}
		}
		return nil
	}
	// The captions around the period bear on the times of those at its edges.
	var pager subtitle.Pager
	err := r.Captions(ctx, from.Add(-searchMargin), to.Add(searchMargin), func(caption subtitle.Caption) error {
		if caption.Private(privateUntil) {
			return nil
		}
		return handOver(pager.Add(caption))
	})
	if err != nil {
		return err
	}
	return handOver(pager.Flush())
}
