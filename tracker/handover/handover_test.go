package handover

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	pb "signwire/proto/signwire/v1"
	"signwire/test/feedtest"
	"signwire/tracker/pace"
)

func TestANewTrackerJoinsItsPosesToThoseBefore(t *testing.T) {
	left, right := &pb.Box{Left: 0.1, Right: 0.4}, &pb.Box{Left: 0.6, Right: 0.9}
	signing := &pb.Pose{Header: feedtest.Frame(150).Header, Signer: &pb.Person{Id: 7, Box: right}, Active: true}
	for name, c := range map[string]struct {
		last *pb.Pose
		// The live frame as it starts, where it finds a signer, and the first frame whose pose it sends.
		live, first int
		signer      *pb.Box
		unbroken    bool
	}{
		"a hand-over":           {last: signing, live: 165, first: 151, signer: right, unbroken: true},
		"to another signer":     {last: signing, live: 165, first: 151, signer: left},
		"to no signer":          {last: signing, live: 165, first: 151},
		"at rest":               {last: &pb.Pose{Header: signing.Header}, live: 165, first: 151, unbroken: true},
		"an earlier hand-over":  {last: signing, live: 195, first: 195, signer: right},
		"an owner that is lost": {live: 165, first: 165, signer: right},
	} {
		t.Run(name, func(t *testing.T) {
			h, first, read := Joiner{Last: c.last}, 0, 0
			for n := 100; n <= c.live; n++ {
				frame := feedtest.Frame(n)
				if h.Admit(frame, time.Duration(c.live-n)*40*time.Millisecond) >= pace.LongestWait/2 {
					continue
				}
				read++
				if first == 0 && h.Fresh(timeOf(frame.Header)) {
					first = n
					require.GreaterOrEqual(t, read, 10, "it reads some frames first")
				}
			}
			require.Equal(t, c.first, first)

			pose := &pb.Pose{Header: feedtest.Frame(first).Header, Others: []*pb.Person{{Id: 7}}}
			if c.signer != nil {
				pose.Signer = &pb.Person{Id: 1, Box: c.signer}
			}
			sequence, unbroken := h.Join(pose)
			require.Equal(t, c.unbroken, unbroken)
			if unbroken && c.signer != nil {
				require.Equal(t, []uint64{150, 7, 1}, []uint64{sequence, uint64(pose.Signer.Id), uint64(pose.Others[0].Id)})
			}
		})
	}
}
