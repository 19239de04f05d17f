package tracker

import (
	"slices"
	"time"

	pb "signwire/proto/signwire/v1"
)

const (
	// maxHold is how long poses wait for the choice of a signer.
	maxHold = 2400 * time.Millisecond
	// A bout counts as signing, and not as fidgeting, from a score that falls from fluentScore when it is
	// just sustained to carefulScore at carefulBout. A slow speller is found later, and still found.
	fluentScore, carefulScore = 0.58, 0.3
	carefulBout               = maxHold
	// With no signer to keep, hands that have been up and moving for latestChoice are enough.
	latestChoice = 1800 * time.Millisecond
	slowScore    = 0.22
	// provenRecord takes a bout of about three seconds, and lasts through minutes of rest.
	provenRecord = 0.08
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
	// windUp is the part of the first sign that comes before the hands are up.
	windUp = 400 * time.Millisecond
)

// merit ranks people who sign at the same time. Signing decides; a record of it, a long stay and a place at the side,
// where interpreters stand, break ties.
func (s *sighting) merit() float64 {
	steadiness := 0.3*min(s.bout, sustained).Seconds() - 0.5*min(s.lull, longestLull).Seconds()
	return s.score + steadiness + 0.2*s.record + 0.03*ramp(s.stay.Seconds(), 0, newcomerStay.Seconds()) + 0.06*s.offCentre
}

func (s *signing) proven() bool { return s.record >= provenRecord }

// gaveUp is true of someone who stopped before they had a record, as after one long gesture.
func (s *signing) gaveUp() bool { return !s.proven() && !s.active && s.stillFor > longestLull }

// keepsOn is the least that is taken for signing, and only while nobody has a record of it.
func (s *signing) keepsOn() bool { return s.active && s.upFor >= latestChoice && s.score >= slowScore }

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
	c.thaw(now)
	var poses []*pb.Pose
	signer := now.find(c.signer)
	c.onTrial = c.onTrial && signer != nil && !signer.atWork() && !signer.keepsOn()
	if c.signer != 0 && (signer == nil || c.onTrial && now.alive() > 1 || !c.pinned && signer.gaveUp()) {
		poses = c.release(c.lastActive())
		c.signer = now.veteran()
		signer = now.find(c.signer)
	}
	c.held = append(c.held, now)

	if next := c.successor(now, signer); next != nil {
		poses = append(poses, c.release(now.time-next.upFor-windUp)...)
		c.signer, c.onTrial = next.person.GetId(), !c.pinned && !next.atWork() && !next.keepsOn()
	} else if c.inDoubt(now, signer) {
		return append(poses, c.release(now.time-maxHold)...)
	}
	if c.awaitsMovement() {
		return append(poses, c.release(now.time-maxHold)...)
	}
	return append(poses, c.flush()...)
}

// awaitsMovement reports whether a held view has the signer's hands up, and nothing yet shows that they are no photo.
func (c *chooser) awaitsMovement() bool {
	return slices.ContainsFunc(c.held, func(held view) bool {
		signer := held.find(c.signer)
		return signer != nil && signer.active && signer.frozen
	})
}

// thaw lets the movement of someone's hands vouch for the held views of them.
func (c *chooser) thaw(now view) {
	for _, seen := range now.people {
		if seen.frozen {
			continue
		}
		for _, held := range c.held {
			if earlier := held.find(seen.person.GetId()); earlier != nil {
				earlier.frozen = false
			}
		}
	}
}

// successor is who becomes the signer with this view, if anyone.
func (c *chooser) successor(now view, signer *sighting) *sighting {
	var best *sighting
	for i := range now.people {
		next := &now.people[i]
		// With nobody else to confuse them with, even one letter is worth reading.
		alone := signer == nil && (now.alive() == 1 && next.active || c.pinned && len(now.people) == 1)
		if next != signer && (alone || next.atWork() || next.keepsOn() && now.veteran() == 0) && (best == nil || next.merit() > best.merit()) {
			best = next
		}
	}
	if best == nil || signer == nil || !signer.active {
		return best
	}
	// A signer whose hands are up yields only to someone clearly better, and one with a record only to another.
	// One who is still moving does not yield to what may be a single gesture.
	outlasts := best.bout >= beyondGesture || signer.lull > longestLull
	if best.atWork() && best.merit() >= signer.merit()+lead && (best.proven() || !signer.proven() && outlasts) {
		return best
	}
	return nil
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

// lastActive is the time of the last held view in which the signer's hands were up.
func (c *chooser) lastActive() time.Duration {
	for _, held := range slices.Backward(c.held) {
		if signer := held.find(c.signer); signer != nil && signer.active {
			return held.time
		}
	}
	return -1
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
