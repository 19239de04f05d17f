package command

import (
	"context"
	"fmt"

	"signwire/ingest/rtsp"
	"signwire/services/bulletin"
	"signwire/services/live"
	"signwire/services/pipeline"
	"signwire/services/settings"
)

type runCommand struct {
	Source string `arg:"" optional:"" env:"SIGNWIRE_SOURCE" help:"A feed's address, or a video file to play in a loop. Without one or --config, the test bulletin."`
	liveFlags
}

func (*runCommand) takes(settings.Setting) bool { return true }

// Run serves the file's channels, and SOURCE as the channel main, until ctx is done.
func (c *runCommand) Run(ctx context.Context, out *console) error {
	config, err := c.config(out, pipeline.Names()...)
	if err != nil {
		return err
	}
	reload := reloader{flags: c.liveFlags, out: out, first: config}
	config.Store.Config, config.Store.Source = c.Config, c.Source
	config.Store.Channels = map[string]string{}
	for _, channel := range config.Channels {
		config.Store.Channels[channel.Name] = channel.Source
	}
	config.Started = func(started live.Started) {
		_, _ = fmt.Fprintln(out.stdout, "Watch at", started.Address)
		announce(out, started)
	}

	source, testSignal := c.Source, c.Source == "" && c.Config == ""
	if testSignal {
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
		source = loop.URL()
	}
	if err := c.declare(ctx, out, &config, defaultChannel, source); err != nil {
		return unlessStopped(ctx, err)
	}
	if testSignal {
		config.Channels[0].TestSignal = true
	}
	config.Reloads = reload.follow(ctx, config)
	return runUntilDrained(ctx, config, out)
}
