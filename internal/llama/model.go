package llama

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"signwire/internal/inference"
)

const format = 1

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

// Load loads the model that was converted into a folder.
func Load(runtime *inference.Runtime, dir string) (*Model, error) {
	path := filepath.Join(dir, "decoder.json")
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("language model: %w (make build restores it)", err)
	}
	var described description
	if err := json.Unmarshal(text, &described); err != nil {
		return nil, fmt.Errorf("language model: %s: %w", path, err)
	}
	if described.Format != format {
		return nil, fmt.Errorf("language model: %s has format %d, and this release reads %d", path, described.Format, format)
	}
	model := &Model{shape: described.shape, fingerprint: described.Fingerprint}
	if model.tokenizer, err = newTokenizer(described.vocabulary); err != nil {
		return nil, fmt.Errorf("language model: %s: %w", path, err)
	}
	inputs, outputs := []string{"tokens", "vectors", "positions", "mask", "scored"}, []string{"next"}
	for layer := range described.Layers {
		n := strconv.Itoa(layer)
		inputs = append(inputs, "down_"+n, "up_"+n, "keys_"+n, "values_"+n)
		outputs = append(outputs, "new_keys_"+n, "new_values_"+n)
	}
	if model.graph, err = runtime.LoadGraph(filepath.Join(dir, "decoder.onnx"), inputs, outputs); err != nil {
		return nil, err
	}
	return model, nil
}

// Width is the length of an embedding.
func (m *Model) Width() int { return m.shape.Width }

// Fingerprint identifies the weights that the model was converted from. An adapter suits only its own.
func (m *Model) Fingerprint() string { return m.fingerprint }

// Close frees the model before its runtime does. It must not be running.
func (m *Model) Close() error { return m.graph.Close() }
