package inference

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	ort "github.com/yalue/onnxruntime_go"
)

// Model is a loaded graph. Any number of goroutines can run it, each with its own Batch.
type Model struct {
	name            string
	session         *ort.DynamicAdvancedSession
	inputs, outputs []ort.Shape // of one row
	pool            *pool
	closeOnce       sync.Once
}

func newModel(name string, graph []byte, inputs, outputs []string, device Device) (*Model, error) {
	session, err := openSession(graph, inputs, outputs, device)
	if err != nil {
		return nil, err
	}
	model := &Model{name: name, session: session}
	model.inputs, err = rowShapes(graph, graphInput, inputs)
	if err == nil {
		model.outputs, err = rowShapes(graph, graphOutput, outputs)
	}
	if err != nil {
		return nil, errors.Join(err, model.Close())
	}
	return model, nil
}

func openSession(graph []byte, inputs, outputs []string, device Device) (*ort.DynamicAdvancedSession, error) {
	options, err := sessionOptions(device)
	if err != nil {
		return nil, err
	}
	session, err := ort.NewDynamicAdvancedSessionWithONNXData(graph, inputs, outputs, options)
	return session, errors.Join(err, options.Destroy())
}

// InputSize is the number of values in one row of an input.
func (m *Model) InputSize(input int) int { return int(m.inputs[input].FlattenedSize()) }

// OutputSize is the number of values in one row of an output.
func (m *Model) OutputSize(output int) int { return int(m.outputs[output].FlattenedSize()) }

// Try runs a row of zeros, and refuses a model that fails on it or gives what is not a number.
func (m *Model) Try() error {
	batch := m.NewBatch()
	batch.Resize(1)
	if err := batch.Run(); err != nil {
		return err
	}
	if slices.ContainsFunc(slices.Concat(batch.outputs...), func(value float32) bool { return math.IsNaN(float64(value)) }) {
		return fmt.Errorf("model %s gives values that are not numbers", m.name)
	}
	return nil
}

// Close frees the model. It can be called twice.
func (m *Model) Close() (err error) {
	m.closeOnce.Do(func() {
		if m.pool != nil {
			err = m.pool.stop()
		}
		err = errors.Join(err, m.session.Destroy())
	})
	return err
}

// run computes a batch in place: ONNX Runtime reads and writes the batch's own buffers.
func (m *Model) run(session *ort.DynamicAdvancedSession, batch *Batch) (err error) {
	shapes := slices.Concat(m.inputs, m.outputs)
	tensors := make([]ort.Value, 0, len(shapes))
	defer func() {
		for _, tensor := range tensors {
			err = errors.Join(err, tensor.Destroy())
		}
		if err != nil {
			err = fmt.Errorf("run model %s: %w", m.name, err)
		}
	}()
	for i, data := range slices.Concat(batch.inputs, batch.outputs) {
		tensor, err := ort.NewTensor(append(ort.Shape{int64(batch.rows)}, shapes[i]...), data)
		if err != nil {
			return err
		}
		tensors = append(tensors, tensor)
	}
	return session.Run(tensors[:len(m.inputs)], tensors[len(m.inputs):])
}
