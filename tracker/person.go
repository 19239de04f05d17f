package tracker

import (
	"time"

	"signwire/internal/pose"
	pb "signwire/proto/signwire/v1"
)

const (
	// Jitter of a hand that is held still, in palms, and of a body, in shoulder widths.
	handJitter = 0.08
	bodyJitter = 0.06
)

// person is someone in the picture, and all that is known of them.
type person struct {
	id    uint32
	since time.Duration

	body body
	// bodyAt is the last look for the body, and foundAt the last that found it.
	bodyAt, foundAt time.Duration
	// misses counts the looks in a row that did not find the body.
	misses int

	// hands are as the model gave them, and steadyHands as they are published.
	hands, steadyHands         [2]*hand
	steps                      [2]vec
	handsAt, searchAt, sweepAt time.Duration

	face   []point
	faceAt time.Duration

	// stir is the share of the signing space that changes from frame to frame, averaged.
	stir float64
	// alive is set when the head first moves. A face on a poster never has it.
	alive      bool
	signing    signing
	legibility legibility
}

// signingSpace is where raised hands can be.
func (p *person) signingSpace() box {
	width := p.body.width()
	return boxAround(p.body.neck(), 1.2*width, 0.9*width, restingDrop*width)
}

// outline holds the head, the trunk and the hands.
func (p *person) outline() box { return p.downTo(1.3) }

// reach is the outline with room for the elbows and hips, and for the hands' last step.
func (p *person) reach() box { return p.downTo(1.5).grown(0.2 * p.body.width()) }

// mask hides the signing, and ends at the chest: lower down, a name strap may lie across the signer.
func (p *person) mask() box { return p.downTo(0.7) }

// downTo holds the head, the hands, and the trunk to some shoulder widths below the neck.
func (p *person) downTo(widths float64) box {
	neck, width := p.body.neck(), p.body.width()
	nose := p.body.points[pose.Nose].vec
	outline := boxAround(neck, 0.8*width, 0, widths*width).including(nose.minus(vec{0, 0.5 * width}))
	for _, found := range p.steadyHands {
		if found == nil {
			continue
		}
		for _, joint := range found.points {
			outline = outline.including(joint.vec)
		}
	}
	return outline.grown(0.06 * width)
}

func (p *person) setBody(found body, now time.Duration) {
	steady(p.body.points[:], found.points[:], bodyJitter*found.width())
	// A region that follows every wobble of the unseen hips makes the points wobble too.
	p.body.next.centre = p.body.next.centre.toward(found.next.centre, 0.5)
	p.body.next.size = (p.body.next.size + found.next.size) / 2
	p.bodyAt, p.foundAt, p.misses = now, now, 0
}

func (p *person) setHands(hands [2]*hand, now time.Duration) {
	for side, found := range hands {
		before := p.steadyHands[side]
		p.steps[side], p.steadyHands[side] = vec{}, found
		if found == nil || before == nil {
			continue
		}
		// A jump of more than a palm is a cut or a correction, and says nothing of the next frame.
		if step := found.centre().minus(p.hands[side].centre()); step.length() < found.palm() {
			p.steps[side] = step
		}
		smoothed := *found
		smoothed.points = before.points
		steady(smoothed.points[:], found.points[:], handJitter*found.palm())
		p.steadyHands[side] = &smoothed
	}
	p.hands, p.handsAt = hands, now
}

// sighting is a person as of one frame, ready to become a pose if they are chosen.
type sighting struct {
	person              *pb.Person
	body, face          []float32
	leftHand, rightHand []float32
	signing
	alive bool
	// frozen is true while the hands have not been seen to move by themselves, as in a photo.
	frozen bool
	// offCentre runs from 0 in the middle to 1 at the side.
	offCentre float64
	stay      time.Duration
}

func (p *person) sighting(size vec, now time.Duration) sighting {
	outline := p.outline()
	seen := sighting{
		person: &pb.Person{Id: p.id, Signing: float32(p.signing.score), Box: &pb.Box{
			Left: fraction(outline.low.x, size.x), Top: fraction(outline.low.y, size.y),
			Right: fraction(outline.high.x, size.x), Bottom: fraction(outline.high.y, size.y),
		}},
		body: packPoints(p.body.points[:], size), face: packPoints(p.face, size),
		signing: p.signing, alive: p.alive || p.signing.active, stay: now - p.since,
		frozen:    now >= p.legibility.liveUntil,
		offCentre: 2 * max(p.body.neck().x/size.x-0.5, 0.5-p.body.neck().x/size.x),
	}
	if !p.legibility.dim {
		seen.leftHand, seen.rightHand = packHand(p.steadyHands[left], size), packHand(p.steadyHands[right], size)
	}
	return seen
}

func packHand(found *hand, size vec) []float32 {
	if found == nil {
		return nil
	}
	return packPoints(found.points[:], size)
}

func fraction(value, whole float64) float32 { return float32(clamp(value/whole, 0, 1)) }

func packPoints(points []point, size vec) []float32 {
	values := make([]float32, 0, len(points)*pose.Stride)
	for _, p := range points {
		values = append(values, float32(p.x/size.x), float32(p.y/size.y), float32(p.depth/size.x), float32(p.confidence))
	}
	return values
}
