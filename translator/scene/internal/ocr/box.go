package ocr

import (
	"image"
	"math"
)

// Box is a rectangle in a picture's pixels, turned about its centre by Angle radians.
type Box struct {
	X, Y, Width, Height, Angle float64
}

// At gives the point that lies so many pixels along the box and down it from its centre.
func (b Box) At(along, down float64) (x, y float64) {
	sin, cos := math.Sincos(b.Angle)
	return b.X + along*cos - down*sin, b.Y + along*sin + down*cos
}

// offset is the inverse of At.
func (b Box) offset(x, y float64) (along, down float64) {
	sin, cos := math.Sincos(b.Angle)
	return (x-b.X)*cos + (y-b.Y)*sin, (y-b.Y)*cos - (x-b.X)*sin
}

// Holds says whether a point is inside the box.
func (b Box) Holds(x, y float64) bool {
	along, down := b.offset(x, y)
	return math.Abs(along) <= b.Width/2 && math.Abs(down) <= b.Height/2
}

// Bounds is the least upright rectangle around the box.
func (b Box) Bounds() image.Rectangle {
	sin, cos := math.Sincos(math.Abs(b.Angle))
	x, y := (b.Width*cos+b.Height*sin)/2, (b.Width*sin+b.Height*cos)/2
	return image.Rect(int(b.X-x), int(b.Y-y), int(math.Ceil(b.X+x)), int(math.Ceil(b.Y+y)))
}

// sample resamples the box to a size, bilinearly. Past the picture's edge it repeats the edge.
func (b Box) sample(picture *image.Gray, width, height int) []float32 {
	levels := make([]float32, 0, width*height)
	sin, cos := math.Sincos(b.Angle)
	across, down := b.Width/float64(width), b.Height/float64(height)
	lastX, lastY := picture.Rect.Dx()-1, picture.Rect.Dy()-1
	for row := range height {
		x, y := b.At((across-b.Width)/2, (float64(row)+0.5)*down-b.Height/2)
		for range width {
			u, v := min(max(x-0.5, 0), float64(lastX)), min(max(y-0.5, 0), float64(lastY))
			left, top := int(u), int(v)
			right := min(left+1, lastX)
			upper, lower := picture.Pix[top*picture.Stride:], picture.Pix[min(top+1, lastY)*picture.Stride:]
			u, v = u-float64(left), v-float64(top)
			level := (1-v)*((1-u)*float64(upper[left])+u*float64(upper[right])) + v*((1-u)*float64(lower[left])+u*float64(lower[right]))
			levels = append(levels, float32(level))
			x, y = x+across*cos, y+across*sin
		}
	}
	return levels
}
