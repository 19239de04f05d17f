package inference

import (
	"context"
	"errors"
	"fmt"
	"sync"

	ort "github.com/yalue/onnxruntime_go"
)

// Graph is a model whose tensors change shape from call to call. Any number of goroutines can run it.
type Graph struct {
	name      string
	session   *ort.DynamicAdvancedSession
	outputs   int
	closeOnce sync.Once
}

// Tensor is an input or output of a Graph. Outputs are always float32.
type Tensor struct {
	Shape []int64
	Data  []float32
	ints  []int64
}

// Floats wraps data, without copying it, as a float32 tensor.
func Floats(data []float32, shape ...int) Tensor {
	return Tensor{Shape: dimensions(shape), Data: data}
}

// Ints wraps data, without copying it, as an int64 tensor.
func Ints(data []int64, shape ...int) Tensor {
	if data == nil {
		data = []int64{}
	}
	return Tensor{Shape: dimensions(shape), ints: data}
}

func dimensions(shape []int) []int64 {
	wide := make([]int64, len(shape))
	for i, size := range shape {
		wide[i] = int64(size)
	}
	return wide
}

// LoadGraph loads an ONNX file, with any weights that it keeps in files beside it.
func (r *Runtime) LoadGraph(path string, inputs, outputs []string) (*Graph, error) {
	return r.loadGraph(path, len(outputs), func(options *ort.SessionOptions) (*ort.DynamicAdvancedSession, error) {
		return ort.NewDynamicAdvancedSession(path, inputs, outputs, options)
	})
}

// LoadGraphData is LoadGraph for an ONNX file's contents.
func (r *Runtime) LoadGraphData(name string, graph []byte, inputs, outputs []string) (*Graph, error) {
	return r.loadGraph(name, len(outputs), func(options *ort.SessionOptions) (*ort.DynamicAdvancedSession, error) {
		return ort.NewDynamicAdvancedSessionWithONNXData(graph, inputs, outputs, options)
	})
}

func (r *Runtime) loadGraph(
	name string, outputs int, open func(*ort.SessionOptions) (*ort.DynamicAdvancedSession, error),
) (*Graph, error) {
	options, err := sessionOptions(r.device)
	if err != nil {
		return nil, fmt.Errorf("model %s: %w", name, err)
	}
	graph := &Graph{name: name, outputs: outputs}
	// An arena would keep its largest size for ever, and a memory plan would be kept for every shape seen.
	err = errors.Join(options.SetCpuMemArena(false), options.SetMemPattern(false))
	if err == nil {
		graph.session, err = open(options)
	}
	err = errors.Join(err, options.Destroy())
	if err != nil {
		return nil, fmt.Errorf("model %s: %w", name, err)
	}
	r.keep(graph)
	return graph, nil
}

// Run computes the outputs, in the order in which they were named. When ctx ends, it stops after the
// operator under way and returns ctx's error.
func (g *Graph) Run(ctx context.Context, inputs ...Tensor) (outputs []Tensor, err error) {
	values := make([]ort.Value, len(inputs)+g.outputs)
	defer func() {
		for _, value := range values {
			if value != nil {
				err = errors.Join(err, value.Destroy())
			}
		}
		if err != nil {
			outputs, err = nil, fmt.Errorf("run model %s: %w", g.name, err)
		}
	}()
	for i, input := range inputs {
		value, err := input.value()
		if err != nil {
			return nil, err
		}
		values[i] = value
	}
	if err := g.run(ctx, values[:len(inputs)], values[len(inputs):]); err != nil {
		return nil, err
	}
	for i, value := range values[len(inputs):] {
		tensor, ok := value.(*ort.Tensor[float32])
		if !ok {
			return nil, fmt.Errorf("output %d is not float32", i)
		}
		// The binding has copied the data into Go's memory, so it outlives the tensor.
		outputs = append(outputs, Tensor{Shape: tensor.GetShape(), Data: tensor.GetData()})
	}
	return outputs, nil
}

func (t Tensor) value() (ort.Value, error) {
	if t.ints != nil {
		return ort.NewTensor(t.Shape, t.ints)
	}
	return ort.NewTensor(t.Shape, t.Data)
}

func (g *Graph) run(ctx context.Context, inputs, outputs []ort.Value) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	options, err := ort.NewRunOptions()
	if err != nil {
		return err
	}
	terminated := make(chan error, 1)
	stop := context.AfterFunc(ctx, func() { terminated <- options.Terminate() })
	err = g.session.RunWithOptions(inputs, outputs, options)
	if !stop() {
		err = errors.Join(ctx.Err(), <-terminated)
	}
	return errors.Join(err, options.Destroy())
}

// Close frees the graph, which must not be running. It can be called twice.
func (g *Graph) Close() (err error) {
	g.closeOnce.Do(func() { err = g.session.Destroy() })
	return err
}
