package rtpmedia

import (
	"encoding/binary"
	"slices"
	"testing"
	"time"

	"github.com/pion/rtp"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestReordererGivesEachPacketOnceAndInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		first := rapid.Uint16().Draw(t, "first")
		sent := rapid.SliceOf(rapid.Uint16Range(1, 40)).Draw(t, "sent")
		var r Reorderer
		var got []uint16
		add := func(n uint16, at time.Duration) {
			for _, p := range r.Add(&rtp.Packet{Header: rtp.Header{SequenceNumber: first + n}}, time.Unix(0, 0).Add(at)) {
				got = append(got, p.SequenceNumber-first)
			}
		}
		add(0, 0)
		for _, n := range sent {
			add(n, 0)
		}
		add(50, 2*reorderWait)
		want := slices.Compact(slices.Sorted(slices.Values(append(sent, 0))))
		require.Equal(t, want, got, "gaps are given up after the wait, and 50 still waits")
	})
}

func FuzzPacketOrder(f *testing.F) {
	f.Add([]byte{255, 254, 0, 0, 255, 255, 0, 0, 0, 3, 128, 0})
	f.Fuzz(func(t *testing.T, numbers []byte) {
		var order Reorderer
		now, given := time.Unix(0, 0), map[*rtp.Packet]bool{}
		for number := range slices.Chunk(numbers[:len(numbers)&^1], 2) {
			now = now.Add(reorderWait / 4)
			for _, ready := range order.Add(&rtp.Packet{Header: rtp.Header{SequenceNumber: binary.BigEndian.Uint16(number)}}, now) {
				require.False(t, given[ready.Packet])
				given[ready.Packet] = true
			}
			require.LessOrEqual(t, len(order.held), maxHeld)
		}
	})
}
