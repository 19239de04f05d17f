package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"signwire/services/live"
	"signwire/services/pipeline"
	"signwire/services/settings"
)

const defaultNATS = "nats://127.0.0.1:4222"

type serveCommand struct {
	Stage   string `arg:"" enum:"${stages}" help:"One of ${enum}."`
	Channel string `env:"SIGNWIRE_CHANNEL" placeholder:"NAME" help:"Work on this channel alone. Without a file, also give this name to the channel of the flags, in place of main."`
	Source  string `env:"SIGNWIRE_SOURCE" placeholder:"SOURCE" help:"Give ingest a feed's address, or a video file to play in a loop."`
	liveFlags
}

func (*serveCommand) takes(s settings.Setting) bool { return !s.Is("store") }

// Validate is called by kong.
func (c *serveCommand) Validate() error {
	if c.Stage == pipeline.Ingest && c.Source == "" && c.Config == "" {
		return errors.New("ingest needs --source, a feed's address or a video file, or else --config")
	}
	if c.Channel != "" {
		return settings.CheckName(c.Channel)
	}
	return nil
}

// Run serves one stage until ctx is done.
func (c *serveCommand) Run(ctx context.Context, out *console) error {
	if c.Stage == pipeline.Scene && out.settings.Main.NoScene && c.Config == "" {
		return errors.New("--no-scene leaves the scene stage nothing to do: to go without scene words, do not start it")
	}
	process, err := c.config(out, c.Stage)
	if err != nil {
		return err
	}
	reload := reloader{flags: c.liveFlags, out: out, first: process}
	process.Only, process.NATS = c.Channel, cmp.Or(process.NATS, defaultNATS)
	process.Started = func(started live.Started) {
		_, _ = fmt.Fprintln(out.stdout, "Serving", c.Stage, "at", started.Address)
		if c.Stage == pipeline.Captioner {
			announce(out, started)
		}
	}
	if err := c.declare(ctx, out, &process, cmp.Or(c.Channel, defaultChannel), c.Source); err != nil {
		return unlessStopped(ctx, err)
	}
	if c.Channel != "" && !declares(process, c.Channel) {
		out.log.Warn("the file has no such channel, so there is nothing to do until the API adds it", "channel", c.Channel)
	}
	process.Reloads = reload.follow(ctx, process)
	return runUntilDrained(ctx, process, out)
}
