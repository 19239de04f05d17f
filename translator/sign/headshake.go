package sign

import (
	"math"
	"time"

	"signwire/internal/pose"
	pb "signwire/proto/signwire/v1"
)

const (
	// minSwing is in radians: 6 degrees. The shakes in the training clips swing by 6 to 40, and a still head by 3.
	minSwing = 0.105
	// slowestSwing tells a shake from a look to one side and back.
	slowestSwing = 560 * time.Millisecond
	// shakeMargin covers the swings before the first turn and after the last.
	shakeMargin = 240 * time.Millisecond
	eyePoints   = pose.LeftEyelids - pose.RightEyelids
)

// Interval is a period of media time.
type Interval struct{ Start, End time.Duration }

// headshakes finds the head swinging one way, back, and the first way again.
type headshakes struct {
	started bool
	// heading is 1 or -1, and 0 until the head has swung.
	heading float64
	// farthest is the furthest yaw of this swing, and farthestAt is when the head got there.
	farthest   float64
	farthestAt time.Duration
	turned     bool
	turnedAt   time.Duration
}

// yawOf is the head's turn, from how much nearer one eye is than the other. Nods and tilts leave it alone.
func yawOf(p *pb.Pose) (float64, bool) {
	face := p.GetFace()
	if len(face) != pose.FacePoints*pose.Stride {
		return 0, false
	}
	var apart [3]float64
	for point := range eyePoints {
		for axis := range apart {
			apart[axis] += float64(face[(pose.LeftEyelids+point)*pose.Stride+axis] - face[(pose.RightEyelids+point)*pose.Stride+axis])
		}
	}
	yaw := math.Atan2(apart[2], math.Hypot(apart[0], apart[1]*float64(p.GetHeight())/float64(p.GetWidth())))
	return yaw, !math.IsNaN(yaw)
}

// add takes the next pose, and gives the shake that it completes.
func (h *headshakes) add(p *pb.Pose) (shake Interval, shook bool) {
	yaw, seen := yawOf(p)
	if !seen {
		return shake, false
	}
	now, moved := timeOf(p), yaw-h.farthest
	switch {
	case !h.started:
		h.started = true
	case moved*h.heading > 0:
	case math.Abs(moved) < minSwing:
		return shake, false
	case h.heading == 0:
		h.heading = math.Copysign(1, moved)
	default:
		if h.turned && h.farthestAt-h.turnedAt <= slowestSwing && now-h.farthestAt <= slowestSwing {
			shake, shook = Interval{h.turnedAt - shakeMargin, now + shakeMargin}, true
		}
		h.heading, h.turned, h.turnedAt = -h.heading, true, h.farthestAt
	}
	h.farthest, h.farthestAt = yaw, now
	return shake, shook
}
