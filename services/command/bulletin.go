package command

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"signwire/internal/bulletin"
	"signwire/internal/rtsp"
)

type bulletinCommand struct {
	Words  []string `arg:"" optional:"" name:"word" help:"Words to spell, in the letters A to Z. Without any, it spells the demo's words."`
	Out    string   `placeholder:"FILE.mp4" help:"Write the bulletin to this file."`
	Listen string   `placeholder:"HOST:PORT" help:"Serve the bulletin in a loop over RTSP, such as on 127.0.0.1:8554."`
}

// Validate is called by kong.
func (c *bulletinCommand) Validate() error {
	if c.Out == "" && c.Listen == "" {
		return errors.New("give --out FILE.mp4, --listen HOST:PORT or both")
	}
	return nil
}

// Run prints the known answer, one JSON object a word, and then serves the bulletin if it was asked to.
func (c *bulletinCommand) Run(ctx context.Context, out *console) error {
	words, path := c.Words, c.Out
	if len(words) == 0 {
		words = bulletin.DefaultWords()
	}
	if path == "" {
		dir, err := os.MkdirTemp("", "signwire-bulletin-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		path = filepath.Join(dir, "bulletin.mp4")
	}
	answer, err := bulletin.Render(ctx, words, path)
	if err != nil {
		return err
	}
	for _, word := range answer {
		line := map[string]any{"letters": word.Letters, "start": float64(word.Start.Milliseconds()) / 1000, "end": float64(word.End.Milliseconds()) / 1000}
		if err := json.NewEncoder(out.stdout).Encode(line); err != nil {
			return err
		}
	}
	if c.Listen == "" {
		return nil
	}
	loop, err := rtsp.ServeLoop(path, c.Listen)
	if err != nil {
		return fmt.Errorf("serve the bulletin: %w", err)
	}
	defer loop.Close()
	out.log.Info("serving the test bulletin", "url", loop.URL())
	<-ctx.Done()
	return nil
}
