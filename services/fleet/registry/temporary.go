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
	mostSessions = 8
	// The holder of a temporary channel renews it at each reading. One left this long has lost its holder.
	leaseLife    = 15 * time.Second
	releaseLimit = 3 * time.Second
)

// lease ties a temporary channel to a process. Each reader times it on its own clock, so that skew does not matter.
type lease struct {
	Holder   string `json:"holder"`
	Renewals uint64 `json:"renewals"`
}

func (e entry) temporary() bool { return e.Lease.Holder != "" }

type sighting struct {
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
func (l *List) Temporary(ctx context.Context, name string, source ingest.Source) (ended <-chan struct{}, err error) {
	own, err := l.hold(ctx, name, source)
	if err != nil {
		return nil, err
	}
	gone := make(chan struct{})
	go func() {
		defer close(gone)
		select {
		case <-ctx.Done():
			l.release(context.WithoutCancel(ctx), name, own)
		case <-own.lost:
		}
	}()
	return gone, nil
}

func (l *List) hold(ctx context.Context, name string, source ingest.Source) (*session, error) {
	if err := l.checkName(name); err != nil {
		return nil, err
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	own := &session{source: source, lost: make(chan struct{})}
	err := l.exchange(ctx, func(list stored) error {
		// A file's channel keeps its name while it is removed.
		if _, inFile := l.declaration(name); inFile || list[name].Added || list[name].Removed {
			return refusal{errors.New("there is already a channel of that name"), ErrConflict}
		}
		if l.sessions[name] != own && len(l.sessions) >= mostSessions {
			return fmt.Errorf("there are already %d WHIP sessions, which is the limit", mostSessions)
		}
		if err := l.checkRoom(list); err != nil {
			return err
		}
		if old := l.sessions[name]; old != nil && old != own {
			close(old.lost)
		}
		l.sessions[name], list[name] = own, entry{Added: true, Lease: lease{Holder: l.id}}
		return nil
	})
	if err != nil && l.sessions[name] == own {
		delete(l.sessions, name)
	}
	return own, err
}

func (l *List) release(ctx context.Context, name string, own *session) {
	ctx, cancel := context.WithTimeout(ctx, releaseLimit)
	defer cancel()
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.sessions[name] != own {
		return
	}
	// Without its session the entry has lapsed, and goes in this exchange or the first that works.
	delete(l.sessions, name)
	if l.exchange(ctx, nil) == nil {
		l.forget(ctx, name)
	}
}

func (l *List) renew(list stored) {
	for name, e := range list {
		if e.Lease.Holder == l.id {
			e.Lease.Renewals++
			list[name] = e
		}
	}
}

// dropLapsed removes the temporary channels that nobody holds.
func (l *List) dropLapsed(list stored, now time.Time) {
	earlier := l.seen
	// Nobody could renew while the list was out of reach.
	if now.Sub(l.lastRead) > leaseLife/3 {
		earlier = nil
	}
	l.seen, l.lastRead = map[string]sighting{}, now
	maps.DeleteFunc(list, func(name string, e entry) bool {
		switch {
		case !e.temporary():
			return false
		case e.Lease.Holder == l.id:
			return l.sessions[name] == nil
		case l.bus.Folder() != "":
			// No other process shares an embedded server, so the holder was an earlier run.
			return true
		}
		seen := earlier[name]
		if seen.lease != e.Lease {
			seen = sighting{lease: e.Lease, at: now}
		}
		l.seen[name] = seen
		return now.Sub(seen.at) > leaseLife
	})
}

// endLostSessions ends those whose channels have been removed.
func (l *List) endLostSessions() {
	for name, own := range l.sessions {
		if l.known[name].Lease.Holder != l.id {
			close(own.lost)
			delete(l.sessions, name)
		}
	}
}
