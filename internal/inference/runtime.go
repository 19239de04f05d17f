package inference

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"sync"

	ort "github.com/yalue/onnxruntime_go"
)

// environment guards ONNX Runtime's start: it has one environment for the life of a process.
var environment sync.Mutex

// Runtime loads models onto one device.
type Runtime struct {
	assets string
	device Device

	mutex  sync.Mutex
	models []io.Closer
}

// Open starts ONNX Runtime from the assets folder, and logs which device it chose and why.
func Open(assets string, asked Device, log *slog.Logger) (*Runtime, error) {
	if err := startEnvironment(filepath.Join(assets, libraryName)); err != nil {
		return nil, fmt.Errorf("start ONNX Runtime from %s: %w", assets, err)
	}
	device, reason, err := chooseDevice(asked, assets)
	if err != nil {
		return nil, err
	}
	log.Info("running models", "device", string(device), "precision", device.precision(), "reason", reason)
	return &Runtime{assets: assets, device: device}, nil
}

func startEnvironment(library string) error {
	environment.Lock()
	defer environment.Unlock()
	if ort.IsInitialized() {
		return nil
	}
	// Some builds report home as they load, before DisableTelemetry can be called.
	if err := os.Setenv("ORT_DISABLE_TELEMETRY", "1"); err != nil {
		return err
	}
	ort.SetSharedLibraryPath(library)
	if err := ort.InitializeEnvironment(ort.WithLogLevelError()); err != nil {
		return err
	}
	return ort.DisableTelemetry()
}

// LoadAsset loads a third-party model in the precision that set-up made for this device:
// NAME.int8.onnx or NAME.fp16.onnx where there is one, otherwise NAME.onnx.
func (r *Runtime) LoadAsset(name string, outputs ...string) (*Model, error) {
	base := filepath.Join(r.assets, "models", name)
	graph, err := os.ReadFile(base + "." + r.device.precision() + ".onnx")
	if errors.Is(err, os.ErrNotExist) {
		graph, err = os.ReadFile(base + ".onnx")
	}
	if err != nil {
		return nil, fmt.Errorf("model %s: %w (make build restores it)", name, err)
	}
	return r.Load(name, graph, []string{"image"}, outputs)
}

// Load loads a model whose named inputs and outputs are float32, with the batch as their only open dimension.
func (r *Runtime) Load(name string, graph []byte, inputs, outputs []string) (*Model, error) {
	model, err := newModel(name, graph, inputs, outputs, r.device)
	if err != nil {
		return nil, fmt.Errorf("model %s: %w", name, err)
	}
	if r.device == CUDA {
		model.pool = startPool(model, func() (*ort.DynamicAdvancedSession, error) { return openSession(graph, inputs, outputs, CUDA) })
	}
	r.keep(model)
	return model, nil
}

// Assets is the folder that the runtime was opened from.
func (r *Runtime) Assets() string { return r.assets }

func (r *Runtime) keep(model io.Closer) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.models = append(r.models, model)
}

// Close frees every model that was loaded. None of them may be running.
func (r *Runtime) Close() error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	var err error
	for _, model := range r.models {
		err = errors.Join(err, model.Close())
	}
	r.models = nil
	return err
}
