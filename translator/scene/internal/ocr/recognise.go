package ocr

import (
	"context"
	"image"
	"strings"

	"signwire/internal/inference"
)

const (
	lineHeight = 48
	// A line longer than this many times its height is squeezed.
	longestLine = 50
)

// Recogniser reads lines of text. Any number of goroutines can use it.
type Recogniser struct{ graph *inference.Graph }

// LoadRecogniser loads the model that set-up made at a path.
func LoadRecogniser(runtime *inference.Runtime, path string) (*Recogniser, error) {
	graph, err := runtime.LoadGraph(path, []string{"image"}, []string{"characters", "confidences"})
	return &Recogniser{graph}, err
}

// Length is a line's width over its height, with which the cost of reading it grows.
func (b Box) Length() float64 { return min(max(b.Width/b.Height, 1), longestLine) }

// Read gives the text in a box, and the mean probability of its characters.
func (r *Recogniser) Read(ctx context.Context, picture *image.Gray, line Box) (text string, confidence float32, err error) {
	width := int(line.Length() * lineHeight)
	outputs, err := r.graph.Run(ctx, inference.Floats(line.sample(picture, width, lineHeight), 1, 1, lineHeight, width))
	if err != nil {
		return "", 0, err
	}
	var characters []rune
	steps, confidences := outputs[0].Data, outputs[1].Data
	for i, character := range steps {
		if character != 0 && (i == 0 || character != steps[i-1]) {
			characters, confidence = append(characters, rune(character)), confidence+confidences[i]
		}
	}
	return strings.TrimSpace(string(characters)), confidence / float32(max(1, len(characters))), nil
}
