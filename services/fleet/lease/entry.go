package lease

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"signwire/internal/bus"
)

const (
	storeTimeout = 2 * time.Second
	// Renewing keeps the bucket true, and puts a lease back into one that was lost. The beats keep the lease.
	renewInterval = bus.LeaseLife / 6
	renewRetry    = time.Second
)

var errHeld = errors.New("the bucket names another holder")

// entry is a lease in the bucket, in JSON. Fields may only be added.
type entry struct {
	Replica string `json:"replica"`
	ID      string `json:"id"`
	Number  uint64 `json:"number"`
}

// parseEntry takes what is not a lease for none, so that it is written over.
func parseEntry(data []byte) (e entry) {
	if json.Unmarshal(data, &e) != nil || !validID.MatchString(e.ID) || e.Number > bus.HighestLease {
		return entry{}
	}
	return e
}

// numberAfter is higher than any number known. Being at least the time in microseconds, it is also higher than those
// that NATS has lost, as a revision of the bucket would not be.
func numberAfter(known uint64, now time.Time) uint64 {
	return min(max(known+1, uint64(max(now.UnixMicro(), 0))), bus.HighestLease)
}

// store reads a channel's lease, and writes this replica's over it with the number that decide returns.
func (k *Keeper) store(ctx context.Context, channel string, decide func(entry) (uint64, error)) (number uint64, err error) {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	data, revision, err := k.leases.Read(ctx, channel)
	if err != nil {
		return 0, err
	}
	number, err = decide(parseEntry(data))
	if err != nil {
		return 0, err
	}
	data, _ = json.Marshal(entry{Replica: k.options.Replica, ID: k.id, Number: number}) // Strings and a number.
	return number, k.leases.Write(ctx, channel, data, revision)
}

// take tries once for a channel that no beat claims.
func (k *Keeper) take(ctx context.Context, s *channelState) {
	number, err := k.store(ctx, s.channel, func(stored entry) (uint64, error) {
		known, free, lapsed := k.judge(s, stored)
		if !free || !lapsed && !k.gone(ctx, stored.ID) {
			return 0, errHeld
		}
		return numberAfter(known, time.Now()), nil
	})
	k.update(func() {
		s.taking, s.fault = false, nil
		switch {
		case ctx.Err() != nil, errors.Is(err, errHeld), errors.Is(err, bus.ErrChanged):
		case err == nil:
			s.number = number
		case k.options.Vital && k.roster.ticks > lapseAfter && s.free && k.roster.ticks-s.freeSince >= suspectAfter:
			// The beats alone settle it: of two such leases, the higher number stays.
			s.number = numberAfter(s.highest, time.Now())
			k.log.Warn("taking a lease that cannot be stored yet", "channel", s.channel, "error", err)
		default:
			s.fault = err
		}
	})
}

// judge returns the highest number known, whether the channel is still free, and whether the stored lease has ended.
// One that beats have shown and show no more has. The holder of any other is given time to be heard.
func (k *Keeper) judge(s *channelState, stored entry) (known uint64, free, lapsed bool) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if stored.Number != s.unheard {
		s.unheard, s.unheardSince = stored.Number, k.roster.ticks
	}
	lapsed = stored.Number <= s.highest || stored.ID == k.id || k.roster.ticks-s.unheardSince > lapseAfter
	return max(stored.Number, s.highest), s.free, lapsed
}

func (k *Keeper) gone(ctx context.Context, id string) bool {
	ctx, cancel := context.WithTimeout(ctx, beatInterval)
	defer cancel()
	return k.leases.Gone(ctx, id)
}

// renew keeps a lease in the bucket until ctx is done, or a successor is found there.
func (k *Keeper) renew(ctx context.Context, s *channelState, number uint64) {
	for wait := renewRetry; ; {
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return
		}
		_, err := k.store(ctx, s.channel, func(stored entry) (uint64, error) {
			if stored.Number > number {
				k.superseded(s, stored.Number)
				return 0, errHeld
			}
			return number, nil
		})
		wait = renewInterval
		if err != nil {
			wait = renewRetry
		}
	}
}

func (k *Keeper) superseded(s *channelState, by uint64) {
	k.update(func() { s.highest = max(s.highest, by) })
}
