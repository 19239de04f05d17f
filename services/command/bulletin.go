package command

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"signwire/ingest/rtsp"
	"signwire/services/bulletin"
)

type bulletinCommand struct {
	Sentences []string `arg:"" optional:"" name:"sentence" sep:"none" help:"Sentences to sign, such as \"SAM like school\". A word in capitals, or with no sign, is spelled. Without any, it signs the demo."`
	Out       string   `placeholder:"FILE.mp4" help:"Write the bulletin to this file."`
	Listen    string   `placeholder:"HOST:PORT" help:"Serve the bulletin in a loop over RTSP, such as on 127.0.0.1:8554."`
}

// answerLine is one word of the known answer.
type answerLine struct {
	Letters  string  `json:"letters,omitempty"`
	Gloss    string  `json:"gloss,omitempty"`
	Sentence int     `json:"sentence"`
	Start    float64 `json:"start"`
	End      float64 `json:"end"`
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
	script, path := bulletin.Demo(), c.Out
	if len(c.Sentences) > 0 {
		script = bulletin.Plain(c.Sentences...)
	}
	if path == "" {
		dir, err := os.MkdirTemp("", "signwire-bulletin-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		path = filepath.Join(dir, "bulletin.mp4")
	}
	answer, err := script.Render(ctx, path)
	if err != nil {
		return err
	}
	for _, word := range answer {
		line := answerLine{word.Letters, word.Gloss, word.Sentence, float64(word.Start.Milliseconds()) / 1000, float64(word.End.Milliseconds()) / 1000}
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
