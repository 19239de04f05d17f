package sign

import (
	"errors"
	"fmt"
	"io/fs"
	"time"

	"signwire/internal/inference"
	"signwire/internal/manifest"
)

const (
	packFormat     = 1
	graphName      = "model.onnx"
	dictionaryName = "dictionary.json"
	// maxAhead leaves time to put a sentence on screen within two seconds of its last sign.
	maxAhead = 500 * time.Millisecond
)

// The graph's outputs, in the order in which they are loaded.
const vectorOutput, weightOutput = 0, 1

// description is the manifest of a pack. docs/formats.md has the format.
type description struct {
	Format      int               `json:"format"`
	FrameRate   float64           `json:"frame_rate"`
	Behind      int               `json:"frames_behind"`
	Ahead       int               `json:"frames_ahead"`
	SHA256      map[string]string `json:"sha256"`
	Calibration calibration       `json:"calibration"`
}

// Encoder is a loaded sign pack: the network and the default dictionary. All channels share one.
type Encoder struct {
	graph         *inference.Model
	checksum      string
	interval      time.Duration
	behind, ahead int
	calibration   calibration
	entries       []entry
}

// LoadEncoder loads a pack: a folder with manifest.json, model.onnx and dictionary.json.
func LoadEncoder(runtime *inference.Runtime, pack fs.FS) (*Encoder, error) {
	encoder, err := loadEncoder(runtime, pack)
	if err != nil {
		return nil, fmt.Errorf("sign pack: %w", err)
	}
	return encoder, nil
}

func loadEncoder(runtime *inference.Runtime, pack fs.FS) (*Encoder, error) {
	described, err := readManifest(pack)
	if err != nil {
		return nil, err
	}
	graph, err := manifest.File(pack, graphName, described.SHA256[graphName])
	if err != nil {
		return nil, err
	}
	listing, err := manifest.File(pack, dictionaryName, described.SHA256[dictionaryName])
	if err != nil {
		return nil, err
	}
	e := &Encoder{
		interval: time.Duration(float64(time.Second) / described.FrameRate),
		behind:   described.Behind, ahead: described.Ahead, calibration: described.Calibration, checksum: described.SHA256[graphName],
	}
	e.graph, err = runtime.Load("signs", graph, []string{"poses"}, []string{"vector", "weight"})
	if err != nil {
		return nil, err
	}
	if e.graph.InputSize(0) != (e.behind+1+e.ahead)*frameValues || e.graph.OutputSize(weightOutput) != 1 {
		return nil, errors.Join(fmt.Errorf("the shapes in %s do not fit its manifest", graphName), e.Close())
	}
	if err := e.graph.Try(); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	e.entries, err = parseEntries(listing, e.FeatureSize())
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", dictionaryName, err), e.Close())
	}
	return e, nil
}

func readManifest(pack fs.FS) (described description, err error) {
	described.Calibration = usualCalibration()
	if err := manifest.Read(pack, packFormat, &described); err != nil {
		return described, err
	}
	if described.FrameRate < 5 || described.FrameRate > 30 || min(described.Behind, described.Ahead) < 0 ||
		float64(described.Ahead) > maxAhead.Seconds()*described.FrameRate {
		return described, fmt.Errorf("frame_rate must be 5 to 30, and frames_ahead at most %v of frames", maxAhead)
	}
	return described, nil
}

// Checksum tells one network from another.
func (e *Encoder) Checksum() string { return e.checksum }

// FeatureSize is the number of values in a Feature.
func (e *Encoder) FeatureSize() int { return e.graph.OutputSize(vectorOutput) }

// Close frees the encoder. No spotter may be using it.
func (e *Encoder) Close() error { return e.graph.Close() }
