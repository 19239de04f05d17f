package stage

import (
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
)

// The sizes of the queues in which messages wait for a stage.
const (
	// VideoQueue holds five seconds at 25 frames a second.
	VideoQueue = 128
	// PoseQueue holds three times the burst that the tracker sends once it has chosen a signer.
	PoseQueue = 256
	// SmallQueue is for messages that come about once a second.
	SmallQueue = 64
)

const (
	// MaxMediaTime is the latest time that a message may have. Sums of times up to it cannot overflow.
	MaxMediaTime = 100 * 365 * 24 * time.Hour
	// Readings and scenes end up in sentences and in the translator's state, which have limits of their own.
	largestWords = 128 << 10
)

// WellFormed checks what the stages' own arithmetic depends on. The cores take a part with the wrong number of points,
// or with a NaN, for one that was not found.
func WellFormed(message bus.Message) bool {
	possible := func(at *durationpb.Duration) bool { return at.AsDuration() >= 0 && at.AsDuration() <= MaxMediaTime }
	if original, isOriginal := message.(*pb.Original); isOriginal {
		// A channel's first frames can be decoded before its time is zero.
		return original.GetHeader() != nil && MediaTime(original).Abs() <= MaxMediaTime && possible(original.GetShownAfter())
	}
	if message.GetHeader() == nil || !possible(message.GetHeader().GetMediaTime()) {
		return false
	}
	switch message := message.(type) {
	case *pb.Video:
		return possible(message.GetHeld())
	case *pb.Scene:
		return proto.Size(message) <= largestWords && notAfter(message.GetStoryStart(), MediaTime(message))
	case *pb.Reading:
		at := MediaTime(message)
		return proto.Size(message) <= largestWords && notAfter(message.GetReadUntil(), at) &&
			!slices.ContainsFunc(message.GetSpellings(), func(spelling *pb.Spelling) bool {
				// A word's end is that of its last frame.
				return !notAfter(spelling.GetEnd(), at+time.Second) || !notAfter(spelling.GetStart(), spelling.GetEnd().AsDuration())
			})
	}
	return true
}

func notAfter(at *durationpb.Duration, limit time.Duration) bool {
	return at.AsDuration() >= 0 && at.AsDuration() <= limit
}

// Accepts counts a message that is not well formed. The next one then shows a gap.
func (w Wiring) Accepts(kind bus.Kind, message bus.Message) bool {
	if !WellFormed(message) {
		w.Dropped(kind, "malformed")
		return false
	}
	return true
}

// Contain turns a core's panic into an error, so that what one channel is sent cannot end the others.
func (w Wiring) Contain(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a fault in signwire: %v", cause)
			w.Log.Error(err.Error(), "channel", w.Bus.Name(), "stack", string(debug.Stack()))
		}
	}()
	return work()
}
