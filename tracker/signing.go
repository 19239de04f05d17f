package tracker

import (
	"time"

	"signwire/internal/pose"
)

const (
	// Hands at rest hang, or are folded, more than restingDrop shoulder widths below the shoulders.
	restingDrop = 1.25
	raisedDrop  = 0.8
	// Travel is in shoulder widths a second, and the change of handshape in palms a second.
	briskTravel = 1.2
	briskShape  = 2.5
	// handStir is the least share of a hand's part of the picture that changes when it moves.
	handStir = 0.03

	// holdMemory bridges the holds between signs.
	holdMemory = 350 * time.Millisecond
	// scoreMemory makes a score need about a second of signing.
	scoreMemory = time.Second
	// A signer earns a record in seconds, and keeps it through minutes of rest.
	recordGain = 3 * time.Second
	recordLoss = 3 * time.Minute
	// sustained is how long a bout must last to be signing. Single signs in the training clips keep the hands busy for about 1.1 s.
	sustained = 1500 * time.Millisecond
	// beyondGesture is the bout that earns a record.
	beyondGesture = 2500 * time.Millisecond
	// longestLull is the pause that ends a bout, once the hands are down.
	longestLull = 750 * time.Millisecond
	// longestHold is how long raised hands can keep still before they count as resting there.
	longestHold = 1500 * time.Millisecond
)

// signing measures how much one person's motion looks like signing: hands that are up,
// that travel and change shape, and keep doing so, on a body that stays in its place.
type signing struct {
	// score covers the last second or two, and record the last minutes. Both run from 0 to 1.
	score, record float64
	// active is true while the hands are up and have moved lately.
	active bool
	// bout is how long the hands have been busy, up to their last move, and lull is the time since that move.
	bout, lull time.Duration
	// upFor is the time since the hands came up for this bout.
	upFor time.Duration

	travel, shape, walking float64
	stillFor, stirsFor     time.Duration
	hands                  [2]*hand
	neck                   vec
}

// observe takes a person's body and hands, some time after the last ones. Hands that are not followed are nil.
// changed gives the share of a part of the picture that has changed since then.
func (s *signing) observe(of *body, hands [2]*hand, elapsed time.Duration, changed func(box) float64) {
	neck, width, seconds := of.neck(), of.width(), elapsed.Seconds()
	if s.neck == (vec{}) {
		s.neck = neck
	}
	var raised, travel, shape float64
	falling := false
	for side, now := range hands {
		if now == nil {
			continue
		}
		height := ramp((now.centre().y-neck.y)/width, restingDrop, raisedDrop)
		raised = max(raised, height)
		if changed(now.outline()) >= handStir {
			s.stirsFor = holdMemory
		}
		if before := s.hands[side]; before != nil {
			step := now.centre().minus(before.centre())
			if speed := height * step.length() / width / seconds; speed > travel {
				travel, falling = speed, speed > 0.3*briskTravel && step.direction().y > 0.7
			}
			shape = max(shape, height*shapeChange(now, before)/seconds)
		} else {
			travel = max(travel, height*briskTravel)
		}
	}
	// The hand model flickers between readings of clasped or half-hidden hands, while the picture stands still.
	if s.stirsFor <= 0 {
		travel, shape = 0, 0
	}
	s.stirsFor = max(s.stirsFor-elapsed, 0)
	// One badly found hand must not count as a second of signing.
	s.travel = approach(s.travel, min(travel, 2.5*briskTravel), elapsed, holdMemory)
	s.shape = approach(s.shape, min(shape, 2.5*briskShape), elapsed, holdMemory)
	s.walking = approach(s.walking, min(neck.distance(s.neck)/width/seconds, 3), elapsed, scoreMemory)
	s.hands, s.neck = hands, neck

	s.time(raised > 0.2, travel, shape, falling, elapsed)

	evidence := 0.35*ramp(s.travel, 0.1*briskTravel, briskTravel) + 0.65*ramp(s.shape, 0.15*briskShape, briskShape)
	s.score = approach(s.score, evidence*ramp(s.walking, 1.2, 0.6), elapsed, scoreMemory)
	if s.score > s.record && s.bout >= beyondGesture {
		s.record = approach(s.record, s.score, elapsed, recordGain)
	} else {
		s.record = approach(s.record, 0, elapsed, recordLoss)
	}
}

// time keeps the clocks of a bout. Jitter can be quick for a frame, but leaves the averages low.
func (s *signing) time(raised bool, travel, shape float64, falling bool, elapsed time.Duration) {
	s.lull += elapsed
	s.stillFor += elapsed
	travels, reshapes := travel > 0.3*briskTravel, shape > 0.5*briskShape
	if travels && s.travel > 0.08*briskTravel || reshapes && s.shape > 0.25*briskShape {
		s.stillFor = 0
	}
	s.active = raised && s.stillFor < longestHold
	if s.active || s.bout > 0 {
		s.upFor += elapsed
	}
	// Letting the hands fall at the end of a held gesture does not prolong it.
	busy := !falling && (travels && s.travel > 0.25*briskTravel || reshapes && s.shape > 0.35*briskShape)
	switch {
	case busy && s.bout == 0:
		s.bout, s.lull = elapsed, 0
	case busy:
		s.bout, s.lull = s.bout+min(s.lull, longestLull/2), 0
	case s.lull > longestLull && !s.active:
		s.bout, s.upFor = 0, 0
	}
}

// shapeChange is how far the fingertips moved to or from the wrist, in palms. Waving an open hand leaves it near 0.
func shapeChange(now, before *hand) float64 {
	sum := 0.0
	for tip := 4; tip < pose.HandPoints; tip += 4 {
		change := now.points[tip].distance(now.wrist())/now.palm() - before.points[tip].distance(before.wrist())/before.palm()
		sum += max(change, -change)
	}
	return sum / 5
}
