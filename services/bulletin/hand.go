package bulletin

// joint numbers a point of the hand as MediaPipe does: the wrist, then four for each digit from root to tip.
type joint int

const (
	wrist         joint = 0
	thumbRoot     joint = 1
	thumbKnuckle  joint = 2
	thumbTip      joint = 4
	indexKnuckle  joint = 5
	indexMiddle   joint = 6
	indexEnd      joint = 7
	indexTip      joint = 8
	middleKnuckle joint = 9
	middleMiddle  joint = 10
	middleTip     joint = 12
	ringKnuckle   joint = 13
	ringTip       joint = 16
	littleKnuckle joint = 17
	littleMiddle  joint = 18
	littleTip     joint = 20
	jointCount          = 21
)

// bearing aims one bone, in degrees from the hand's long axis.
type bearing struct {
	out  float64 // in the plane of the palm, towards the thumb's side
	bend float64 // out of that plane, on the palm's side
}

// digit aims three bones, from root to tip.
type digit [3]bearing

// finger is a digit that is spread at the knuckle and then bent at each of its joints.
func finger(spread, knuckle, middle, end float64) digit {
	return digit{{spread, knuckle}, {spread, knuckle + middle}, {spread, knuckle + middle + end}}
}

// shape is a handshape: thumb, index, middle, ring and little finger.
type shape [5]digit

// turn orients a hand, in degrees. At zero the fingers point up and the palm faces the viewer.
type turn struct {
	twist float64 // about the forearm: at 90 the palm faces the other hand, at 180 the signer
	pitch float64 // the fingers towards the viewer
	lean  float64 // the fingers towards the other hand
}

// hand is one hand's joint angles and where its wrist is.
type hand struct {
	shape shape
	turn  turn
	wrist vec
	left  bool
	// tuck is how far the elbow hangs by the body, from 0 to 1, rather than follow the hand.
	tuck float64
}

// place takes a point in the hand's own frame (x to the thumb, y to the fingers, z out of the palm) to the studio.
func (h hand) place(p vec) vec {
	p.x, p.z = rotate(p.x, p.z, h.turn.twist)
	p.z, p.y = rotate(p.z, p.y, h.turn.pitch)
	p.x, p.y = rotate(p.x, p.y, h.turn.lean)
	if h.left {
		p = p.mirrored()
	}
	return h.wrist.add(p)
}

func (b bearing) direction() vec {
	z, y := rotate(0, 1, b.bend)
	x, y := rotate(0, y, b.out)
	return vec{x, y, z}
}

func (h hand) joints() [jointCount]vec {
	roots := [5]vec{{0.19, 0.17, 0.06}, {0.25, 0.97, 0}, {0.02, 1, -0.01}, {-0.2, 0.94, 0}, {-0.39, 0.83, 0.03}}
	bones := [5][3]float64{
		{0.41, 0.34, 0.23}, {0.44, 0.26, 0.18}, {0.48, 0.29, 0.19}, {0.45, 0.27, 0.18}, {0.36, 0.21, 0.16},
	}
	joints := [jointCount]vec{h.wrist}
	for d, at := range roots {
		joints[1+4*d] = h.place(at)
		for b, length := range bones[d] {
			at = at.add(h.shape[d][b].direction().scale(length))
			joints[2+4*d+b] = h.place(at)
		}
	}
	return joints
}

// at is where one joint is.
func (h hand) at(j joint) vec { return h.joints()[j] }

// between is the point a share t of the way from one joint to another.
func (h hand) between(a, b joint, t float64) vec { return h.at(a).mix(h.at(b), t) }

// reaching moves the hand so that one of its joints is at the target.
func (h hand) reaching(j joint, target vec) hand {
	h.wrist = h.wrist.add(target.sub(h.at(j)))
	return h
}

func (h hand) mix(to hand, t float64) hand {
	for d := range h.shape {
		for b, from := range h.shape[d] {
			h.shape[d][b] = bearing{mix(from.out, to.shape[d][b].out, t), mix(from.bend, to.shape[d][b].bend, t)}
		}
	}
	h.turn = turn{mix(h.turn.twist, to.turn.twist, t), mix(h.turn.pitch, to.turn.pitch, t), mix(h.turn.lean, to.turn.lean, t)}
	h.wrist, h.tuck = h.wrist.mix(to.wrist, t), mix(h.tuck, to.tuck, t)
	return h
}

// pose is both hands. The figure is right-handed, so its left hand is the base that the right spells on.
type pose struct{ dominant, base hand }

func (p pose) mix(to pose, t float64) pose {
	return pose{p.dominant.mix(to.dominant, t), p.base.mix(to.base, t)}
}
