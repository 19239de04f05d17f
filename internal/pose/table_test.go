package pose_test

import (
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"signwire/internal/pose"
	pb "signwire/proto/signwire/v1"
)

func TestTableReadsBack(t *testing.T) {
	at := func(media time.Duration) *pb.Header { return &pb.Header{MediaTime: durationpb.New(media)} }
	poses := []*pb.Pose{
		{Header: at(0), Width: 1280, Height: 720},
		{
			Header: at(61040 * time.Millisecond), Width: 1280, Height: 720, Signer: &pb.Person{Id: 3}, Active: true,
			Still:     durationpb.New(840 * time.Millisecond),
			Body:      slices.Repeat([]float32{0.1, 0.2, -0.3, 0.9}, pose.BodyPoints),
			RightHand: slices.Repeat([]float32{0.4, 0.5, 0.6, 1}, pose.HandPoints),
		},
	}
	var table pose.Table
	table.Add(time.Minute, poses...)
	npy := table.NPY()
	got, err := pose.ReadTable(npy)
	if err != nil || !slices.EqualFunc(got, poses, func(a, b *pb.Pose) bool { return proto.Equal(a, b) }) {
		t.Errorf("got %v and %v", got, err)
	}
	for _, length := range []int{0, 100, 128, len(npy) - 1} {
		if _, err := pose.ReadTable(npy[:length]); err == nil {
			t.Errorf("the first %d bytes were taken for a table", length)
		}
	}
}
