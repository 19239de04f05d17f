package tracker

import (
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestACropHoldsThePictureAtEachOfItsPlaces(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	picture := image.NewYCbCr(image.Rect(0, 0, 91, 61), image.YCbCrSubsampleRatio420)
	for at := range picture.Y {
		picture.Y[at] = byte(60 + at%picture.YStride + at/picture.YStride)
	}
	for at := range picture.Cb {
		picture.Cb[at], picture.Cr[at] = 118, 138
	}
	const side = 300
	planes := make([]float32, 3*side*side)
	for range 20 {
		angle := 2 * math.Pi * random.Float64()
		from := region{vec{120*random.Float64() - 15, 80 * random.Float64()}, 5 + 150*random.Float64(), vec{math.Sin(angle), math.Cos(angle)}, random.IntN(2) == 0}
		crop(planes, side, picture, from)
		for at := range side * side {
			place := from.at((float64(at%side)+0.5)/side, (float64(at/side)+0.5)/side).minus(vec{0.5, 0.5})
			margin := min(place.x, 90-place.x, place.y, 60-place.y)
			if math.Abs(margin) < 0.01 {
				continue
			}
			// BT.601 gives these for the picture's one tint.
			for plane, tint := range [...]float64{15.96, -4.21, -20.17} {
				want := 0.0
				if margin > 0 {
					want = clamp((60+place.x+place.y-16)/219+tint/255, 0, 1)
				}
				if got := float64(planes[plane*side*side+at]); math.Abs(got-want) > 0.5/255 {
					require.Failf(t, "wrong level", "%+v has %v and not %v at %v in plane %d", from, got, want, place, plane)
				}
			}
		}
	}
}
