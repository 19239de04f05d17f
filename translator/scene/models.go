package scene

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"signwire/internal/inference"
	"signwire/translator/scene/internal/describe"
	"signwire/translator/scene/internal/ocr"
)

// Models are shared by all channels. Each is loaded when it is first needed, and one that fails to load stays failed.
type Models struct {
	detector   lazy[ocr.Detector]
	recogniser lazy[ocr.Recogniser]
	describer  lazy[describe.Model]
	// Holds a value while a description is under way.
	describing chan struct{}
}

// NewModels finds the models in the runtime's assets.
func NewModels(runtime *inference.Runtime) *Models {
	assets := runtime.Assets()
	return &Models{
		detector:   later(runtime, "OCR", filepath.Join(assets, "ocr", "detector.onnx"), ocr.LoadDetector),
		recogniser: later(runtime, "OCR", filepath.Join(assets, "ocr", "recogniser.onnx"), ocr.LoadRecogniser),
		describer:  later(runtime, "vision", filepath.Join(assets, "vision", "tower.json"), describe.Load),
		describing: make(chan struct{}, 1),
	}
}

// Missing says, without loading them, why the models for on-screen text and for descriptions are not installed.
func (m *Models) Missing() (text, description error) {
	text = m.detector.missing
	if text == nil {
		text = m.recogniser.missing
	}
	return text, m.describer.missing
}

// Description is what the vision model made of a shot. Watcher.Add takes it.
type Description struct {
	shot       *Shot
	text       string
	confidence float32
}

// Describe takes some seconds of one core, in short steps. Before each it calls rest, unless that is nil, and
// stops with rest's error. Any goroutine can call it, but it waits for a description that is under way.
func (m *Models) Describe(ctx context.Context, shot *Shot, rest func() error) (Description, error) {
	select {
	case m.describing <- struct{}{}:
		defer func() { <-m.describing }()
	case <-ctx.Done():
		return Description{}, ctx.Err()
	}
	describer, err := m.describer.get()
	if err != nil {
		return Description{}, err
	}
	if rest == nil {
		rest = ctx.Err
	}
	text, confidence, err := describer.Describe(ctx, shot.subject, rest)
	if err != nil {
		return Description{}, fmt.Errorf("describe the picture: %w", err)
	}
	return Description{shot: shot, text: text, confidence: confidence}, nil
}

type lazy[Model any] struct {
	missing error
	get     func() (*Model, error)
}

func later[Model any](runtime *inference.Runtime, name, path string, load func(*inference.Runtime, string) (*Model, error)) lazy[Model] {
	if _, err := os.Stat(path); err != nil {
		err = fmt.Errorf("the %s model is not installed (make build gets it): %w", name, err)
		return lazy[Model]{missing: err, get: func() (*Model, error) { return nil, err }}
	}
	return lazy[Model]{get: sync.OnceValues(func() (*Model, error) {
		model, err := load(runtime, path)
		if err != nil {
			return nil, fmt.Errorf("the %s model does not load: %w", name, err)
		}
		return model, nil
	})}
}
