package inference

import (
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// prove runs one convolution on a device. The CUDA provider loads without a usable driver, and fails only when a
// session starts or first needs cuDNN.
func prove(device Device) error {
	model, err := newModel("proof", proofGraph(), []string{"x"}, []string{"y"}, device)
	if err != nil {
		return err
	}
	batch := model.NewBatch()
	batch.Resize(1)
	copy(batch.inputs[0], []float32{1, 2, 3, 4})
	err = batch.Run()
	if sumOfSquares := batch.outputs[0][0]; err == nil && sumOfSquares != 30 {
		err = fmt.Errorf("a convolution gave %v and not 30", sumOfSquares)
	}
	return errors.Join(err, model.Close())
}

// proofGraph is an ONNX model that convolves a picture of 2 by 2 with itself. The numbers are the fields' in onnx.proto.
func proofGraph() []byte {
	const irVersion, opset, float = 8, 13, 1
	number := func(field protowire.Number, value uint64) []byte {
		return protowire.AppendVarint(protowire.AppendTag(nil, field, protowire.VarintType), value)
	}
	message := func(field protowire.Number, parts ...[]byte) []byte {
		return protowire.AppendBytes(protowire.AppendTag(nil, field, protowire.BytesType), slices.Concat(parts...))
	}
	text := func(field protowire.Number, value string) []byte { return message(field, []byte(value)) }
	valueInfo := func(field protowire.Number, name string, sizes ...uint64) []byte {
		var dimensions [][]byte
		for _, size := range sizes {
			dimensions = append(dimensions, message(1, number(1, size)))
		}
		tensorType := message(1, number(1, float), message(2, dimensions...))
		return message(field, text(1, name), message(2, tensorType))
	}
	node := message(1, text(1, "x"), text(1, "x"), text(2, "y"), text(4, "Conv"))
	graph := message(7, node, text(2, "proof"), valueInfo(11, "x", 1, 1, 2, 2), valueInfo(12, "y", 1, 1, 1, 1))
	return slices.Concat(number(1, irVersion), graph, message(8, number(2, opset)))
}
