package fsdetect

import (
	"math"
	"time"

	"signwire/internal/pose"
	pb "signwire/proto/signwire/v1"
)

const (
	oneHand    = pose.HandPoints * pose.Stride
	handValues = 2 * oneHand
	// seenConfidence is above what the tracker gives a hand that is hidden behind the other.
	seenConfidence = 0.25
)

// sample is the model's input for one moment: the left hand and the right, each point as x, y and depth
// in picture heights, and a 1. A missing hand is zeros.
type sample struct {
	time   time.Duration
	hands  [2][oneHand]float32
	active bool
}

func sampleOf(p *pb.Pose) sample {
	taken := sample{time: p.GetHeader().GetMediaTime().AsDuration(), active: p.GetActive()}
	aspect := float32(p.GetWidth()) / float32(p.GetHeight())
	for side, points := range [2][]float32{p.GetLeftHand(), p.GetRightHand()} {
		if len(points) != oneHand {
			continue
		}
		var hand [oneHand]float32
		var confidence, extent float32
		for at := 0; at < oneHand; at += pose.Stride {
			x, y, depth := points[at]*aspect, points[at+1], points[at+2]*aspect
			hand[at], hand[at+1], hand[at+2], hand[at+3] = x, y, depth, 1
			confidence, extent = max(confidence, points[at+3]), extent+x*x+y*y+depth*depth
		}
		// A NaN or an infinity would stay in the model's state.
		if confidence > seenConfidence && extent < math.MaxFloat32 {
			taken.hands[side] = hand
		}
	}
	return taken
}

// between interpolates. A hand that only one of the two samples has is taken from the nearer.
func between(before, after *sample, at time.Duration) sample {
	share := float32(at-before.time) / float32(after.time-before.time)
	blend := *after
	if share < 0.5 {
		blend = *before
	}
	blend.time = at
	for side := range blend.hands {
		from, to := &before.hands[side], &after.hands[side]
		if from[pose.Stride-1] == 0 || to[pose.Stride-1] == 0 {
			continue
		}
		for i := range from {
			blend.hands[side][i] = from[i] + share*(to[i]-from[i])
		}
	}
	return blend
}

// resampler puts samples that come at any rate on an even one.
type resampler struct {
	interval time.Duration
	started  bool
	last     sample
	next     time.Duration
}

// add takes a sample that is later than the last, and returns the even ones up to it.
func (r *resampler) add(taken sample) []sample {
	var even []sample
	if !r.started {
		even, r.started, r.next = append(even, taken), true, taken.time+r.interval
	}
	for ; r.next <= taken.time; r.next += r.interval {
		even = append(even, between(&r.last, &taken, r.next))
	}
	r.last = taken
	return even
}
