package command

import (
	"context"
	"errors"
	"fmt"

	"signwire/internal/inference"
	"signwire/internal/overlay"
	"signwire/services/offline"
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
	options := offline.Options{Format: offline.Format(c.Format), Region: c.Region.Box(), Scene: !c.NoScene, Overlay: c.Overlay}
	settings, err := c.translation(console)
	if err != nil {
		return err
	}
	pack, err := c.Packs.Find(c.Pack)
	if err != nil {
		return err
	}
	reporter := newCaptionReporter(console.stderr)
	defer reporter.clear()

	var runtime *inference.Runtime
	load := func() (loaded offline.Models, err error) {
		reporter.clear()
		if runtime, err = c.openRuntime(console); err != nil {
			return loaded, err
		}
		return offline.LoadModels(runtime, pack, settings, console.log)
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
