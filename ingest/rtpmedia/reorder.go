package rtpmedia

import (
	"slices"
	"time"

	"github.com/pion/rtp"
)

const (
	// How long a missing packet is waited for: enough to ask for it again.
	reorderWait = 200 * time.Millisecond
	maxHeld     = 1024
)

// HeldPacket is one that has waited for its turn.
type HeldPacket struct {
	*rtp.Packet
	Arrived time.Time
}

// Reorderer puts one stream's packets in sequence, and drops repeats. Its zero value is ready.
type Reorderer struct {
	begun bool
	next  uint16
	// In sequence. The first is not next.
	held []HeldPacket
	// Packets in a row that were behind next. Many mean that the sender has started a new count.
	stale int
}

// Add returns the packets that are now in sequence, or whose predecessors are given up.
func (r *Reorderer) Add(packet *rtp.Packet, arrived time.Time) (ready []HeldPacket) {
	if !r.begun || r.stale == maxHeld {
		*r = Reorderer{begun: true, next: packet.SequenceNumber}
	}
	if r.ahead(packet) < 0 {
		r.stale++
		return nil
	}
	r.stale = 0
	i, repeated := slices.BinarySearchFunc(r.held, r.ahead(packet), func(p HeldPacket, ahead int) int { return r.ahead(p.Packet) - ahead })
	if !repeated {
		r.held = slices.Insert(r.held, i, HeldPacket{packet, arrived})
	}
	for len(r.held) > 0 && (r.ahead(r.held[0].Packet) == 0 || len(r.held) > maxHeld || arrived.Sub(r.held[0].Arrived) > reorderWait) {
		ready, r.next, r.held = append(ready, r.held[0]), r.held[0].SequenceNumber+1, r.held[1:]
	}
	return ready
}

func (r *Reorderer) ahead(packet *rtp.Packet) int { return int(int16(packet.SequenceNumber - r.next)) }
