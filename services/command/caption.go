package command

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"signwire/internal/inference"
	"signwire/internal/overlay"
	"signwire/services/offline"
	"signwire/translator"
)

// captionCommand captions files as fast as it can.
type captionCommand struct {
	Videos []string `arg:"" name:"video" sep:"none" help:"Any files that ffmpeg can read."`
	Format string   `enum:"vtt,srt,jsonl" default:"vtt" help:"What to write to standard output: vtt, srt or jsonl."`
	readingFlags
	Overlay string `placeholder:"OUT.mp4" help:"Also write a copy of the video that shows the people found, the signer's skeleton and the letters read."`
}

// Validate is called by kong, so that these count as mistakes of usage.
func (c *captionCommand) Validate() error {
	switch {
	case c.Overlay == "" || len(c.Videos) == 0:
		return nil
	case len(c.Videos) > 1:
		return fmt.Errorf("--overlay draws one video, and %d were given", len(c.Videos))
	default:
		return overlay.CheckPaths(c.Videos[0], c.Overlay)
	}
}

func (c *captionCommand) Run(ctx context.Context, console *console) (err error) {
	options := offline.Options{Format: offline.Format(c.Format), Region: c.Region.box, Overlay: c.Overlay}
	if c.Glossary != "" {
		if options.Glossary, err = translator.OpenGlossary(c.Glossary); err != nil {
			return err
		}
	}
	reporter := newCaptionReporter(console.stderr)
	defer reporter.clear()

	var runtime *inference.Runtime
	load := func() (loaded offline.Models, err error) {
		reporter.clear()
		runtime, loaded, err = loadCaptionModels(inference.Device(c.Device), console.log)
		return loaded, err
	}
	err = offline.Caption(ctx, reporter.above(console.stdout), c.Videos, load, options, reporter)
	if runtime != nil {
		err = errors.Join(err, runtime.Close())
	}
	if err == nil && reporter.failed {
		return errReported
	}
	return err
}

// loadCaptionModels may return a runtime to close beside an error. Closing it frees the models.
func loadCaptionModels(device inference.Device, log *slog.Logger) (runtime *inference.Runtime, loaded offline.Models, err error) {
	assets, err := inference.AssetsDir()
	if err != nil {
		return nil, loaded, err
	}
	if runtime, err = inference.Open(assets, device, log); err != nil {
		return nil, loaded, err
	}
	loaded, err = offline.LoadModels(runtime, assets)
	return runtime, loaded, err
}
