package telemetry

import (
	"maps"
	"math"
	"slices"
	"time"

	pb "signwire/proto/signwire/v1"
)

const (
	// With eight buckets to a doubling, the middle of one is within 5% of all that it holds. Prometheus gives a native
	// histogram that many for a growth of at most bucketGrowth.
	bucketsPerDoubling = 8
	bucketGrowth       = 1.1
	// The number in a [pb.Spread] of the bucket that ends at one second, which is Prometheus's bucket 0.
	secondBucket = 159
	// That of the bucket that ends at about an hour. Longer times count as that.
	hourBucket = secondBucket + 95
)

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
			counts[min(bucket, hourBucket)] += count
			p.Count += count
		}
	}
	buckets := slices.Sorted(maps.Keys(counts))
	at := func(share float64) Milliseconds {
		var passed uint64
		for _, bucket := range buckets {
			passed += counts[bucket]
			if float64(passed) >= share*float64(p.Count) {
				return Milliseconds(math.Exp2((float64(bucket)-secondBucket-0.5)/bucketsPerDoubling) * float64(time.Second))
			}
		}
		return 0
	}
	p.P50, p.P95, p.P99 = at(0.5), at(0.95), at(0.99)
	return p
}
