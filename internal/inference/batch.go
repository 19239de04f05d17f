package inference

import (
	"errors"
	"slices"
	"sync"
)

// Batch holds one caller's inputs and outputs for a model, and keeps its buffers between runs.
type Batch struct {
	model           *Model
	rows            int
	inputs, outputs [][]float32
}

// NewBatch returns a batch of no rows.
func (m *Model) NewBatch() *Batch {
	return &Batch{model: m, inputs: make([][]float32, len(m.inputs)), outputs: make([][]float32, len(m.outputs))}
}

// Resize sets the number of rows. Their contents are undefined until they are written.
func (b *Batch) Resize(rows int) {
	b.rows = rows
	for i := range b.inputs {
		b.inputs[i] = resized(b.inputs[i], rows*b.model.InputSize(i))
	}
	for i := range b.outputs {
		b.outputs[i] = resized(b.outputs[i], rows*b.model.OutputSize(i))
	}
}

func resized(buffer []float32, size int) []float32 { return slices.Grow(buffer[:0], size)[:size] }

// Input is one row of an input, for the caller to fill.
func (b *Batch) Input(input, row int) []float32 {
	size := b.model.InputSize(input)
	return b.inputs[input][row*size : (row+1)*size]
}

// Output is one row of an output. It is valid until the next Resize or Run.
func (b *Batch) Output(output, row int) []float32 {
	size := b.model.OutputSize(output)
	return b.outputs[output][row*size : (row+1)*size]
}

// Run blocks until the outputs are computed.
func (b *Batch) Run() error {
	switch {
	case b.rows == 0:
		return nil
	case b.model.pool != nil:
		return b.model.pool.run(b)
	default:
		return b.runRows()
	}
}

// runRows gives each row a goroutine. A CPU gains nothing from a batch, and a frame's two hands
// take half as long when a second core is free.
func (b *Batch) runRows() error {
	failures := make([]error, b.rows)
	var others sync.WaitGroup
	for row := 1; row < b.rows; row++ {
		others.Go(func() { failures[row] = b.model.run(b.model.session, b.row(row)) })
	}
	failures[0] = b.model.run(b.model.session, b.row(0))
	others.Wait()
	return errors.Join(failures...)
}

// row is a batch of one that shares its buffers with b.
func (b *Batch) row(row int) *Batch {
	one := b.model.NewBatch()
	one.rows = 1
	for i := range one.inputs {
		one.inputs[i] = b.Input(i, row)
	}
	for i := range one.outputs {
		one.outputs[i] = b.Output(i, row)
	}
	return one
}
