package bus

import (
	"context"
	"errors"
	"maps"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	// leaseHeader is "STAGE/NUMBER". Unlike Header.lease, it can be read on a part of a message and on a bucket's value.
	leaseHeader = "Signwire-Lease"
	// HighestLease keeps numbers exact in JSON. A higher one is no lease's.
	HighestLease = 1<<53 - 1
	longestStage = 32
	// A replica that has lost its lease learns so within a second. One that is refused for this long, with nothing from
	// its successor, is the owner after all, and the higher number was a mistake.
	fencePatience = 5 * time.Second
	fenceMemory   = time.Minute
	maxFences     = 1 << 13
)

// ErrSuperseded means that nothing was stored, because a later owner has stored something.
var ErrSuperseded = errors.New("the lease has passed to another replica")

// Lease is one replica's turn at one stage of a channel.
type Lease struct {
	Stage string
	// Higher than that of any earlier turn.
	Number uint64
	// Closed when the stage is to finish what it has in hand and return.
	Leaving <-chan struct{}
	// Optional, and must not block: is told of a higher number that was found in the store.
	Superseded func(by uint64)
}

// tenure is a lease in use.
type tenure struct {
	Lease
	// The revision that it last wrote of each key, by subject, which saves reading it before the next write.
	revisions sync.Map
}

// Under returns the channel as the holder of a lease uses it. All that it sends or stores carries the lease.
func (c Channel) Under(lease Lease) Channel {
	c.lease = &tenure{Lease: lease}
	return c
}

// Lease returns the number of the lease that the channel is under, or 0.
func (c Channel) Lease() uint64 {
	if c.lease == nil {
		return 0
	}
	return c.lease.Number
}

// Leaving is closed when the lease is to be handed over on purpose. The stage should then finish and return, and until
// it does the lease is good. Under no lease it never closes.
func (c Channel) Leaving() <-chan struct{} {
	if c.lease == nil {
		return nil
	}
	return c.lease.Leaving
}

func (c Channel) message(subject string, data []byte) *nats.Msg {
	message := &nats.Msg{Subject: subject, Data: data, Header: nats.Header{}}
	if c.lease != nil {
		message.Header.Set(leaseHeader, c.lease.Stage+"/"+strconv.FormatUint(c.lease.Number, 10))
	}
	return message
}

// parseLease returns 0 for what is not a lease.
func parseLease(header string) (stage string, number uint64) {
	stage, digits, _ := strings.Cut(header, "/")
	number, err := strconv.ParseUint(digits, 10, 64)
	if err != nil || number > HighestLease || len(stage) > longestStage {
		return "", 0
	}
	return stage, number
}

func (c Channel) lastUnlessSuperseded(ctx context.Context, stream, subject string) (entry, error) {
	last, err := c.bus.lastStored(ctx, stream, subject)
	if err != nil || c.lease == nil || last.lease <= c.lease.Number {
		return last, err
	}
	if c.lease.Superseded != nil {
		c.lease.Superseded(last.lease)
	}
	return entry{}, ErrSuperseded
}

// admits reports whether a live message is from the latest owner of its stage, or from a sender that needs no lease.
// It counts one that is not.
func (c Channel) admits(kind Kind, received *nats.Msg) bool {
	stage, number := parseLease(received.Header.Get(leaseHeader))
	if number == 0 || c.bus.fence.admits(post{c.name, stage}, number, time.Now()) {
		return true
	}
	c.dropped(kind, "fenced")
	return false
}

// fence remembers the highest lease that any subscription in the process has seen, so that a successor's status is
// enough to shut out every kind of message from the replica before it.
type fence struct {
	mutex  sync.Mutex
	latest map[post]holder
}

type post struct{ channel, stage string }

type holder struct {
	number uint64
	// When it was last heard, and since when only lower numbers have been.
	heard, contested time.Time
}

func (f *fence) admits(at post, number uint64, now time.Time) bool {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	latest, known := f.latest[at]
	switch {
	case !known:
		if f.latest == nil {
			f.latest = map[post]holder{}
		}
		maps.DeleteFunc(f.latest, func(_ post, h holder) bool { return now.Sub(h.heard) > fenceMemory })
		if len(f.latest) >= maxFences {
			return true
		}
	case number >= latest.number:
	case latest.contested.IsZero():
		latest.contested = now
		f.latest[at] = latest
		return false
	case now.Sub(latest.contested) < fencePatience:
		return false
	}
	f.latest[at] = holder{number: number, heard: now}
	return true
}
