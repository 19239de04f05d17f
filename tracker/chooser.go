package tracker

import (
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	pb "signwire/proto/signwire/v1"
)

const (
	// maxHold is how long poses wait for the choice of a signer.
	maxHold = 2400 * time.Millisecond
	// lockScore chooses a first signer among several people, and takeOverScore replaces one who has a record.
	lockScore     = 0.3
	takeOverScore = 0.5
	// lead is how far ahead of everyone else the chosen one must be.
	lead = 0.12
	// settledScore is the score at which rivals are no longer watched.
	settledScore = 0.6
	// lastWordTime lets the signer's last word be read out before poses are held for a rival.
	lastWordTime = time.Second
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

func (v view) pose(signer uint32) *pb.Pose {
	pose := &pb.Pose{Header: &pb.Header{MediaTime: durationpb.New(v.time)}, Width: v.width, Height: v.height, Cut: v.cut}
	for _, seen := range v.people {
		if seen.person.GetId() != signer {
			pose.Others = append(pose.Others, seen.person)
			continue
		}
		pose.Signer, pose.Active = seen.person, seen.active
		pose.Body, pose.LeftHand, pose.RightHand, pose.Face = seen.body, seen.hands[left], seen.hands[right], seen.face
	}
	return pose
}

// merit ranks people. Signing decides; a record of it, a long stay and a place at the side, where interpreters stand, break ties.
func (s *sighting) merit() float64 {
	return s.score + 0.2*s.record + 0.03*s.tenure + 0.04*s.offCentre
}

// chooser picks the signer. While someone else might turn out to be signing it holds the views back,
// so that a new signer's poses start with their first sign.
type chooser struct {
	// pinned means that an operator has said where the signer is.
	pinned bool
	// signer is 0 while there is none.
	signer   uint32
	activeAt time.Duration
	held     []view
}

// add takes the next view, and returns the poses that are now decided.
func (c *chooser) add(now view) []*pb.Pose {
	var poses []*pb.Pose
	signer := now.find(c.signer)
	if signer == nil && c.signer != 0 {
		poses = c.flush()
		c.signer = 0
	}
	if signer != nil && signer.active {
		c.activeAt = now.time
	}
	c.held = append(c.held, now)

	rival, runnerUp := c.rivals(now)
	switch {
	case rival != nil && c.wins(rival, runnerUp, signer, len(now.people) == 1):
		c.signer, c.activeAt = rival.person.GetId(), now.time
	case c.inDoubt(now, signer):
		return append(poses, c.release(now.time-maxHold)...)
	}
	return append(poses, c.flush()...)
}

// rivals returns the two best people other than the signer.
func (c *chooser) rivals(now view) (best, second *sighting) {
	for i := range now.people {
		switch next := &now.people[i]; {
		case next.person.GetId() == c.signer:
		case best == nil || next.merit() > best.merit():
			best, second = next, best
		case second == nil || next.merit() > second.merit():
			second = next
		}
	}
	return best, second
}

func (c *chooser) wins(rival, runnerUp, signer *sighting, alone bool) bool {
	if alone {
		return c.pinned || rival.active
	}
	if runnerUp != nil && rival.merit() < runnerUp.merit()+lead && (signer != nil || c.waited() < maxHold/2) {
		return false
	}
	if signer == nil {
		return rival.score >= lockScore
	}
	needed := lockScore + (takeOverScore-lockScore)*ramp(signer.record-rival.record, 0, 0.3)
	return rival.score >= needed && rival.merit() > signer.merit()+lead
}

func (c *chooser) waited() time.Duration { return c.held[len(c.held)-1].time - c.held[0].time }

// inDoubt tells whether someone other than the signer may have begun to sign.
func (c *chooser) inDoubt(now view, signer *sighting) bool {
	return slices.ContainsFunc(now.people, func(other sighting) bool {
		switch {
		case other.person.GetId() == c.signer || !other.active && other.score < lockScore/2:
			return false
		case signer == nil || now.time-c.activeAt > lastWordTime:
			return true
		default:
			return other.merit() > signer.merit()
		}
	})
}

// release gives the held views up to a time to the present signer.
func (c *chooser) release(until time.Duration) []*pb.Pose {
	var poses []*pb.Pose
	for len(c.held) > 0 && c.held[0].time <= until {
		poses = append(poses, c.held[0].pose(c.signer))
		c.held = c.held[1:]
	}
	return poses
}

func (c *chooser) flush() []*pb.Pose {
	if len(c.held) == 0 {
		return nil
	}
	return c.release(c.held[len(c.held)-1].time)
}
