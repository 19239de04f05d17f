package command

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	"signwire/internal/inference"
	"signwire/services/translator/translation"
	"signwire/translator/english"
)

// translateCommand lets the figures measure a pack with the product's own decoding.
type translateCommand struct {
	deviceFlag
	Input string `arg:"" help:"A file with one sentence's input on each line, as JSON."`
	Pack  string `required:"" placeholder:"DIR" help:"The translation pack to compose with."`
	Fits  bool   `help:"Write how well each candidate fits its sentence, in place of the draft."`
}

// Run writes one answer for each line.
func (c *translateCommand) Run(ctx context.Context, console *console, runtime *inference.Runtime) error {
	file, err := os.Open(c.Input)
	if err != nil {
		return err
	}
	defer file.Close()
	model, err := translation.LoadComposer(runtime, c.Pack)
	if err != nil {
		return err
	}
	in, out := json.NewDecoder(file), json.NewEncoder(console.stdout)
	in.DisallowUnknownFields()
	for line := 1; in.More(); line++ {
		var input english.Input
		var answer any
		err = in.Decode(&input)
		switch {
		case err != nil:
		case c.Fits:
			answer, err = model.Fits(ctx, input)
		default:
			answer, err = model.Compose(ctx, input)
		}
		if err == nil {
			err = out.Encode(answer)
		}
		if err != nil {
			return fmt.Errorf("%s, line %d: %w", c.Input, line, err)
		}
	}
	return nil
}
