package tracker

import (
	"image"
)

// crop fills a model's input, three planes of side by side values from 0 to 1, from the full-size picture.
// Luma is interpolated; chroma, which is already at half size, is not. Beyond the picture it is black.
func crop(planes []float32, side int, picture *image.YCbCr, from region) {
	const one = 1 << 16
	area := side * side
	step := from.right().times(from.size / float64(side) * one)
	stepX, stepY := int(step.x), int(step.y)
	lastX, lastY := picture.Rect.Dx()-1, picture.Rect.Dy()-1
	luma, stride := picture.Y, picture.YStride

	for row := range side {
		start := from.at(0.5/float64(side), (float64(row)+0.5)/float64(side))
		x, y := int((start.x-0.5)*one), int((start.y-0.5)*one)
		red, green, blue := planes[row*side:][:side], planes[area+row*side:][:side], planes[2*area+row*side:][:side]
		for column := range red {
			left, top := x>>16, y>>16
			across, down := x>>8&0xff, y>>8&0xff
			x, y = x+stepX, y+stepY
			if left < 0 || left >= lastX || top < 0 || top >= lastY {
				red[column], green[column], blue[column] = 0, 0, 0
				continue
			}
			at := top*stride + left
			upper := int(luma[at])*(256-across) + int(luma[at+1])*across
			lower := int(luma[at+stride])*(256-across) + int(luma[at+stride+1])*across
			chroma := top>>1*picture.CStride + left>>1
			cb, cr := int(picture.Cb[chroma])-128, int(picture.Cr[chroma])-128
			// BT.601, limited range, in 16-bit fixed point.
			brightness := (upper*(256-down) + lower*down - 16*one) * 298 >> 8
			red[column] = unit(brightness + 104597*cr)
			green[column] = unit(brightness - 25675*cb - 53279*cr)
			blue[column] = unit(brightness + 132201*cb)
		}
	}
}

func unit(fixed int) float32 {
	const white = 255 << 16
	return float32(max(0, min(white, fixed))) * (1.0 / white)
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
