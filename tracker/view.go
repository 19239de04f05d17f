package tracker

import (
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	pb "signwire/proto/signwire/v1"
)

// view is everyone as of one frame.
type view struct {
	time          time.Duration
	width, height uint32
	cut           bool
	people        []sighting
}

func (v view) find(id uint32) *sighting {
	if at := slices.IndexFunc(v.people, func(s sighting) bool { return s.person.GetId() == id }); at >= 0 {
		return &v.people[at]
	}
	return nil
}

func (v view) alive() (count int) {
	for i := range v.people {
		if v.people[i].alive {
			count++
		}
	}
	return count
}

// veteran is whoever has the best record of signing, or 0.
func (v view) veteran() (id uint32) {
	best := provenRecord
	for i := range v.people {
		if v.people[i].record >= best {
			id, best = v.people[i].person.GetId(), v.people[i].record
		}
	}
	return id
}

func (v view) pose(signer uint32) *pb.Pose {
	pose := &pb.Pose{Header: &pb.Header{MediaTime: durationpb.New(v.time)}, Width: v.width, Height: v.height, Cut: v.cut}
	for _, seen := range v.people {
		if seen.person.GetId() != signer {
			pose.Others = append(pose.Others, seen.person)
			continue
		}
		pose.Signer, pose.Active, pose.Still = seen.person, seen.active && !seen.frozen, durationpb.New(seen.stillFor)
		pose.Body, pose.LeftHand, pose.RightHand, pose.Face = seen.body, seen.leftHand, seen.rightHand, seen.face
	}
	return pose
}
