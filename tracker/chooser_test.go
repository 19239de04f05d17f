package tracker

import (
	"math"
	"testing"
	"time"

	"signwire/internal/pose"
	pb "signwire/proto/signwire/v1"
)

const tick = 40 * time.Millisecond

// actor is someone who stands at x, in shoulder widths, and signs in some spans of seconds.
type actor struct {
	x     float64
	signs [][2]float64
	// poster never moves at all.
	poster bool
}

func (a actor) at(seconds float64) (*body, [2]*hand) {
	var standing body
	standing.points[pose.LeftShoulder].vec, standing.points[pose.RightShoulder].vec = vec{a.x + 0.5, 0}, vec{a.x - 0.5, 0}
	place, fingers := vec{a.x, 1.6}, 0.6
	for _, span := range a.signs {
		if seconds >= span[0] && seconds < span[1] {
			place, fingers = vec{a.x + 0.2*math.Sin(9*seconds), 0.4 + 0.2*math.Cos(9*seconds)}, 0.45+0.15*math.Sin(14*seconds)
		}
	}
	var drawn hand
	for i := range drawn.points {
		drawn.points[i].vec = place.minus(vec{0, fingers})
	}
	drawn.points[pose.Wrist].vec, drawn.points[pose.MiddleKnuckle].vec = place, place.minus(vec{0, 0.3})
	const pixels = 100
	standing.points[pose.Nose].vec = vec{a.x, -0.5}
	for _, points := range [][]point{standing.points[:], drawn.points[:]} {
		for i := range points {
			points[i].vec = points[i].times(pixels)
		}
	}
	return &standing, [2]*hand{right: &drawn}
}

// choice is who a frame's pose went to, counting actors from 1, and how long it was held back.
type choice struct {
	signer uint32
	held   time.Duration
	active bool
}

func play(t *testing.T, pinned bool, seconds int, actors ...actor) []choice {
	t.Helper()
	picker, scores := chooser{pinned: pinned}, make([]signing, len(actors))
	var choices []choice
	keep := func(poses []*pb.Pose, now time.Duration) {
		for _, p := range poses {
			at := p.GetHeader().GetMediaTime().AsDuration()
			if at != time.Duration(len(choices))*tick || now-at > maxHold {
				t.Fatalf("pose %d is of %v, and came at %v", len(choices), at, now)
			}
			choices = append(choices, choice{p.GetSigner().GetId(), now - at, p.GetActive()})
		}
	}
	end := time.Duration(seconds) * time.Second
	for now := time.Duration(0); now < end; now += tick {
		seen := view{time: now}
		for i, a := range actors {
			standing, hands := a.at(now.Seconds())
			scores[i].observe(standing, hands, tick, func(box) float64 { return 1 })
			seen.people = append(seen.people, sighting{person: &pb.Person{Id: uint32(i + 1)}, signing: scores[i], alive: !a.poster, stay: now})
		}
		keep(picker.add(seen), now)
	}
	keep(picker.flush(), end)
	if len(choices) != seconds*25 {
		t.Fatalf("%d poses for %d frames", len(choices), seconds*25)
	}
	return choices
}

func expect(t *testing.T, choices []choice, from, to float64, signer uint32) {
	t.Helper()
	for i := int(from * 25); i < int(to*25); i++ {
		if choices[i].signer != signer {
			t.Fatalf("at %.2f s the signer is %d, want %d", float64(i)/25, choices[i].signer, signer)
		}
		if choices[i].active && choices[i].held > 2*time.Second {
			t.Fatalf("the pose at %.2f s was held for %v", float64(i)/25, choices[i].held)
		}
	}
}

func gesturing(seconds float64) actor {
	var presenter actor
	for at := 0.5; at < seconds; at += 4 {
		presenter.signs = append(presenter.signs, [2]float64{at, at + 1.3})
	}
	return presenter
}

func TestGesturesAreNotSigning(t *testing.T) {
	expect(t, play(t, false, 30, gesturing(30), actor{x: 3}), 0, 30, 0)
}

func TestTheFirstSignIsKept(t *testing.T) {
	choices := play(t, false, 12, gesturing(12), actor{x: 3, signs: [][2]float64{{3, 12}}})
	expect(t, choices, 0, 2.5, 0)
	expect(t, choices, 3, 12, 2)
	for _, late := range choices[6*25:] {
		if late.held > 0 {
			t.Fatal("a signer at work was held back")
		}
	}
}

func TestASignerWhoRestsStaysChosen(t *testing.T) {
	expect(t, play(t, false, 70, gesturing(70), actor{x: 3, signs: [][2]float64{{0, 5}, {65, 70}}}), 0, 70, 2)
}

func TestAfterALongGestureTheRestingSignerIsChosenAgain(t *testing.T) {
	choices := play(t, false, 20, actor{signs: [][2]float64{{8, 10}}}, actor{x: 3, signs: [][2]float64{{0, 5}}})
	expect(t, choices, 11.5, 20, 2)
}

func TestAGestureDoesNotDisplaceASignerWhoseHandsAreUp(t *testing.T) {
	expect(t, play(t, false, 10, actor{signs: [][2]float64{{0.8, 3.2}}}, actor{x: 3, signs: [][2]float64{{0, 10}}}), 0, 10, 2)
}

func TestHandOverAndBack(t *testing.T) {
	choices := play(t, false, 24, actor{signs: [][2]float64{{0, 7}, {17, 24}}}, actor{x: 3, signs: [][2]float64{{7, 16}}})
	expect(t, choices, 0, 7, 1)
	expect(t, choices, 7.1, 16, 2)
	expect(t, choices, 17, 24, 1)
}

func TestOneLetterIsEnoughWithNoRival(t *testing.T) {
	choices := play(t, false, 6, actor{poster: true}, actor{x: 3, signs: [][2]float64{{1, 2}}})
	expect(t, choices, 1, 2, 2)
	expect(t, choices, 3.5, 6, 0)
}

func TestAPinnedSignerNeedNotSign(t *testing.T) {
	expect(t, play(t, true, 5, actor{}), 0, 5, 1)
}

func TestAGestureDoesNotDisplaceASignerWhoHeldASign(t *testing.T) {
	signer := sighting{person: &pb.Person{Id: 1}, signing: signing{active: true, score: 0.45, bout: 1100 * time.Millisecond, upFor: 2200 * time.Millisecond}}
	rival := sighting{person: &pb.Person{Id: 2}, signing: signing{active: true, score: 0.7, bout: 1600 * time.Millisecond, upFor: 1600 * time.Millisecond}}
	takesOver := func(signer, rival sighting) bool {
		now := view{people: []sighting{signer, rival}}
		return (&chooser{signer: 1}).successor(now, &now.people[0]) != nil
	}
	if takesOver(signer, rival) {
		t.Error("one gesture displaced the signer")
	}
	stopped, lasting := signer, rival
	stopped.lull, lasting.bout = time.Second, beyondGesture
	if !takesOver(stopped, rival) || !takesOver(signer, lasting) {
		t.Error("the signer must yield after stopping, or to more than a gesture")
	}
}
