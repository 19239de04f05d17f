package lease

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"time"

	"signwire/internal/bus"
)

const beatInterval = 250 * time.Millisecond

// In ticks. A replica's clock ticks when its own beat comes back promptly, so it stands still while that replica is
// frozen or cut off, or NATS is, and none of those makes another replica look silent.
const (
	// After this silence, NATS is asked whether the replica is still connected.
	suspectAfter = 3
	// After more than this, it has lost its leases even if it is.
	lapseAfter = 6
	// A newcomer is left alone this long before any channel is moved for its sake.
	settleAfter = 12
)

const maxReplicas = 1024

var validID = regexp.MustCompile(`^[A-Z0-9]{1,64}$`)

// beat is what a replica says of itself, in JSON. Fields may only be added.
type beat struct {
	// New at each start, unlike the replica's name.
	ID       string `json:"id"`
	Serial   uint64 `json:"serial"`
	Capacity int    `json:"capacity,omitempty"`
	Draining bool   `json:"draining,omitempty"`
	// The replica has stopped.
	Left bool `json:"left,omitempty"`
	// By channel.
	Held map[string]held `json:"held,omitempty"`
	// The channels that it stands by for, and whether it has for long enough.
	Standing map[string]bool `json:"standing,omitempty"`
	// The channels that it can work on, in order. The list is long and seldom changes, so most beats leave it out.
	Wants []string `json:"wants,omitzero"`
}

type held struct {
	Number  uint64 `json:"number"`
	Leaving bool   `json:"leaving,omitempty"`
}

func parseBeat(data []byte) (b beat, ok bool) {
	if json.Unmarshal(data, &b) != nil || !validID.MatchString(b.ID) || b.Capacity < 0 {
		return beat{}, false
	}
	for _, lease := range b.Held {
		if lease.Number == 0 || lease.Number > bus.HighestLease {
			return beat{}, false
		}
	}
	slices.Sort(b.Wants)
	return b, true
}

func (b beat) differs(other beat) bool {
	b.Serial = other.Serial
	return !reflect.DeepEqual(b, other)
}

// roster is the other replicas that are alive.
type roster struct {
	ticks int
	peers map[string]*peer
}

type peer struct {
	beat
	// The ticks at which it was first and last heard.
	first, last int
}

// hear reports whether the beat is from a newcomer, and whether it says anything new.
func (r *roster) hear(b beat) (newcomer, news bool) {
	known := r.peers[b.ID]
	switch {
	case b.Left:
		delete(r.peers, b.ID)
		return false, known != nil
	case known == nil && len(r.peers) >= maxReplicas:
		return false, false
	case known == nil:
		r.peers[b.ID] = &peer{beat: b, first: r.ticks, last: r.ticks}
		return true, true
	}
	if b.Wants == nil {
		b.Wants = known.Wants
	}
	news = b.differs(known.beat)
	known.beat, known.last = b, r.ticks
	return false, news
}

// tick drops the replicas that have lapsed, and returns those that are suspect.
func (r *roster) tick() (suspects []string) {
	r.ticks++
	for id, p := range r.peers {
		switch silence := r.ticks - p.last; {
		case silence > lapseAfter:
			delete(r.peers, id)
		case silence >= suspectAfter:
			suspects = append(suspects, id)
		}
	}
	return suspects
}

// gone drops a suspect that has not been heard since.
func (r *roster) gone(id string) {
	if p := r.peers[id]; p != nil && r.ticks-p.last >= suspectAfter {
		delete(r.peers, id)
	}
}

func (r *roster) members(own beat) []member {
	members := []member{{beat: own, settled: r.ticks >= settleAfter}}
	for _, p := range r.peers {
		members = append(members, member{beat: p.beat, settled: r.ticks-p.first >= settleAfter})
	}
	return members
}
