package sign

import (
	"math"
	"slices"
	"time"

	"signwire/internal/pose"
	pb "signwire/proto/signwire/v1"
)

const (
	// leastSwing is in radians: 6 degrees. The shakes in the training clips swing by 6 to 40, and a still head by 3.
	leastSwing = 0.105
	// slowestSwing tells a shake from a look to one side and back.
	slowestSwing = 560 * time.Millisecond
	// shakeMargin covers the swings before the first turn and after the last.
	shakeMargin = 240 * time.Millisecond
	// shakeMemory is longer than any sign waits to be given out.
	shakeMemory = 10 * time.Second
	eyePoints   = pose.LeftEyelids - pose.RightEyelids
)

type interval struct{ start, end time.Duration }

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
	found      []interval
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

func (h *headshakes) add(p *pb.Pose) {
	yaw, seen := yawOf(p)
	if !seen {
		return
	}
	now, moved := timeOf(p), yaw-h.farthest
	h.found = slices.DeleteFunc(h.found, func(old interval) bool { return now-old.end > shakeMemory })
	switch {
	case !h.started:
		h.started = true
	case moved*h.heading > 0:
	case math.Abs(moved) < leastSwing:
		return
	case h.heading == 0:
		h.heading = math.Copysign(1, moved)
	default:
		if h.turned && h.farthestAt-h.turnedAt <= slowestSwing && now-h.farthestAt <= slowestSwing {
			h.found = append(h.found, interval{h.turnedAt - shakeMargin, now + shakeMargin})
		}
		h.heading, h.turned, h.turnedAt = -h.heading, true, h.farthestAt
	}
	h.farthest, h.farthestAt = yaw, now
}

func (h *headshakes) during(asked interval) bool {
	return slices.ContainsFunc(h.found, func(shake interval) bool { return shake.start <= asked.end && asked.start < shake.end })
}
