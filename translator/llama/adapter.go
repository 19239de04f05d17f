package llama

import (
	"encoding/binary"
	"fmt"

	"signwire/internal/inference"
)

// Adapter is a LoRA: it adds a low-rank term to each layer's queries, keys and values.
type Adapter struct {
	down, up []inference.Tensor
}

// ReadAdapter reads little-endian float32 matrices, two for each layer: width by rank, then rank by the joint
// width of the queries, keys and values. LoRA's scale is already in them.
func (m *Model) ReadAdapter(data []byte, rank int) (*Adapter, error) {
	values := make([]float32, len(data)/4)
	if perRank := m.shape.Layers * (m.shape.Width + m.projectedWidth()); rank < 1 || rank > len(data) || len(data) != 4*rank*perRank {
		return nil, fmt.Errorf("its %d bytes are not a LoRA of rank %d for this language model", len(data), rank)
	}
	if _, err := binary.Decode(data, binary.LittleEndian, values); err != nil {
		return nil, err
	}
	return m.newAdapter(values, rank), nil
}

func (m *Model) projectedWidth() int {
	return (m.shape.Heads + 2*m.shape.KeyHeads) * m.shape.HeadWidth
}

func (m *Model) newAdapter(values []float32, rank int) *Adapter {
	take := func(rows, columns int) inference.Tensor {
		matrix := values[:rows*columns]
		values = values[rows*columns:]
		return inference.Floats(matrix, rows, columns)
	}
	adapter := &Adapter{}
	for range m.shape.Layers {
		adapter.down = append(adapter.down, take(m.shape.Width, rank))
		adapter.up = append(adapter.up, take(rank, m.projectedWidth()))
	}
	return adapter
}

// noAdapter adds nothing.
func (m *Model) noAdapter() *Adapter {
	return m.newAdapter(make([]float32, m.shape.Layers*(m.shape.Width+m.projectedWidth())), 1)
}
