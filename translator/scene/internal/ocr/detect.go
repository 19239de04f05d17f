package ocr

import (
	"context"
	"image"
	"math"

	"signwire/internal/inference"
)

const (
	// The detector sees the picture with its longer side this long. Its cost goes with the square.
	detectorSide = 640
	// The detector's input is a multiple of this each way.
	detectorStride = 32

	// RapidOCR's settings for this model. The model marks the core of a line, which is then grown by
	// growth times its area over its perimeter.
	textLevel = 0.3
	lineLevel = 0.5
	growth    = 1.6

	thinnestCore = 3
	steepest     = math.Pi / 6
)

// Detector finds lines of text. Any number of goroutines can use it.
type Detector struct{ graph *inference.Graph }

// LoadDetector loads the model that set-up made at a path.
func LoadDetector(runtime *inference.Runtime, path string) (*Detector, error) {
	graph, err := runtime.LoadGraph(path, []string{"image"}, []string{"text"})
	return &Detector{graph}, err
}

// Find gives the lines of text in an area of a picture.
func (d *Detector) Find(ctx context.Context, picture *image.Gray, area image.Rectangle) ([]Box, error) {
	scale := float64(max(picture.Rect.Dx(), picture.Rect.Dy())) / detectorSide
	side := func(pixels int) int { return int(math.Ceil(float64(pixels)/scale/detectorStride)) * detectorStride }
	width, height := side(area.Dx()), side(area.Dy())
	view := Box{
		X: float64(area.Min.X+area.Max.X) / 2, Y: float64(area.Min.Y+area.Max.Y) / 2,
		Width: float64(width) * scale, Height: float64(height) * scale,
	}
	outputs, err := d.graph.Run(ctx, inference.Floats(view.sample(picture, width, height), 1, 1, height, width))
	if err != nil {
		return nil, err
	}
	lines := linesIn(outputs[0].Data, width)
	for i, line := range lines {
		lines[i].X, lines[i].Y = view.At(line.X*scale-view.Width/2, line.Y*scale-view.Height/2)
		lines[i].Width, lines[i].Height = line.Width*scale, line.Height*scale
	}
	return lines, nil
}

// linesIn turns each patch of a map of text into a box, and clears the map.
func linesIn(levels []float32, width int) []Box {
	var lines []Box
	for start := range levels {
		if levels[start] <= textLevel {
			continue
		}
		patch, level := takePatch(levels, width, start)
		core := boxAround(patch)
		if level < lineLevel || min(core.Width, core.Height) < thinnestCore || core.Height > core.Width || math.Abs(core.Angle) > steepest {
			continue
		}
		margin := growth * core.Width * core.Height / (2 * (core.Width + core.Height))
		core.Width, core.Height = core.Width+2*margin, core.Height+2*margin
		lines = append(lines, core)
	}
	return lines
}

// takePatch clears the points of text that are joined to one, and gives them with their mean level.
func takePatch(levels []float32, width, start int) (patch []image.Point, level float32) {
	bounds := image.Rect(0, 0, width, len(levels)/width)
	take := func(p image.Point) {
		if at := p.Y*width + p.X; p.In(bounds) && levels[at] > textLevel {
			patch, level = append(patch, p), level+levels[at]
			levels[at] = 0
		}
	}
	take(image.Pt(start%width, start/width))
	for i := 0; i < len(patch); i++ {
		for _, step := range [...]image.Point{{1, 0}, {-1, 0}, {0, 1}, {0, -1}} {
			take(patch[i].Add(step))
		}
	}
	return patch, level / float32(len(patch))
}

// boxAround fits a box along the principal axis of some pixels.
func boxAround(patch []image.Point) Box {
	var box Box
	for _, p := range patch {
		box.X, box.Y = box.X+float64(p.X)/float64(len(patch)), box.Y+float64(p.Y)/float64(len(patch))
	}
	var xx, xy, yy float64
	for _, p := range patch {
		x, y := float64(p.X)-box.X, float64(p.Y)-box.Y
		xx, xy, yy = xx+x*x, xy+x*y, yy+y*y
	}
	// A squat patch has no axis to speak of.
	if xx > 4*yy {
		box.Angle = math.Atan2(2*xy, xx-yy) / 2
	}
	var left, right, top, bottom float64
	for _, p := range patch {
		along, down := box.offset(float64(p.X), float64(p.Y))
		left, right, top, bottom = min(left, along), max(right, along), min(top, down), max(bottom, down)
	}
	x, y := box.At((left+right)/2, (top+bottom)/2)
	return Box{X: x + 0.5, Y: y + 0.5, Width: right - left + 1, Height: bottom - top + 1, Angle: box.Angle}
}
