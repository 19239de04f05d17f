package describe

import (
	"context"
	"encoding/json"
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/image/draw"

	"signwire/internal/inference"
	"signwire/translator/llama"
)

const (
	format = 1

	question = "Describe this photo in one sentence."
	// Begun for the model, so that its few tokens go to what is in the picture.
	opening       = " The photo shows"
	longestAnswer = 24
	largestSide   = 4096
)

// Model describes pictures. It is safe for concurrent use.
type Model struct {
	side  int
	tower []*inference.Graph
	text  *llama.Model
	// What SmolVLM's chat template puts before a picture and after it, and what ends an answer.
	before, after []llama.Input
	end           int
}

// Load loads the model whose manifest set-up wrote at a path.
func Load(runtime *inference.Runtime, path string) (*Model, error) {
	dir := filepath.Dir(path)
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	manifest, err := parseManifest(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	m := &Model{side: manifest.Side}
	for _, step := range manifest.Steps {
		graph, err := runtime.LoadGraph(filepath.Join(dir, step), []string{"state"}, []string{"next"})
		if err != nil {
			return nil, err
		}
		m.tower = append(m.tower, graph)
	}
	m.text, err = llama.Load(runtime, dir)
	if err != nil {
		return nil, err
	}
	return m, m.writePrompt()
}

type manifest struct {
	Format, Side int
	Steps        []string
}

func parseManifest(data []byte) (m manifest, err error) {
	if err := json.Unmarshal(data, &m); err != nil {
		return m, err
	}
	if m.Format != format {
		return m, fmt.Errorf("it has format %d, and this release reads %d", m.Format, format)
	}
	if m.Side < 1 || m.Side > largestSide || len(m.Steps) == 0 {
		return m, fmt.Errorf("it needs a side from 1 to %d, and at least one step", largestSide)
	}
	return m, nil
}

func (m *Model) writePrompt() (err error) {
	special := func(name string) []int {
		token, found := m.text.Special(name)
		if !found {
			err = fmt.Errorf("the vision model has no token %s", name)
		}
		return []int{token}
	}
	around, end := special("<fake_token_around_image>"), special("<end_of_utterance>")
	m.before = llama.Tokens(slices.Concat(special("<|im_start|>"), m.text.Encode("User:"), around, special("<global-img>"))...)
	m.after = llama.Tokens(slices.Concat(around, m.text.Encode(question), end, m.text.Encode("\nAssistant:"+opening))...)
	m.end = end[0]
	return err
}

// Describe gives what follows "The photo shows", and the geometric mean of its tokens' probabilities.
// It calls rest before each step of the work, and stops with rest's error.
func (m *Model) Describe(ctx context.Context, picture image.Image, rest func() error) (text string, confidence float32, err error) {
	state := m.levels(picture)
	for _, step := range m.tower {
		if err := rest(); err != nil {
			return "", 0, err
		}
		outputs, err := step.Run(ctx, state)
		if err != nil {
			return "", 0, err
		}
		state = outputs[0]
	}
	cache := m.text.NewCache(nil)
	run := llama.Run{After: llama.Start, Inputs: slices.Concat(m.before, m.text.Vectors(state.Data), m.after)}
	var answer []int
	var likelihood float64
	for len(answer) < longestAnswer && !strings.ContainsAny(text, ".\n") {
		if err := rest(); err != nil {
			return "", 0, err
		}
		ends, err := cache.Feed(ctx, run)
		if err != nil {
			return "", 0, err
		}
		best := slices.Max(ends[0].Next)
		token := slices.Index(ends[0].Next, best)
		if token == m.end {
			break
		}
		answer, likelihood = append(answer, token), likelihood+float64(best)
		text, run = m.text.Decode(answer), llama.Run{After: ends[0].Place, Inputs: llama.Tokens(token)}
	}
	if len(answer) == longestAnswer {
		// The last word may be unfinished.
		text = text[:strings.LastIndex(text, " ")+1]
	}
	return strings.TrimSpace(text), float32(math.Exp(likelihood / float64(max(1, len(answer))))), nil
}

// levels stretches a picture to the tower's square, as SmolVLM's own processor does.
func (m *Model) levels(picture image.Image) inference.Tensor {
	square := image.NewRGBA(image.Rect(0, 0, m.side, m.side))
	draw.BiLinear.Scale(square, square.Rect, picture, picture.Bounds(), draw.Src, nil)
	levels := make([]float32, 0, 3*m.side*m.side)
	for pixel := range slices.Chunk(square.Pix, 4) {
		levels = append(levels, float32(pixel[0]), float32(pixel[1]), float32(pixel[2]))
	}
	return inference.Floats(levels, m.side, m.side, 3)
}
