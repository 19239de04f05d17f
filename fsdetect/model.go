package fsdetect

import (
	"errors"
	"fmt"
	"io/fs"
	"time"

	"signwire/internal/inference"
	"signwire/internal/manifest"
)

const (
	packFormat = 1
	graphName  = "model.onnx"
	// maxLookahead keeps a word on screen within a second of its last letter.
	maxLookahead = 400 * time.Millisecond
)

// The graph's inputs and outputs, in the order in which they are loaded.
const (
	handsInput, stateInput                 = 0, 1
	lettersOutput, tagsOutput, stateOutput = 0, 1, 2
)

// description is the manifest of a pack. docs/formats.md has the format.
type description struct {
	Format     int         `json:"format"`
	Alphabet   string      `json:"alphabet"`
	FrameRate  int         `json:"frame_rate"`
	Lookahead  int         `json:"lookahead_frames"`
	SHA256     string      `json:"sha256"`
	Confidence calibration `json:"confidence"`
}

// Model is a loaded fingerspelling pack. All channels share one.
type Model struct {
	graph       *inference.Model
	alphabet    []rune
	interval    time.Duration
	lookahead   int
	calibration calibration
}

// LoadModel loads a pack: a folder with manifest.json and model.onnx.
func LoadModel(runtime *inference.Runtime, pack fs.FS) (*Model, error) {
	described, graph, err := readPack(pack)
	if err != nil {
		return nil, fmt.Errorf("fingerspelling pack: %w", err)
	}
	loaded, err := runtime.Load("fingerspelling", graph, []string{"hands", "state"}, []string{"letters", "tags", "next_state"})
	if err != nil {
		return nil, err
	}
	model := &Model{loaded, []rune(described.Alphabet), time.Second / time.Duration(described.FrameRate), described.Lookahead, described.Confidence}
	if loaded.InputSize(handsInput) != handValues || loaded.OutputSize(lettersOutput) != len(model.alphabet)+1 ||
		loaded.OutputSize(tagsOutput) != tagCount || loaded.OutputSize(stateOutput) != loaded.InputSize(stateInput) {
		return nil, errors.Join(fmt.Errorf("fingerspelling pack: the shapes in %s do not fit its manifest", graphName), loaded.Close())
	}
	if err := loaded.Try(); err != nil {
		return nil, errors.Join(fmt.Errorf("fingerspelling pack: %w", err), loaded.Close())
	}
	return model, nil
}

func readPack(pack fs.FS) (described description, graph []byte, err error) {
	if err := manifest.Read(pack, packFormat, &described); err != nil {
		return described, nil, err
	}
	if described.FrameRate < 1 || described.FrameRate > 100 || described.Lookahead < 0 ||
		float64(described.Lookahead) > maxLookahead.Seconds()*float64(described.FrameRate) {
		return described, nil, fmt.Errorf("frame_rate must be 1 to 100, and lookahead_frames at most %v of frames", maxLookahead)
	}
	graph, err = manifest.File(pack, graphName, described.SHA256)
	return described, graph, err
}

// Close frees the model. No reader may be using it.
func (m *Model) Close() error { return m.graph.Close() }
