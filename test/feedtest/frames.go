package feedtest

import (
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	pb "signwire/proto/signwire/v1"
	"signwire/test/testkit"
)

// Frame makes frame n, with no picture, of a feed of 25 a second that has a keyframe every 100.
func Frame(n int) *pb.Video {
	return &pb.Video{Header: &pb.Header{Sequence: uint64(n), MediaTime: durationpb.New(time.Duration(n) * 40 * time.Millisecond)}, Keyframe: n%100 == 0}
}

// Receive returns the next value in a queue, and fails the test if none comes.
func Receive[T any](tb testing.TB, queue <-chan T) (value T) {
	tb.Helper()
	select {
	case value = <-queue:
	case <-time.After(testkit.Patience):
		tb.Fatal("nothing came")
	}
	return value
}
