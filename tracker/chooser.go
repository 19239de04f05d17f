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
	// A bout counts as signing, and not as fidgeting, from a score that falls from fluentScore when it is
	// just sustained to carefulScore at carefulBout. A slow speller is found later, and still found.
	fluentScore, carefulScore = 0.58, 0.3
	carefulBout               = maxHold
	// provenRecord takes a bout of about three seconds, and lasts through minutes of rest.
	provenRecord = 0.22
	// returningBout is enough for someone who has signed before.
	returningBout = 600 * time.Millisecond
	// lead is how far ahead a rival must be to replace a signer who is still signing.
	lead = 0.2
	// handsDown is the lull after which the signer may have stopped.
	handsDown = 250 * time.Millisecond
	// lastWordTime lets the signer's last word be read out before poses are held for a bystander's gesture.
	lastWordTime = 800 * time.Millisecond
	// newcomerStay is how long someone who has come into the picture may be the next interpreter.
	newcomerStay = 10 * time.Second
	// windUp is the part of the first sign that comes before its first quick move.
	windUp = 400 * time.Millisecond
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

func (v view) pose(signer uint32) *pb.Pose {
	pose := &pb.Pose{Header: &pb.Header{MediaTime: durationpb.New(v.time)}, Width: v.width, Height: v.height, Cut: v.cut}
	for _, seen := range v.people {
		if seen.person.GetId() != signer {
			pose.Others = append(pose.Others, seen.person)
			continue
		}
		pose.Signer, pose.Active = seen.person, seen.active
		pose.Body, pose.LeftHand, pose.RightHand, pose.Face = seen.body, seen.leftHand, seen.rightHand, seen.face
	}
	return pose
}

// merit ranks people who sign at the same time. Signing decides; a record of it, a long stay and a place at the side,
// where interpreters stand, break ties.
func (s *sighting) merit() float64 {
	return s.score + 0.2*s.record + 0.03*ramp(s.stay.Seconds(), 0, newcomerStay.Seconds()) + 0.06*s.offCentre
}

func (s *signing) proven() bool { return s.record >= provenRecord }

// gaveUp is true of someone who stopped before they had a record, as after one long gesture.
func (s *signing) gaveUp() bool { return !s.proven() && s.stillFor > longestHold }

// atWork is true in the middle of a bout of signing.
func (s *signing) atWork() bool {
	bout, score := returningBout, carefulScore
	if !s.proven() {
		bout = sustained
		score += (fluentScore - carefulScore) * ramp(s.bout.Seconds(), carefulBout.Seconds(), sustained.Seconds())
	}
	return s.bout >= bout && s.lull < handsDown && s.score >= score
}

// chooser picks the signer. While someone else might turn out to be signing it holds the views back,
// so that a new signer's poses start with their first sign.
type chooser struct {
	// pinned means that an operator has said where the signer is.
	pinned bool
	// signer is 0 while there is none.
	signer uint32
	// onTrial marks a signer who was chosen only for being alone, and has yet to sign for long.
	onTrial bool
	held    []view
}

// add takes the next view, and returns the poses that are now decided.
func (c *chooser) add(now view) []*pb.Pose {
	var poses []*pb.Pose
	signer := now.find(c.signer)
	c.onTrial = c.onTrial && signer != nil && !signer.atWork()
	if c.signer != 0 && (signer == nil || c.onTrial && now.alive() > 1 || !c.pinned && signer.gaveUp()) {
		poses, signer, c.signer = c.flush(), nil, 0
	}
	c.held = append(c.held, now)

	if next := c.successor(now, signer); next != nil {
		poses = append(poses, c.release(now.time-next.bout-next.lull-windUp)...)
		c.signer, c.onTrial = next.person.GetId(), !c.pinned && !next.atWork()
	} else if c.inDoubt(now, signer) {
		return append(poses, c.release(now.time-maxHold)...)
	}
	return append(poses, c.flush()...)
}

// successor is who becomes the signer with this view, if anyone.
func (c *chooser) successor(now view, signer *sighting) *sighting {
	var best *sighting
	for i := range now.people {
		next := &now.people[i]
		// With nobody else to confuse them with, even one letter is worth reading.
		alone := signer == nil && (now.alive() == 1 && next.active || c.pinned && len(now.people) == 1)
		if next != signer && (alone || next.atWork()) && (best == nil || next.merit() > best.merit()) {
			best = next
		}
	}
	if best != nil && signer != nil && signer.bout > 0 && signer.lull < 2*handsDown && best.merit() < signer.merit()+lead {
		return nil
	}
	return best
}

// inDoubt tells whether someone other than the signer may have begun to sign.
func (c *chooser) inDoubt(now view, signer *sighting) bool {
	return slices.ContainsFunc(now.people, func(other sighting) bool {
		switch {
		case other.person.GetId() == c.signer || other.bout == 0 && !other.active:
			return false
		case signer == nil || !signer.proven() && !signer.atWork() || other.merit() > signer.merit()+lead:
			return true
		case other.proven() || other.stay < newcomerStay:
			return !signer.active || signer.lull > lastWordTime
		default:
			return signer.lull > lastWordTime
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
