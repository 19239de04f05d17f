package command

import (
	"context"
	"errors"
	"fmt"

	"signwire/ingest"
	"signwire/services/internal/live"
	"signwire/services/internal/stage"
)

type serveCommand struct {
	Stage   string `arg:"" enum:"ingest,tracker,fsdetect,scene,translator,captioner" help:"One of ${enum}."`
	NATS    string `name:"nats" default:"nats://127.0.0.1:4222" env:"SIGNWIRE_NATS" placeholder:"URL" help:"The NATS servers, separated by commas. They need JetStream (default: ${default})."`
	Channel string `default:"main" env:"SIGNWIRE_CHANNEL" placeholder:"NAME" help:"The channel to work on (default: ${default})."`
	Source  string `env:"SIGNWIRE_SOURCE" placeholder:"SOURCE" help:"For ingest: an RTSP address, or a video file to play in a loop."`
	liveFlags
}

// Validate is called by kong.
func (c *serveCommand) Validate() error {
	if c.Stage == stage.NameIngest && c.Source == "" {
		return errors.New("ingest needs --source, an RTSP address or a video file")
	}
	if c.Stage == stage.NameScene && c.NoScene {
		return errors.New("--no-scene leaves the scene stage nothing to do: to go without scene words, do not start it")
	}
	if c.NATS == "" {
		return errors.New("--nats needs the address of a NATS server")
	}
	return nil
}

// Run serves one stage of one channel until ctx is done.
func (c *serveCommand) Run(ctx context.Context, out *console) error {
	config, err := c.config(out, c.Stage)
	if err != nil {
		return err
	}
	config.Channel, config.NATS = c.Channel, c.NATS
	config.Started = func(address string) { _, _ = fmt.Fprintln(out.stdout, "Serving", c.Stage, "at", address) }
	// Only the captioner has a page. The others take any free port, so that all of them can share a machine.
	if c.Listen == "" && c.Stage != stage.NameCaptioner {
		config.Listen = "127.0.0.1:0"
	}
	if c.Stage == stage.NameIngest {
		if config.Source, err = ingest.Open(ctx, c.Source); err != nil {
			return unlessStopped(ctx, err)
		}
	}
	return unlessStopped(ctx, live.Run(ctx, config, out.log))
}
