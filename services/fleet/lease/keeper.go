package lease

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"signwire/internal/bus"
)

// In ticks.
const (
	// A replica that has stood by this long has its feed.
	warmAfter = 8
	// A channel that is free this long is reported, and any replica with room may take it, whatever the plan says.
	overdueAfter = 8
	// A lease outlasts its job by this long, in which the job may start again with new settings, and every replica
	// reads the channel list.
	lingerFor = 6
)

// One beat in this many lists the channels that the replica can work on.
const wantsInterval = 8

// Gauges is told which channels the replica holds, and which nobody does. It must not block.
type Gauges interface {
	Lease(channel, stage string, held bool)
	Unowned(channel, stage string, unowned bool)
}

// Options describes one replica of a stage.
type Options struct {
	Stage, Replica string
	// The most channels that it works on. Zero is no limit.
	Capacity int
	// The stage carries the picture, so it takes a free channel even while the bucket cannot be written.
	Vital  bool
	Gauges Gauges
}

// Keeper takes and gives up one stage's leases for a process. It is safe for concurrent use.
type Keeper struct {
	options Options
	id      string
	leases  bus.Leases
	log     *slog.Logger
	changed chan struct{}
	// Closed once the keeper is draining and holds nothing.
	drained chan struct{}

	mutex    sync.Mutex
	roster   roster
	channels map[string]*channelState
	draining bool
	// The last beat sent, the serial of the last that came back, and whether a newcomer needs a beat in full.
	said   beat
	echoed uint64
	greet  bool
}

// NewKeeper returns a keeper that does nothing until it is Run.
func NewKeeper(connection *bus.Bus, options Options, log *slog.Logger) *Keeper {
	return &Keeper{
		options: options, id: rand.Text(), leases: connection.Leases(options.Stage), log: log.With("stage", options.Stage),
		changed: make(chan struct{}, 1), drained: make(chan struct{}),
		roster: roster{peers: map[string]*peer{}}, channels: map[string]*channelState{},
	}
}

// Run beats until ctx is done, and then gives up every lease at once. Let each Serve return before that.
func (k *Keeper) Run(ctx context.Context) error {
	stop, err := k.leases.Listen(k.id, func(data []byte) { k.hear(ctx, data) })
	if err != nil {
		return fmt.Errorf("listen for the other replicas of %s: %w", k.options.Stage, err)
	}
	ticker := time.NewTicker(beatInterval)
	defer ticker.Stop()
	for due := true; ; {
		if next, send := k.step(due); send {
			k.send(next)
		}
		select {
		case <-ticker.C:
			due = true
		case <-k.changed:
			due = false
		case <-ctx.Done():
			stop()
			k.send(beat{ID: k.id, Left: true})
			return nil
		}
	}
}

// Drain takes no more channels, and blocks until every lease has been handed over or ctx is done.
func (k *Keeper) Drain(ctx context.Context) {
	k.update(func() { k.draining = true })
	select {
	case <-k.drained:
	case <-ctx.Done():
	}
}

func (k *Keeper) send(b beat) {
	data, _ := json.Marshal(b) // Strings, numbers and flags.
	k.leases.Beat(data)
}

// update makes a change and has the plan made again.
func (k *Keeper) update(change func()) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	change()
	nudge(k.changed)
}

func nudge(signal chan<- struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}

func (k *Keeper) hear(ctx context.Context, data []byte) {
	b, ok := parseBeat(data)
	if !ok {
		return
	}
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if b.ID == k.id {
		// Beats that were held up come back in a rush, ahead of the others' that were held up with them.
		if b.Serial > k.echoed && b.Serial <= k.said.Serial && k.said.Serial-b.Serial <= 1 {
			k.echoed = b.Serial
			k.tick(ctx)
		}
		return
	}
	k.note(b)
	if newcomer, news := k.roster.hear(b); news {
		k.greet = k.greet || newcomer
		nudge(k.changed)
	}
}

