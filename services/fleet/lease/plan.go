package lease

import (
	"cmp"
	"maps"
	"slices"
)

// member is a replica, as the plan sees it.
type member struct {
	beat
	settled bool
	// The channels that it holds or is about to take, and those that it is next in line for.
	load, heirs int
}

func (m *member) canTake(channel string) bool {
	_, wanted := slices.BinarySearch(m.Wants, channel)
	_, holds := m.Held[channel]
	return wanted && !holds && !m.Draining && (m.Capacity == 0 || m.load+m.heirs < m.Capacity)
}

func (m *member) stands(channel string) bool {
	_, standing := m.Standing[channel]
	return standing
}

// plan says what should happen next. It depends only on the beats, so replicas that have heard the same agree without
// a leader. When they have not, the bucket still lets only one take a lease.
type plan struct {
	// The channels that are held.
	owned map[string]bool
	// Who takes each free channel, and who is next in line for each held one. It is nil if nobody has room.
	next map[string]*member
	// The channel that its holder should give up, to even the load, or "".
	move string
}

func makePlan(all []member) plan {
	p := plan{owned: map[string]bool{}, next: map[string]*member{}}
	members, wanted, calm := make([]*member, len(all)), map[string]bool{}, true
	for i, m := range all {
		m.load, members[i] = len(m.Held), &m
		for channel, lease := range m.Held {
			p.owned[channel], calm = true, calm && !lease.Leaving && !m.Draining
		}
		for _, channel := range m.Wants {
			wanted[channel] = true
		}
	}
	slices.SortFunc(members, func(a, b *member) int { return cmp.Compare(a.ID, b.ID) })
	channels := slices.Sorted(maps.Keys(wanted))

	// Those who stand by choose first, or other channels could use up their room.
	place := func(owned bool, count func(*member)) {
		for _, standingOnly := range []bool{true, false} {
			for _, channel := range channels {
				if p.owned[channel] != owned || p.next[channel] != nil {
					continue
				}
				if m := leastBusy(members, channel, standingOnly); m != nil {
					p.next[channel] = m
					count(m)
				}
			}
		}
	}
	place(false, func(m *member) { m.load, calm = m.load+1, false })
	if calm {
		p.even(members)
	}
	place(true, func(m *member) { m.heirs++ })
	return p
}

func leastBusy(members []*member, channel string, standingOnly bool) (least *member) {
	for _, m := range members {
		if (!standingOnly || m.stands(channel)) && (least == nil || m.load+m.heirs < least.load+least.heirs) && m.canTake(channel) {
			least = m
		}
	}
	return least
}

// even moves one channel from a replica that has at least two more than another.
func (p *plan) even(members []*member) {
	byLoad := slices.SortedStableFunc(slices.Values(members), func(a, b *member) int { return cmp.Compare(a.load, b.load) })
	for _, from := range slices.Backward(byLoad) {
		for _, to := range byLoad {
			if to.load+2 > from.load {
				break
			}
			movable := slices.DeleteFunc(slices.Sorted(maps.Keys(from.Held)), func(channel string) bool { return !to.canTake(channel) })
			if to.settled && len(movable) > 0 {
				p.move = movable[max(slices.IndexFunc(movable, to.stands), 0)]
				p.next[p.move] = to
				to.heirs++
				return
			}
		}
	}
}
