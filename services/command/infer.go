package command

import (
	"context"
	"encoding/json"
	"os"

	"signwire/internal/inference"
	"signwire/services/translator/translation"
)

// inferCommand lets an export hold the product's own runtime to what PyTorch computes.
type inferCommand struct {
	deviceFlag
	Model   string `arg:"" help:"An ONNX file, or the folder of a translation model."`
	Request string `arg:"" help:"A JSON file with the inputs and the outputs' names, or with texts for a translation model to go on from."`
}

type inferRequest struct {
	Inputs []struct {
		Name  string
		Shape []int
		Data  []float32
	}
	Outputs, Texts []string
}

// Run writes a list that has the values of each output, or for each text the log of each next token's chance.
func (c *inferCommand) Run(ctx context.Context, console *console, runtime *inference.Runtime) error {
	var request inferRequest
	text, err := os.ReadFile(c.Request)
	if err == nil {
		err = json.Unmarshal(text, &request)
	}
	if err != nil {
		return err
	}
	infer := c.graph
	if len(request.Texts) > 0 {
		infer = c.language
	}
	answers, err := infer(ctx, runtime, request)
	if err != nil {
		return err
	}
	return json.NewEncoder(console.stdout).Encode(answers)
}

func (c *inferCommand) graph(ctx context.Context, runtime *inference.Runtime, request inferRequest) (answers [][]float32, err error) {
	var names []string
	var inputs []inference.Tensor
	for _, input := range request.Inputs {
		names, inputs = append(names, input.Name), append(inputs, inference.Floats(input.Data, input.Shape...))
	}
	graph, err := runtime.LoadGraph(c.Model, names, request.Outputs)
	if err != nil {
		return nil, err
	}
	outputs, err := graph.Run(ctx, inputs...)
	for _, output := range outputs {
		answers = append(answers, output.Data)
	}
	return answers, err
}

func (c *inferCommand) language(ctx context.Context, runtime *inference.Runtime, request inferRequest) (answers [][]float32, err error) {
	model, err := translation.LoadComposer(runtime, c.Model)
	if err != nil {
		return nil, err
	}
	for _, text := range request.Texts {
		next, err := model.Next(ctx, text)
		if err != nil {
			return nil, err
		}
		answers = append(answers, next)
	}
	return answers, nil
}
