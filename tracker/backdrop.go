package tracker

import (
	"bytes"
	"image"
	"image/jpeg"
	"time"
)

const (
	backdropInterval = time.Second
	// cutBackdropInterval bounds the work when flashing lights make every frame look like a cut.
	cutBackdropInterval = 100 * time.Millisecond
	// backdropSide keeps a news ticker legible, and the JPEG well inside a NATS message.
	backdropSide    = 1280
	backdropQuality = 75
)

// encodeBackdrop returns the picture as a JPEG with some boxes painted grey.
func encodeBackdrop(picture *image.YCbCr, masks []box) ([]byte, error) {
	scale := min(1, backdropSide/float64(max(picture.Rect.Dx(), picture.Rect.Dy())))
	size := pictureSize(picture).times(scale)
	backdrop := image.NewYCbCr(image.Rect(0, 0, max(1, int(size.x)), max(1, int(size.y))), image.YCbCrSubsampleRatio420)

	// Video keeps to limited range, and JPEG uses the full one.
	var luma, chroma [256]byte
	for value := range luma {
		luma[value] = byte(clamp(float64(value-16)*255/219, 0, 255))
		chroma[value] = byte(clamp(float64(value-128)*255/224+128, 0, 255))
	}
	resizePlane(backdrop.Y, backdrop.YStride, picture.Y, picture.YStride, &luma)
	resizePlane(backdrop.Cb, backdrop.CStride, picture.Cb, picture.CStride, &chroma)
	resizePlane(backdrop.Cr, backdrop.CStride, picture.Cr, picture.CStride, &chroma)

	const grey = 128
	for _, mask := range masks {
		low, high := mask.low.times(scale), mask.high.times(scale)
		area := image.Rect(int(low.x), int(low.y), int(high.x), int(high.y)).Intersect(backdrop.Rect)
		for y := area.Min.Y; y < area.Max.Y; y++ {
			for x := area.Min.X; x < area.Max.X; x++ {
				at := backdrop.COffset(x, y)
				backdrop.Y[backdrop.YOffset(x, y)], backdrop.Cb[at], backdrop.Cr[at] = grey, grey, grey
			}
		}
	}
	var encoded bytes.Buffer
	err := jpeg.Encode(&encoded, backdrop, &jpeg.Options{Quality: backdropQuality})
	return encoded.Bytes(), err
}

func resizePlane(to []byte, toStride int, from []byte, fromStride int, levels *[256]byte) {
	rows, fromRows := len(to)/toStride, len(from)/fromStride
	step := fromStride << 16 / toStride
	for row := range rows {
		source := from[row*fromRows/rows*fromStride:]
		for column := range toStride {
			to[row*toStride+column] = levels[source[column*step>>16]]
		}
	}
}
