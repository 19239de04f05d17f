package command

import (
	"cmp"
	"context"
	"net/netip"
	"slices"

	"signwire/internal/inference"
	"signwire/services/internal/live"
	"signwire/services/internal/stage"
)

const defaultListen = "127.0.0.1:8080"

// liveFlags are shared by run and serve.
type liveFlags struct {
	Listen    string     `env:"SIGNWIRE_LISTEN" placeholder:"HOST:PORT" help:"Where HTTP is served (default: 127.0.0.1:8080 for the page, and otherwise any free port)."`
	MediaPort uint16     `env:"SIGNWIRE_MEDIA_PORT" placeholder:"PORT" help:"The UDP and TCP port for viewers' video (default: any free port)."`
	PublicIP  netip.Addr `name:"public-ip" env:"SIGNWIRE_PUBLIC_IP" placeholder:"ADDRESS" help:"Where viewers reach the media port, when this machine is behind NAT."`
	readingFlags
}

func (f liveFlags) config(console *console, stages ...string) (config live.Config, err error) {
	config = live.Config{
		Stages: stages, Listen: cmp.Or(f.Listen, defaultListen), MediaPort: f.MediaPort, PublicIP: f.PublicIP,
		Device: inference.Device(f.Device), Region: f.Region.box,
	}
	if slices.Contains(stages, stage.NameTranslator) {
		config.Translation, err = f.translation(console)
	}
	return config, err
}

// unlessStopped drops the error of a service that was asked to stop, such as that of a start cut short.
func unlessStopped(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil
	}
	return err
}
