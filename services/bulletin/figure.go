package bulletin

import "math"

const (
	shirtPart part = iota + 1
	neckPart
	facePart
	hairPart
	nailPart
	// Each arm has a sleeve, a palm and five digits, numbered from these.
	dominantParts
	baseParts = dominantParts + 7
)

func skin() vec  { return vec{228, 172, 142} }
func shirt() vec { return vec{30, 36, 52} }

func shoulder() vec { return vec{-1.5, -0.12, 0} }

func drawTorso(c *canvas) {
	c.draw(capsule{a: vec{0, 1.4, 0}, b: vec{0, 0.2, 0.2}, ra: 0.43, rb: 0.5, colour: skin().scale(0.9), part: neckPart})
	cloth := func(a, b vec, ra, rb float64) {
		c.draw(capsule{a: a, b: b, ra: ra, rb: rb, colour: shirt(), part: shirtPart, melt: 0.45})
		c.draw(capsule{a: a.mirrored(), b: b.mirrored(), ra: ra, rb: rb, colour: shirt(), part: shirtPart, melt: 0.45})
	}
	cloth(vec{-0.45, 0.25, -0.15}, shoulder(), 0.42, 0.46)
	cloth(vec{-0.68, -0.7, 0}, vec{-0.42, -4.6, 0}, 0.92, 0.9)
	cloth(vec{0, -0.85, 0.05}, vec{0, -4.6, 0.05}, 0.92, 0.9)
}

// drawArm draws everything from one shoulder to the fingertips.
func drawArm(c *canvas, h hand) {
	sleeve, top := dominantParts, shoulder()
	if h.left {
		sleeve, top = baseParts, top.mirrored()
	}
	bend := elbow(top, h)
	c.draw(capsule{a: top, b: bend, ra: 0.46, rb: 0.4, colour: shirt(), part: sleeve})
	c.draw(capsule{a: bend, b: bend.mix(h.wrist, 0.25), ra: 0.4, rb: 0.38, colour: shirt(), part: sleeve, melt: 0.15})
	c.draw(capsule{a: bend, b: h.wrist, ra: 0.37, rb: 0.235, colour: skin().scale(0.96), part: sleeve + 1})
	drawHand(c, h, sleeve+1)
}

// elbow finds where an arm of two equal bones bends: low, outward, and behind the way that the hand points.
func elbow(top vec, h hand) vec {
	const bone = 2.65
	reach := h.wrist.sub(top)
	pull := vec{top.x * 0.45, -1.3, -0.2}.add(h.wrist.sub(h.place(vec{0, 0.7, 0}))).mix(vec{top.x * 0.25, -1.5, -0.3}, h.tuck)
	aside := pull.sub(reach.scale(pull.dot(reach) / reach.dot(reach))).unit()
	return top.mix(h.wrist, 0.5).add(aside.scale(math.Sqrt(max(0, bone*bone-reach.dot(reach)/4))))
}

func drawHand(c *canvas, h hand, palm part) {
	joints := h.joints()
	flesh := func(a, b vec, ra, rb float64) {
		c.draw(capsule{a: a, b: b, ra: ra, rb: rb, colour: skin(), part: palm, melt: 0.2})
	}
	for i, knuckle := range []joint{indexKnuckle, middleKnuckle, ringKnuckle, littleKnuckle} {
		flesh(h.place(vec{0.1 - 0.075*float64(i), 0.1, 0}), joints[knuckle], 0.2, 0.145)
	}
	flesh(h.place(vec{-0.17, 0.22, 0.05}), h.place(vec{-0.33, 0.62, 0.04}), 0.18, 0.15)
	flesh(h.place(vec{0.24, 1, 0.015}), h.place(vec{-0.38, 0.88, 0.04}), 0.125, 0.115)
	flesh(joints[thumbKnuckle], h.place(vec{0.22, 0.7, 0}), 0.11, 0.11)
	flesh(joints[thumbRoot], joints[thumbKnuckle], 0.21, 0.14)

	for d, girth := range [5]float64{0.138, 0.124, 0.126, 0.119, 0.107} {
		own, bones := palm+1+part(d), joints[1+4*d:][:4]
		for b := range 3 {
			if d == 0 && b == 0 {
				continue // the thumb's first bone lies in the palm
			}
			k := capsule{
				a: bones[b], b: bones[b+1], ra: girth * (1 - 0.08*float64(b)), rb: girth * (0.92 - 0.08*float64(b)),
				colour: skin().mix(vec{226, 152, 130}, 0.25*float64(b)), part: own, melt: 0.03,
			}
			if b == 0 || d == 0 && b == 1 {
				k.joins, k.melt = palm, 0.07
			}
			c.draw(k)
		}
		drawNail(c, h, d, bones[2], bones[3], girth)
	}
}

func drawNail(c *canvas, h hand, d int, from, tip vec, girth float64) {
	back := h.shape[d][2]
	if d == 0 {
		back.out += 70
	}
	back.bend -= 90 - 45*float64(max(0, 1-d))
	out := h.place(back.direction().scale(girth * 0.3)).sub(h.wrist)
	c.draw(capsule{
		a: from.mix(tip, 0.65).add(out), b: tip.add(out), ra: girth * 0.57, rb: girth * 0.55,
		colour: vec{238, 190, 176}, part: nailPart,
	})
}
