package bulletin

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"strings"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

const (
	margin    = 56
	textWidth = panelEdge - 2*margin
)

// textBox is where a text may stand: so many lines of a size in pixels, down from a first baseline.
type textBox struct {
	size, baseline, lines int
	colour                color.Color
}

// paintPanel paints everything to the left of the figure.
func paintPanel(picture *image.RGBA, story Story) error {
	for y := range height {
		colour := vec{20, 34, 66}.mix(vec{10, 18, 38}, float64(y)/height)
		for x := range panelEdge {
			setColour(picture, x, y, colour)
		}
	}
	fill := func(box image.Rectangle, c color.Color) {
		draw.Draw(picture, box, image.NewUniform(c), image.Point{}, draw.Src)
	}
	amber, navy := color.RGBA{255, 196, 64, 255}, color.RGBA{10, 18, 38, 255}
	fill(image.Rect(margin, 164, margin+96, 170), amber)
	if story.Name != "" {
		fill(image.Rect(0, 548, panelEdge-margin/2, 620), color.White)
		fill(image.Rect(0, 548, margin/2, 620), amber)
	}
	for box, text := range map[textBox]string{
		{size: 28, baseline: 144, lines: 1, colour: amber}:       "TEST SIGNAL",
		{size: 56, baseline: 250, lines: 4, colour: color.White}: story.Headline,
		{size: 40, baseline: 598, lines: 1, colour: navy}:        story.Name,
	} {
		if err := box.write(picture, text); err != nil {
			return fmt.Errorf("write %q beside the figure: %w", text, err)
		}
	}
	return nil
}

func (b textBox) write(picture *image.RGBA, text string) error {
	typeface, err := opentype.Parse(gobold.TTF)
	if err != nil {
		return err
	}
	face, err := opentype.NewFace(typeface, &opentype.FaceOptions{Size: float64(b.size), DPI: 72})
	if err != nil {
		return err
	}
	pen := font.Drawer{Dst: picture, Src: image.NewUniform(b.colour), Face: face}
	fits := func(line string) bool { return pen.MeasureString(line).Ceil() <= textWidth }
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && fits(lines[last]+" "+word) {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	for i, line := range lines {
		if i >= b.lines || !fits(line) {
			return fmt.Errorf("there is no room for %q", line)
		}
		pen.Dot = fixed.P(margin, b.baseline+i*b.size*6/5)
		pen.DrawString(line)
	}
	return nil
}
