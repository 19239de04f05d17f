package tracker

import (
	"image"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/internal/pose"
)

// spreadHand has a palm 60 pixels long, and its fingers in a fan.
func spreadHand(wrist vec) *hand {
	spread := &hand{presence: 1}
	spread.points[pose.Wrist].vec = wrist
	for joint := 1; joint < pose.HandPoints; joint++ {
		angle := 0.35 * float64((joint-1)/4-2)
		spread.points[joint].vec = wrist.plus(vec{math.Sin(angle), -math.Cos(angle)}.times(float64(60 + 15*((joint-1)%4))))
	}
	spread.seenIn = spread.region()
	return spread
}

// photo draws a light hand with soft edges on a dark ground.
func photo(h *hand) *image.YCbCr {
	picture := image.NewYCbCr(image.Rect(0, 0, 240, 200), image.YCbCrSubsampleRatio420)
	for at := range picture.Y {
		nearest := math.Inf(1)
		for _, joint := range h.points {
			nearest = min(nearest, joint.distance(vec{float64(at % picture.YStride), float64(at / picture.YStride)}))
		}
		picture.Y[at] = byte(40 + 160*ramp(nearest, 12, 4))
	}
	return picture
}

func TestOnlyAHandThatHasKeptItsShapeIsCarried(t *testing.T) {
	read := spreadHand(vec{120, 170})
	read.looks = appearanceOf(read, photo(read))

	moved := spreadHand(vec{126.5, 166})
	carried := read.carry(photo(moved), vec{})
	require.NotNil(t, carried)
	require.Less(t, carried.apart(moved), 0.01)

	const littleFinger = pose.PinkyKnuckle
	curled := spreadHand(vec{120, 170})
	for joint := littleFinger + 1; joint < pose.HandPoints; joint++ {
		curled.points[joint] = curled.points[littleFinger]
	}
	require.Nil(t, read.carry(photo(curled), vec{}), "one finger has curled")

	black := image.NewYCbCr(image.Rect(0, 0, 240, 200), image.YCbCrSubsampleRatio420)
	require.Nil(t, read.carry(black, vec{}), "the hand has gone")

	held, still := read, photo(read)
	for range maxCarried {
		held = held.carry(still, vec{})
		require.NotNil(t, held)
	}
	require.Nil(t, held.carry(still, vec{}), "the model must look again in the end")
}
