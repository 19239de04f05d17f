package registry

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"signwire/ingest"
)

const (
	maxSessions = 8
	// The holder of a temporary channel renews it each time it reads the list. One left this long has lost its holder.
	leaseTTL       = 15 * time.Second
	releaseTimeout = 3 * time.Second
)

// lease ties a temporary channel to a process. Each reader times it on its own clock, so that skew does not matter.
type lease struct {
	Holder   string `json:"holder"`
	Renewals uint64 `json:"renewals"`
}

func (e entry) temporary() bool { return e.Lease.Holder != "" }

// leaseSeen is when this process first saw a lease as it now is.
type leaseSeen struct {
	lease lease
	at    time.Time
}

// session is a temporary channel that this process holds.
type session struct {
	source ingest.Source
	lost   chan struct{}
}

// Temporary airs a source as a new channel until ctx is done. ended is closed once the channel has gone, which
// Delete can also bring about.
func (r *Registry) Temporary(ctx context.Context, name string, source ingest.Source) (ended <-chan struct{}, err error) {
	own, err := r.hold(ctx, name, source)
	if err != nil {
		return nil, err
	}
	gone := make(chan struct{})
	go func() {
		defer close(gone)
		select {
		case <-ctx.Done():
			r.release(context.WithoutCancel(ctx), name, own)
		case <-own.lost:
		}
	}()
	return gone, nil
}

func (r *Registry) hold(ctx context.Context, name string, source ingest.Source) (*session, error) {
	if err := r.checkName(name); err != nil {
		return nil, err
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	own := &session{source: source, lost: make(chan struct{})}
	err := r.exchange(ctx, func(list stored) error {
		// A file's channel keeps its name while it is removed.
		if _, inFile := r.declaration(name); inFile || list[name].Added || list[name].Removed {
			return refusal{errors.New("there is already a channel of that name"), ErrConflict}
		}
		if r.sessions[name] != own && len(r.sessions) >= maxSessions {
			return fmt.Errorf("there are already %d WHIP sessions, which is the limit", maxSessions)
		}
		if err := r.checkRoom(list); err != nil {
			return err
		}
		if old := r.sessions[name]; old != nil && old != own {
			close(old.lost)
		}
		r.sessions[name] = own
		list[name] = entry{Added: true, Lease: lease{Holder: r.id}}
		return nil
	})
	if err != nil && r.sessions[name] == own {
		delete(r.sessions, name)
	}
	return own, err
}

func (r *Registry) release(ctx context.Context, name string, own *session) {
	ctx, cancel := context.WithTimeout(ctx, releaseTimeout)
	defer cancel()
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.sessions[name] != own {
		return
	}
	// Without its session the entry has lapsed, and goes in this exchange or the first that works.
	delete(r.sessions, name)
	if r.exchange(ctx, nil) == nil {
		r.forget(ctx, name)
	}
}

func (r *Registry) renew(list stored) {
	for name, e := range list {
		if e.Lease.Holder == r.id {
			e.Lease.Renewals++
			list[name] = e
		}
	}
}

// dropLapsed removes the temporary channels that nobody holds.
func (r *Registry) dropLapsed(list stored, now time.Time) {
	earlier := r.seen
	// Nobody could renew while the list was out of reach.
	if now.Sub(r.lastRead) > leaseTTL/3 {
		earlier = nil
	}
	r.seen, r.lastRead = map[string]leaseSeen{}, now
	maps.DeleteFunc(list, func(name string, e entry) bool {
		switch {
		case !e.temporary():
			return false
		case e.Lease.Holder == r.id:
			return r.sessions[name] == nil
		case r.bus.Folder() != "":
			// No other process shares an embedded server, so the holder was an earlier run.
			return true
		}
		seen := earlier[name]
		if seen.lease != e.Lease {
			seen = leaseSeen{lease: e.Lease, at: now}
		}
		r.seen[name] = seen
		return now.Sub(seen.at) > leaseTTL
	})
}

// endLostSessions ends those whose channels have been removed.
func (r *Registry) endLostSessions() {
	for name, own := range r.sessions {
		if r.known[name].Lease.Holder != r.id {
			close(own.lost)
			delete(r.sessions, name)
		}
	}
}
