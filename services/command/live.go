package command

import (
	"context"
	"fmt"
	"slices"

	"signwire/ingest"
	"signwire/ingest/sources"
	"signwire/internal/inference"
	"signwire/services/fleet/registry"
	"signwire/services/live"
	"signwire/services/pipeline"
	"signwire/services/settings"
)

const defaultChannel = "main"

// liveFlags are what run and serve have beside the settings.
type liveFlags struct {
	Config string `env:"SIGNWIRE_CONFIG" placeholder:"FILE" help:"Read the channels from this config file, and again at each SIGHUP."`
	deviceFlag
}

// config joins the flags, the environment and the file, and reads only the secrets that the stages need.
func (f liveFlags) config(out *console, stages ...string) (live.Config, error) {
	read, err := out.settings.WithFile(f.Config, settings.Options{Stages: stages})
	if err != nil {
		return live.Config{}, err
	}
	c := live.Config{
		Stages:   stages,
		Process:  read.Process,
		Declared: registry.Declared{Channels: read.Channels, Defaults: read.Defaults},
		Device:   inference.Device(f.Device),
	}
	if slices.Contains(stages, pipeline.Ingest) || slices.Contains(stages, pipeline.Captioner) {
		c.Authorities, err = ingest.Authorities(c.SourceCA)
		if err != nil {
			return c, err
		}
	}
	return c, c.Check()
}

// declare adds the channel that the command line describes, unless the file's are all that is asked for.
func (f liveFlags) declare(ctx context.Context, out *console, c *live.Config, name, source string) error {
	if f.Config != "" && source == "" {
		if flag := out.settings.MainOnlyFlag(); flag != "" {
			return fmt.Errorf("%s is for the source on the command line: give the file's channels their own", flag)
		}
		return nil
	}
	if declares(*c, name) {
		return fmt.Errorf("%s already has a channel called %s: leave out the source, on the command line or in SIGNWIRE_SOURCE", f.Config, name)
	}
	channel := out.settings.Main
	channel.Name, channel.Source = name, source
	c.Channels = append(c.Channels, channel)
	if !slices.Contains(c.Stages, pipeline.Ingest) {
		return nil
	}
	// A slip in what was just typed stops the process. A file's channel that cannot start is only down.
	_, err := sources.Open(ctx, source, ingest.Options{Stream: channel.VideoStream, Authorities: c.Authorities})
	return err
}

func declares(c live.Config, name string) bool {
	return slices.ContainsFunc(c.Channels, func(channel settings.Channel) bool { return channel.Name == name })
}

// announce says where the console is. A token goes only to a terminal, since anything else is a log.
func announce(out *console, started live.Started) {
	switch {
	case started.Token == "":
		_, _ = fmt.Fprintf(out.stdout, "Operate at %sconsole\n", started.Address)
	case isTerminal(out.stdout):
		_, _ = fmt.Fprintf(out.stdout, "Operate at %sconsole#token=%s\n", started.Address, started.Token)
	default:
		_, _ = fmt.Fprintf(out.stdout, "Operate at %sconsole with the token in %s\n", started.Address, started.TokenFile)
	}
}

// runUntilDrained has the process drain once ctx is done.
func runUntilDrained(ctx context.Context, process live.Config, out *console) error {
	process.Draining = ctx.Done()
	return unlessStopped(ctx, live.Run(context.WithoutCancel(ctx), process, out.log))
}

// unlessStopped drops the error of a service that was asked to stop, such as that of a start cut short.
func unlessStopped(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil
	}
	return err
}
