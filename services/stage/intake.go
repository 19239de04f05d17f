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

const (
	// Sums of media times up to this cannot overflow.
	latestMediaTime = 100 * 365 * 24 * time.Hour
	// Readings and scenes end up in sentences and in the translator's state, which have limits of their own.
	largestWords = 128 << 10
)

// wellFormed checks what the stages' own arithmetic depends on. The cores take a part with the wrong number of points,
// or with a NaN, for one that was not found.
func wellFormed(message bus.Message) bool {
	possible := func(at *durationpb.Duration) bool { return at.AsDuration() >= 0 && at.AsDuration() <= latestMediaTime }
	if message.GetHeader() == nil || !possible(message.GetHeader().GetMediaTime()) {
		return false
	}
	switch message := message.(type) {
	case *pb.Video:
		return possible(message.GetHeld())
	case *pb.Scene:
		return proto.Size(message) <= largestWords && notAfter(message.GetStoryStart(), mediaTime(message))
	case *pb.Reading:
		at := mediaTime(message)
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

// accepts counts a message that is not well formed. The next one then shows a gap.
func (w Wiring) accepts(kind bus.Kind, message bus.Message) bool {
	if !wellFormed(message) {
		w.dropped(kind, "malformed")
		return false
	}
	return true
}

// contain turns a core's panic into an error, so that what one channel is sent cannot end the others.
func (w Wiring) contain(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a fault in signwire: %v", cause)
			w.Log.Error(err.Error(), "channel", w.Bus.Name(), "stack", string(debug.Stack()))
		}
	}()
	return work()
}
