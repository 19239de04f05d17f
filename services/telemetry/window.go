package telemetry

import (
	"maps"
	"math"
	"slices"
	"time"

	pb "signwire/proto/signwire/v1"
)

// With eight buckets to a doubling, the middle of one is within 5% of all that it holds.
const bucketsPerDoubling = 8

type tally struct {
	channel, name string
	bucket        uint32
}

// window counts what happened in the last few slots of time.
type window struct {
	start time.Time
	span  time.Duration
	slots []slot
}

type slot struct {
	number int
	counts map[tally]uint64
}

// newWindow keeps some whole slots, and the one under way.
func newWindow(span time.Duration, whole int) window {
	w := window{start: time.Now(), span: span, slots: make([]slot, whole+1)}
	for i := range w.slots {
		w.slots[i].counts = map[tally]uint64{}
	}
	return w
}

func (w *window) number(now time.Time) int { return int(now.Sub(w.start) / w.span) }

func (w *window) add(what tally, now time.Time) {
	number := w.number(now)
	slot := &w.slots[number%len(w.slots)]
	if slot.number != number {
		slot.number = number
		clear(slot.counts)
	}
	slot.counts[what]++
}

func (w *window) sum(now time.Time, withCurrent bool) map[tally]uint64 {
	sums := map[tally]uint64{}
	for _, slot := range w.slots {
		if age := w.number(now) - slot.number; age < len(w.slots) && (age > 0 || withCurrent) {
			for what, count := range slot.counts {
				sums[what] += count
			}
		}
	}
	return sums
}

func bucketOf(took time.Duration) uint32 {
	return uint32(math.Ceil(bucketsPerDoubling * math.Log2(float64(max(took.Microseconds(), 1)))))
}

// Percentiles sum up some durations.
type Percentiles struct {
	Count uint64       `json:"count"`
	P50   Milliseconds `json:"p50_ms"`
	P95   Milliseconds `json:"p95_ms"`
	P99   Milliseconds `json:"p99_ms"`
}

// PercentilesOf takes the durations of many processes together.
func PercentilesOf(spreads []*pb.Spread) (p Percentiles) {
	counts := map[uint32]uint64{}
	for _, spread := range spreads {
		for bucket, count := range spread.GetCounts() {
			counts[min(bucket, bucketOf(time.Hour))] += count
			p.Count += count
		}
	}
	buckets := slices.Sorted(maps.Keys(counts))
	at := func(share float64) Milliseconds {
		var passed uint64
		for _, bucket := range buckets {
			if passed += counts[bucket]; float64(passed) >= share*float64(p.Count) {
				return Milliseconds(math.Exp2((float64(bucket)-0.5)/bucketsPerDoubling) * float64(time.Microsecond))
			}
		}
		return 0
	}
	p.P50, p.P95, p.P99 = at(0.5), at(0.95), at(0.99)
	return p
}
