package telemetry

import (
	"maps"
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	pb "signwire/proto/signwire/v1"
)

const (
	// Over this many roll calls, two clocks drift apart by under a millisecond.
	samplesKept = 8
	// Cues can bear the stamps of a replica that has been gone this long.
	clockLife = 5 * time.Minute
)

// Clocks knows how far other replicas' clocks are from this one's. It is safe for concurrent use, and its zero value is ready.
//
// A replica read its clock between the asking and the answer's arrival. That bounds its skew on both sides, and
// several samples narrow the bounds.
type Clocks struct {
	mutex   sync.Mutex
	samples map[string][]sample
}

type sample struct {
	least, most time.Duration
	at          time.Time
}

// Note takes what a replica's clock said between two times on this one's.
func (c *Clocks) Note(replica string, asked, said, answered time.Time) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.samples[replica] == nil {
		maps.DeleteFunc(c.samples, func(_ string, old []sample) bool { return answered.Sub(old[len(old)-1].at) > clockLife })
	}
	if c.samples == nil {
		c.samples = map[string][]sample{}
	}
	old := c.samples[replica]
	c.samples[replica] = append(old[max(0, len(old)+1-samplesKept):], sample{least: said.Sub(answered), most: said.Sub(asked), at: answered})
}

// Skew says how far a replica's clock is ahead. Clocks that cannot be told apart, as on one host, have none.
func (c *Clocks) Skew(replica string) *pb.Skew {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	skew, samples := &pb.Skew{Replica: replica}, c.samples[replica]
	if len(samples) == 0 {
		return skew
	}
	least, most := samples[len(samples)-1].least, samples[len(samples)-1].most
	for _, earlier := range slices.Backward(samples) {
		if earlier.least > most || earlier.most < least {
			break // One of the clocks has been set since.
		}
		least, most = max(least, earlier.least), min(most, earlier.most)
	}
	ahead := least + (most-least)/2
	if least <= 0 && most >= 0 {
		ahead = 0
	}
	skew.Ahead, skew.Doubt = durationpb.New(ahead), durationpb.New(max(most-ahead, ahead-least))
	return skew
}

// Clock is a skew as JSON holds it. Both fields are null if it has not been measured.
type Clock struct {
	Ahead *Milliseconds `json:"clock_ahead_ms"`
	Doubt *Milliseconds `json:"clock_doubt_ms"`
}

// ClockOf converts a skew.
func ClockOf(skew *pb.Skew) Clock {
	if skew.GetAhead() == nil {
		return Clock{}
	}
	return Clock{Ahead: new(Milliseconds(skew.GetAhead().AsDuration())), Doubt: new(Milliseconds(skew.GetDoubt().AsDuration()))}
}