func (k *Keeper) tick(ctx context.Context) {
	before := len(k.roster.peers)
	for _, id := range k.roster.tick() {
		go func() {
			if k.gone(ctx, id) {
				k.update(func() { k.roster.gone(id) })
			}
		}()
	}
	if len(k.roster.peers) != before {
		nudge(k.changed)
	}
}

// note remembers the numbers of another replica's leases. The caller holds the mutex.
func (k *Keeper) note(b beat) {
	for channel, lease := range b.Held {
		if s := k.channels[channel]; s != nil {
			// An attempt that is under way must not take this lease for one that has ended.
			s.free = false
			s.highest = max(s.highest, lease.Number)
			if lease.Number == s.number && b.ID < k.id {
				s.highest = max(s.highest, s.number+1)
			}
		}
	}
}

// step brings every channel into line with the plan. It returns a beat if one is due or there is news.
func (k *Keeper) step(due bool) (next beat, send bool) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	for _, s := range k.channels {
		k.expire(s)
	}
	plan := makePlan(k.roster.members(k.describe()))
	for _, s := range k.channels {
		k.direct(s, plan)
	}
	next = k.describe()
	if k.draining && k.busy() == 0 {
		select {
		case <-k.drained:
		default:
			close(k.drained)
		}
	}
	if !due && !k.greet && !next.differs(k.said) {
		return next, false
	}
	if due {
		next.Serial++
	}
	inFull := k.greet || due && next.Serial%wantsInterval == 0 || !slices.Equal(next.Wants, k.said.Wants)
	k.said, k.greet = next, false
	if !inFull {
		next.Wants = nil
	}
	return next, true
}

func (k *Keeper) describe() beat {
	b := beat{
		ID: k.id, Serial: k.said.Serial, Capacity: k.options.Capacity, Draining: k.draining,
		Held: map[string]held{}, Standing: map[string]bool{}, Wants: []string{},
	}
	for channel, s := range k.channels {
		if s.number != 0 {
			b.Held[channel] = held{Number: s.number, Leaving: s.leaving}
		} else if s.standing {
			b.Standing[channel] = k.roster.ticks-s.standingSince >= warmAfter
		}
		if s.job != nil {
			b.Wants = append(b.Wants, channel)
		}
	}
	slices.Sort(b.Wants)
	return b
}

// busy counts the leases that are held or being taken.
func (k *Keeper) busy() (count int) {
	for _, s := range k.channels {
		if s.number != 0 || s.taking {
			count++
		}
	}
	return count
}

// expire ends a lease that has a successor or has outlasted its job, and forgets a channel that has neither.
func (k *Keeper) expire(s *channelState) {
	switch {
	case s.number == 0:
	case s.highest > s.number:
		k.log.Warn("lost a lease to another replica", "channel", s.channel)
		s.release()
	case s.job == nil && (k.draining || k.roster.ticks-s.idleSince > lingerFor):
		s.release()
	}
	if s.job == nil && s.number == 0 {
		delete(k.channels, s.channel)
	}
}

func (k *Keeper) direct(s *channelState, plan plan) {
	if s.job == nil {
		return
	}
	ticks, next := k.roster.ticks, plan.next[s.channel]
	mine := next != nil && next.ID == k.id
	if !s.free {
		s.freeSince, s.fault = ticks, nil
	}
	if !s.standing {
		s.standingSince = ticks
	}
	s.free, s.standing = !plan.owned[s.channel], s.job.StandBy != nil && mine && (s.standing || plan.owned[s.channel])
	overdue := s.free && ticks-s.freeSince >= overdueAfter

	s.mayTake, s.unowned = s.free && (mine || overdue && next != nil), nil
	switch {
	case !overdue || k.draining:
	case next == nil:
		s.unowned = fmt.Errorf("no replica of %s has room for the channel: start another, or raise --capacity", k.options.Stage)
	case s.fault != nil:
		s.unowned = fmt.Errorf("no replica of %s can take the channel, because its lease cannot be stored: %w", k.options.Stage, s.fault)
	}
	if successorReady := next == nil || s.job.StandBy == nil || next.Standing[s.channel]; successorReady && (k.draining || plan.move == s.channel) {
		s.leave()
	}
	nudge(s.directed)
}
