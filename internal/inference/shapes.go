package inference

import (
	"fmt"
	"slices"

	ort "github.com/yalue/onnxruntime_go"
	"google.golang.org/protobuf/encoding/protowire"
)

// The numbers of the fields in onnx.proto that lead from a model to the type of an input or output.
const (
	modelGraph                    = 7
	graphInput, graphOutput       = 11, 12
	valueName, valueType          = 1, 2
	typeTensor                    = 1
	tensorKind, tensorShape       = 1, 2
	shapeDimension, dimensionSize = 1, 1
)

// rowShapes gives the shape of one row of some of a model's inputs or outputs. It reads the file itself, because
// ONNX Runtime's binding would load the whole model a second time to say.
func rowShapes(model []byte, side protowire.Number, names []string) ([]ort.Shape, error) {
	declared := fields(field(model, modelGraph), side)
	shapes := make([]ort.Shape, len(names))
	for i, name := range names {
		at := slices.IndexFunc(declared, func(value []byte) bool { return string(field(value, valueName)) == name })
		if at < 0 {
			return nil, fmt.Errorf("it has no tensor %q", name)
		}
		tensor := field(field(declared[at], valueType), typeTensor)
		var sizes ort.Shape
		for _, dimension := range fields(field(tensor, tensorShape), shapeDimension) {
			sizes = append(sizes, numberIn(dimension, dimensionSize))
		}
		if numberIn(tensor, tensorKind) != ort.TensorElementDataTypeFloat || len(sizes) < 2 || slices.Min(sizes[1:]) < 1 {
			return nil, fmt.Errorf("tensor %q is not a batch of float32 rows of a fixed size", name)
		}
		shapes[i] = sizes[1:]
	}
	return shapes, nil
}

// fields gives each value of a message's field: a string's or message's bytes, or a number as it is encoded.
// It stops where the message is damaged.
func fields(message []byte, wanted protowire.Number) (values [][]byte) {
	for len(message) > 0 {
		number, kind, length := protowire.ConsumeField(message)
		if length < 0 {
			break
		}
		_, _, tagLength := protowire.ConsumeTag(message)
		value := message[tagLength:length]
		message = message[length:]
		if kind == protowire.BytesType {
			value, _ = protowire.ConsumeBytes(value)
		}
		if number == wanted {
			values = append(values, value)
		}
	}
	return values
}

// field is the last of [fields], or nil.
func field(message []byte, wanted protowire.Number) []byte {
	values := fields(message, wanted)
	if len(values) == 0 {
		return nil
	}
	return values[len(values)-1]
}

// numberIn is 0 if the field is missing, as the size of an open dimension is.
func numberIn(message []byte, wanted protowire.Number) int64 {
	value, _ := protowire.ConsumeVarint(field(message, wanted))
	return int64(value)
}
