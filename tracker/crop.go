package tracker

/*
#cgo CFLAGS: -O3
#cgo noescape crop_planes
#cgo nocallback crop_planes
#include "crop.h"
*/
import "C"

import "image"

// crop fills a model's input, three planes of side by side values from 0 to 1, from the full-size picture.
// Luma is interpolated; chroma, which is already at half size, is not. Beyond the picture it is black.
func crop(planes []float32, side int, picture *image.YCbCr, from region) {
	planes = planes[:3*side*side]
	width, height := picture.Rect.Dx(), picture.Rect.Dy()
	if min(width, height) < 2 {
		clear(planes)
		return
	}
	layout := C.struct_layout{
		width: C.int(width), height: C.int(height), luma_stride: C.int(picture.YStride), chroma_stride: C.int(picture.CStride),
	}
	starts := make([]C.struct_place, side)
	for row := range starts {
		starts[row] = finePlace(from.at(0.5/float64(side), (float64(row)+0.5)/float64(side)).minus(vec{0.5, 0.5}))
	}
	step := finePlace(from.right().times(from.size / float64(side)))
	luma, cb, cr := (*C.uint8_t)(&picture.Y[0]), (*C.uint8_t)(&picture.Cb[0]), (*C.uint8_t)(&picture.Cr[0])
	C.crop_planes((*C.float)(&planes[0]), C.int(side), luma, cb, cr, layout, &starts[0], step)
}

func finePlace(pixels vec) C.struct_place {
	const one = 1 << 16
	return C.struct_place{x: C.uint32_t(int64(pixels.x * one)), y: C.uint32_t(int64(pixels.y * one))}
}

// erase paints a line with round ends over a crop, in dark grey. Its ends and radius are in fractions of the crop.
func erase(planes []float32, side int, from, to vec, radius float64) {
	const grey = 0.15
	scale := float64(side)
	from, to, radius = from.times(scale), to.times(scale), radius*scale
	bounds := box{from, from}.including(to).grown(radius)
	line := to.minus(from)
	lengthSquared := max(line.dot(line), 1e-9)
	for y := max(0, int(bounds.low.y)); y <= min(side-1, int(bounds.high.y)); y++ {
		for x := max(0, int(bounds.low.x)); x <= min(side-1, int(bounds.high.x)); x++ {
			offset := vec{float64(x), float64(y)}.minus(from)
			offset = offset.minus(line.times(clamp(offset.dot(line)/lengthSquared, 0, 1)))
			if offset.dot(offset) <= radius*radius {
				at := y*side + x
				planes[at], planes[side*side+at], planes[2*side*side+at] = grey, grey, grey
			}
		}
	}
}
