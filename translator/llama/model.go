package llama

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"signwire/internal/inference"
)

const (
	format = 1
	// Far beyond any model that could keep up with a signer.
	largestWidth, largestCount = 1 << 15, 1 << 9
)

// description is decoder.json.
type description struct {
	Format      int    `json:"format"`
	Fingerprint string `json:"fingerprint"`
	shape
	vocabulary
}

type shape struct {
	Layers    int `json:"layers"`
	Width     int `json:"width"`
	Heads     int `json:"heads"`
	KeyHeads  int `json:"key_heads"`
	HeadWidth int `json:"head_width"`
}

// Model is a loaded language model. It is safe for concurrent use.
type Model struct {
	*tokenizer
	graph       *inference.Graph
	shape       shape
	fingerprint string
}

// Files lists those of a converted model.
func Files() []string { return []string{"decoder.json", "decoder.onnx", "decoder.weights"} }

// Load loads the model that was converted into a folder.
func Load(runtime *inference.Runtime, dir string) (*Model, error) {
	path := filepath.Join(dir, "decoder.json")
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("language model: %w (make build restores it)", err)
	}
	model, err := parseDescription(text)
	if err != nil {
		return nil, fmt.Errorf("language model: %s: %w", path, err)
	}
	inputs, outputs := []string{"tokens", "vectors", "positions", "mask", "scored"}, []string{"next"}
	for layer := range model.shape.Layers {
		n := strconv.Itoa(layer)
		inputs = append(inputs, "down_"+n, "up_"+n, "keys_"+n, "values_"+n)
		outputs = append(outputs, "new_keys_"+n, "new_values_"+n)
	}
	model.graph, err = runtime.LoadGraph(filepath.Join(dir, "decoder.onnx"), inputs, outputs)
	if err != nil {
		return nil, err
	}
	return model, nil
}

// parseDescription gives a model that lacks only its graph.
func parseDescription(text []byte) (model *Model, err error) {
	var described description
	if err := json.Unmarshal(text, &described); err != nil {
		return nil, err
	}
	if described.Format != format {
		return nil, fmt.Errorf("it has format %d, and this release reads %d", described.Format, format)
	}
	if s := described.shape; min(s.Layers, s.Width, s.Heads, s.KeyHeads, s.HeadWidth) < 1 ||
		max(s.Layers, s.Heads, s.KeyHeads, s.HeadWidth) > largestCount || s.Width > largestWidth {
		return nil, fmt.Errorf("width must be 1 to %d, and layers, heads, key_heads and head_width 1 to %d", largestWidth, largestCount)
	}
	model = &Model{shape: described.shape, fingerprint: described.Fingerprint}
	model.tokenizer, err = newTokenizer(described.vocabulary)
	return model, err
}

// Width is the length of an embedding.
func (m *Model) Width() int { return m.shape.Width }

// Fingerprint identifies the weights that the model was converted from. An adapter suits only its own.
func (m *Model) Fingerprint() string { return m.fingerprint }

// Close frees the model before its runtime does. It must not be running.
func (m *Model) Close() error { return m.graph.Close() }
