package band_test

import (
	"image"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/captioner/band"
)

// inked gives the box around a band's white pixels.
func inked(luma *image.Gray) (box image.Rectangle) {
	for i, level := range luma.Pix {
		if level > 200 {
			at := image.Pt(i%luma.Stride, i/luma.Stride)
			box = box.Union(image.Rectangle{Min: at, Max: at.Add(image.Pt(1, 1))})
		}
	}
	return box
}

func TestTheWidestLinesStayInsideTheBand(t *testing.T) {
	for _, picture := range []image.Point{{1920, 1080}, {720, 576}, {360, 640}} {
		size := image.Pt(picture.X, band.Height(picture))
		drawer, err := band.New(size)
		require.NoError(t, err)
		box := inked(drawer.Draw([]string{strings.Repeat("W", 37), "Ågypsy 猫"}))
		require.Greater(t, box.Dx(), size.X*8/10)
		require.True(t, box.In(image.Rect(size.X/25, 1, size.X-size.X/25, size.Y-1)), "%v in %v", box, size)
		require.True(t, inked(drawer.Draw(nil)).Empty())
	}
}

func TestThePictureIsLeftAsItWas(t *testing.T) {
	frame := image.NewYCbCr(image.Rect(0, 0, 320, 180), image.YCbCrSubsampleRatio420)
	for i := range frame.Y {
		frame.Y[i], frame.Cb[i/4], frame.Cr[i/4] = byte(i), byte(i/7), byte(i/11)
	}
	drawer, err := band.New(image.Pt(320, 44))
	require.NoError(t, err)
	lines := []string{"Perth[?]"}
	out := drawer.Under(frame, lines)
	require.Equal(t, slices.Concat(frame.Y, drawer.Draw(lines).Pix), out.Y)
	require.Equal(t, slices.Concat(frame.Cb, slices.Repeat([]byte{128}, 160*22)), out.Cb)
	require.Equal(t, frame.Cr, out.Cr[:len(frame.Cr)])
}
