package translator

import (
	"math"
	"slices"
	"time"

	"signwire/internal/pose"
	pb "signwire/proto/signwire/v1"
)

const (
	// So many measurements are kept: over a minute's worth, since the face is tracked every fourth frame.
	maxBrowHeights = 512
	// A level needs this many measurements.
	minBrowHeights = 3
	// The usual level is this far up among the other measurements. It is under the middle, since in a short clip
	// the brows may be up for most of the time, and over the bottom, since they can frown.
	usualBrowQuantile = 0.3
	// Brows are raised from this far above their usual level, as a share of the width across both eyes.
	// Chosen on the training sign clips, of which few ask anything: BenchmarkBrows gives the share that passes it.
	minBrowRise = 0.035
)

// Brows tells when a signer's brows were raised, as for a question that takes yes or no. Its zero value is ready to use.
type Brows struct {
	signer  uint32
	heights []browHeight
}

type browHeight struct {
	at     time.Duration
	height float64
}

// Add takes the next pose. Another signer, or a step back in time, starts the usual level afresh.
func (b *Brows) Add(p *pb.Pose) {
	height, found := heightOfBrows(p)
	if !found {
		return
	}
	at := p.GetHeader().GetMediaTime().AsDuration()
	if len(b.heights) > 0 {
		last := b.heights[len(b.heights)-1]
		if p.GetSigner().GetId() != b.signer || at < last.at {
			b.heights = nil
		} else if height == last.height {
			// The tracker repeats a face until it looks again.
			return
		}
	}
	b.signer = p.GetSigner().GetId()
	if len(b.heights) == maxBrowHeights {
		b.heights = slices.Delete(b.heights, 0, 1)
	}
	b.heights = append(b.heights, browHeight{at, height})
}

// Raised reports whether the brows were up for most of the second half of a period. Up only at its start, they mark
// a topic. It reports false where too little of the face was seen, in that half or outside it. Nothing after the
// sentence's cut counts, so that the answer does not depend on when it is asked for.
func (b *Brows) Raised(from, to, cut time.Duration) bool {
	var late, others []float64
	for _, h := range b.heights {
		if h.at > cut {
			break
		}
		if h.at >= from+(to-from)/2 && h.at <= to {
			late = append(late, h.height)
		} else {
			others = append(others, h.height)
		}
	}
	if min(len(late), len(others)) < minBrowHeights {
		return false
	}
	return quantile(late, 0.5)-quantile(others, usualBrowQuantile) >= minBrowRise
}

// quantile sorts the values, and gives the one that a share of the others lie under.
func quantile(values []float64, share float64) float64 {
	slices.Sort(values)
	return values[int(share*float64(len(values)-1))]
}

// heightOfBrows is how far the brows are from the line through the eyes' corners, as a share of the width across both
// eyes. It is measured with depth, so that a nod or a turn does not change it. A blink moves none of its points.
func heightOfBrows(p *pb.Pose) (height float64, found bool) {
	face := p.GetFace()
	if len(face) != pose.FacePoints*pose.Stride || p.GetWidth() == 0 {
		return 0, false
	}
	mean := func(points ...int) (sum [3]float64) {
		scale := [3]float64{1, float64(p.GetHeight()) / float64(p.GetWidth()), 1}
		for _, point := range points {
			for axis := range sum {
				sum[axis] += scale[axis] * float64(face[point*pose.Stride+axis]) / float64(len(points))
			}
		}
		return sum
	}
	// Each eye's run starts at its outer corner. The outermost point of a brow hardly moves.
	const innerCorner, right, left = 3, pose.RightBrow, pose.LeftBrow
	rightCorner, leftCorner := mean(pose.RightEyelids), mean(pose.LeftEyelids)
	eyes := mean(pose.RightEyelids, pose.RightEyelids+innerCorner, pose.LeftEyelids, pose.LeftEyelids+innerCorner)
	brows := mean(right+1, right+2, right+3, right+4, left+1, left+2, left+3, left+4)
	var widthSquared, distanceSquared, along float64
	for axis := range eyes {
		across, up := leftCorner[axis]-rightCorner[axis], brows[axis]-eyes[axis]
		widthSquared += across * across
		distanceSquared += up * up
		along += across * up
	}
	height = math.Sqrt((distanceSquared - along*along/widthSquared) / widthSquared)
	return height, !math.IsNaN(height) && !math.IsInf(height, 0)
}
