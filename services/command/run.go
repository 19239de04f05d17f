package command

import (
	"context"
	"fmt"

	"signwire/ingest"
	"signwire/internal/bulletin"
	"signwire/internal/rtsp"
	"signwire/services/internal/live"
	"signwire/services/internal/stage"
)

type runCommand struct {
	Source string `arg:"" optional:"" env:"SIGNWIRE_SOURCE" help:"An RTSP address, or a video file to play in a loop. Without one, the test bulletin."`
	liveFlags
}

// Run serves SOURCE as the channel main until ctx is done.
func (c *runCommand) Run(ctx context.Context, out *console) error {
	stages := []string{stage.NameCaptioner, stage.NameTranslator, stage.NameFsdetect, stage.NameTracker, stage.NameIngest}
	if !c.NoScene {
		stages = append(stages, stage.NameScene)
	}
	config, err := c.config(out, stages...)
	if err != nil {
		return err
	}
	config.Channel = "main"
	config.Started = func(address string) { _, _ = fmt.Fprintln(out.stdout, "Watch at", address) }

	source := c.Source
	if source == "" {
		out.log.Info("no source was given, so the test bulletin will play; the first time, it takes a moment to draw")
		path, err := bulletin.Demo().Cached(ctx)
		if err != nil {
			return unlessStopped(ctx, fmt.Errorf("draw the test bulletin: %w", err))
		}
		loop, err := rtsp.ServeLoop(path, "127.0.0.1:0")
		if err != nil {
			return fmt.Errorf("serve the test bulletin: %w", err)
		}
		defer loop.Close()
		source, config.TestSignal = loop.URL(), true
	}
	if config.Source, err = ingest.Open(ctx, source); err != nil {
		return unlessStopped(ctx, err)
	}
	return unlessStopped(ctx, live.Run(ctx, config, out.log))
}
