package lease

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/internal/bus"
)

func holding(id string, wants []string, channels ...string) member {
	m := member{beat: beat{ID: id, Wants: wants, Held: map[string]held{}, Standing: map[string]bool{}}, settled: true}
	for _, channel := range channels {
		m.Held[channel] = held{Number: 1}
	}
	return m
}

// follow carries out plans until one changes nothing.
func follow(t *testing.T, members []member, channels []string, random *rand.Rand) {
	t.Helper()
	for range 10 * len(channels) {
		p := makePlan(members)
		random.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
		require.Equal(t, p, makePlan(members), "every replica makes the same plan")
		changed := false
		for _, m := range members {
			for _, channel := range channels {
				_, holds := m.Held[channel]
				switch next := p.next[channel]; {
				case holds && (m.Draining || p.move == channel):
					delete(m.Held, channel)
					changed = true
				case next == nil || next.ID != m.ID:
					delete(m.Standing, channel)
				case p.owned[channel]:
					m.Standing[channel] = true
				default:
					delete(m.Standing, channel)
					m.Held[channel], changed = held{Number: 1}, true
				}
			}
			require.True(t, m.Capacity == 0 || len(m.Held) <= m.Capacity)
		}
		if !changed {
			return
		}
	}
	require.Fail(t, "the channels keep moving")
}

func TestPlansSettleOnAnEvenSpreadWithinCapacity(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 1))
	for range 100 {
		var channels []string
		for i := range 1 + random.IntN(12) {
			channels = append(channels, fmt.Sprintf("c%02d", i))
		}
		var members []member
		for i := range 8 {
			if random.IntN(3) == 0 && len(members) > 0 {
				members[0].Draining = true
				if random.IntN(2) == 0 {
					members = members[1:]
				}
			} else {
				joiner := holding(fmt.Sprint("R", i), channels)
				joiner.Capacity = random.IntN(5)
				members = append(members, joiner)
			}
			follow(t, members, channels, random)

			var owned []string
			for _, m := range members {
				owned = slices.AppendSeq(owned, maps.Keys(m.Held))
			}
			require.Subset(t, channels, owned)
			require.Len(t, slices.Compact(slices.Sorted(slices.Values(owned))), len(owned), "a channel has one owner")
			for _, m := range members {
				if m.Draining {
					require.Empty(t, m.Held)
				} else if m.Capacity == 0 || len(m.Held) < m.Capacity {
					require.Len(t, owned, len(channels), "a channel is left out though there is room")
					require.False(t, slices.ContainsFunc(members, func(other member) bool { return len(other.Held) > len(m.Held)+1 }))
				}
			}
		}
	}
}

func TestPlan(t *testing.T) {
	all := []string{"a", "b", "c"}
	busy, standby := holding("A", all, "a", "b"), holding("B", all, "c")
	busy.Standing["c"] = true
	require.Equal(t, "A", makePlan([]member{busy, holding("B", all)}).next["c"].ID, "the standby takes over, busy or not")
	require.Empty(t, makePlan([]member{busy, standby}).move)

	newcomer := holding("C", []string{"b"})
	require.Equal(t, "b", makePlan([]member{busy, standby, newcomer}).move, "only what the newcomer can work on")
	newcomer.settled = false
	require.Empty(t, makePlan([]member{busy, standby, newcomer}).move)
}

func FuzzBeat(f *testing.F) {
	f.Add([]byte(`{"id":"B","capacity":1,"held":{"a":{"number":3,"leaving":true}},"standing":{"b":true},"wants":["b","a"]}`))
	f.Add([]byte(`{"id":"B","held":{"a":null},"wants":null}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		r := roster{peers: map[string]*peer{}}
		if b, ok := parseBeat(data); ok {
			r.hear(b)
		}
		own := holding("A", []string{"a"}).beat
		makePlan(r.members(own))
		for range lapseAfter + 1 {
			r.tick()
		}
		require.Equal(t, "A", makePlan(r.members(own)).next["a"].ID)
	})
}

func FuzzEntry(f *testing.F) {
	f.Add([]byte(`{"replica":"a","id":"A","number":9007199254740991}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		e := parseEntry(data)
		require.LessOrEqual(t, e.Number, uint64(bus.HighestLease))
		require.NotContains(t, e.ID, ".", "it stands in a subject")
	})
}
