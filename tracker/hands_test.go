package tracker

import (
	"image"
	"math"
	"testing"

	"signwire/internal/pose"
)

// handAt is an upright hand with a palm 30 pixels long.
func handAt(x, rightness float64) *hand {
	drawn := &hand{presence: 1, rightness: rightness}
	for i := range drawn.points {
		drawn.points[i] = point{vec{x, 70}, 0, 1}
	}
	drawn.points[pose.Wrist].y = 100
	drawn.seenIn = drawn.region()
	return drawn
}

func armsAt(leftX, rightX float64) *body {
	var arms body
	arms.points[pose.LeftShoulder].x, arms.points[pose.RightShoulder].x = 50, -50
	arms.points[pose.LeftWrist], arms.points[pose.RightWrist] = point{vec{leftX, 100}, 0, 1}, point{vec{rightX, 100}, 0, 1}
	return &arms
}

func TestCrossedHandsKeepTheirSides(t *testing.T) {
	leftHand, rightHand := handAt(-20, 0.1), handAt(20, 0.9)
	for name, arms := range map[string]*body{"arms crossed": armsAt(-20, 20), "arms misplaced": armsAt(5, -5)} {
		if got := pairHands([]*hand{rightHand, leftHand}, arms, [2]*hand{}); got != [2]*hand{leftHand, rightHand} {
			t.Errorf("%s: the hands changed sides", name)
		}
	}
}

func TestOneHandFoundTwiceLeavesTheOtherHidden(t *testing.T) {
	arms, before := armsAt(10, 0), [2]*hand{handAt(30, 0), handAt(0, 1)}
	got := pairHands([]*hand{handAt(0, 0.9), handAt(2, 0.9)}, arms, before)
	if got[left] != nil || got[right] == nil {
		t.Fatalf("got %v", got)
	}
	kept := keepHidden(left, got[right], arms, before)
	if kept == nil || kept.wrist().x != 20 || kept.points[0].confidence != hiddenConfidence {
		t.Errorf("the hidden hand is %v", kept)
	}
	if keepHidden(left, got[right], armsAt(200, 0), before) != nil {
		t.Error("a hand was kept after its arm had left")
	}
}

func TestSteadyDampsJitterAndKeepsMoves(t *testing.T) {
	smoothed := []point{{}, {}}
	steady(smoothed, []point{{vec: vec{0.5, 0}}, {vec: vec{8, 0}}}, 4)
	if smoothed[0].x > 0.25 || smoothed[1].x != 8 {
		t.Errorf("got %v", smoothed)
	}
}

func TestCropTurnsAndConverts(t *testing.T) {
	// Red on the left and white on the right, in BT.601.
	picture := image.NewYCbCr(image.Rect(0, 0, 40, 40), image.YCbCrSubsampleRatio420)
	for y := range 40 {
		for x := range 40 {
			colour := [3]byte{81, 90, 240}
			if x >= 20 {
				colour = [3]byte{235, 128, 128}
			}
			picture.Y[picture.YOffset(x, y)], picture.Cb[picture.COffset(x, y)], picture.Cr[picture.COffset(x, y)] = colour[0], colour[1], colour[2]
		}
	}
	// Its top points to the picture's right, and its right half lies below the picture.
	planes := make([]float32, 12)
	crop(planes, 2, picture, region{vec{20, 40}, 20, vec{1, 0}, false})
	for i, want := range []float64{1, 0, 1, 0, 1, 0, 0, 0, 1, 0, 0, 0} {
		if math.Abs(float64(planes[i])-want) > 0.01 {
			t.Fatalf("got %v", planes)
		}
	}
}
