package live

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"log/slog"
	"net"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"signwire/internal/bus"
	"signwire/internal/inference"
	"signwire/services/fleet/fleetstatus"
	"signwire/services/fleet/lease"
	"signwire/services/fleet/registry"
	"signwire/services/health"
	"signwire/services/ingest"
	"signwire/services/pipeline"
	"signwire/services/settings"
	"signwire/services/stage"
	"signwire/services/telemetry"
	"signwire/services/translator/translation"
	"signwire/services/web"
)

// Config says what a process does. A stage ignores the settings of the others.
type Config struct {
	// By their names in package pipeline, and in its order.
	Stages []string
	registry.Declared
	settings.Process
	// Once Draining is closed, the process has the time Drain to hand over its channels and viewers, and then stops.
	Draining <-chan struct{}
	// Each list from Reloads replaces the declared channels.
	Reloads <-chan []settings.Channel

	// Whom to trust for sources and outputs over TLS. Nil means the system's.
	Authorities *x509.CertPool
	Device      inference.Device

	// Called once everything has started.
	Started func(Started)
}

func (c Config) busOptions() bus.Options {
	return bus.Options{Addresses: c.NATS, Files: c.NATSFiles, Keep: c.Store.Keep, ShortenKeep: c.Store.ShortenKeep, Copies: c.NATSReplicas}
}

// Started is what the user needs to know of a running process.
type Started struct {
	// The page's address, ending in a slash.
	Address string
	// The operator's token and the file that holds it, if the process made one.
	Token, TokenFile string
}

// Run runs the stages on every channel that it gets the lease of, until ctx is done or it has drained. It returns once
// all of them have stopped.
func Run(ctx context.Context, config Config, log *slog.Logger) (err error) {
	config.Replica = cmp.Or(config.Replica, usualReplica())
	p := &process{config: config, log: log, metrics: telemetry.NewMetrics(), keepers: map[string]*lease.Keeper{}, caches: map[string]stage.ModelCache{}}
	p.metrics.SetReplica(config.Replica)
	defer func() { err = errors.Join(err, p.close()) }()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	running := make(chan struct{})
	go p.drainAndStop(ctx, running, stop)
	started, err := p.open()
	if err != nil {
		return err
	}
	declared := config.Declared
	declared.ServesViewers = !p.site.OperationsOnly
	declared.Keys, err = p.keys()
	if err != nil {
		return err
	}
	roles, err := p.openStages(ctx)
	if err != nil {
		return err
	}

	group, ctx := errgroup.WithContext(ctx)
	stages := newSupervisor(ctx, roles, p.forget)
	list := registry.New(p.bus, declared, stages.apply, log)
	p.site.Registry, p.site.Health = list, health.New(func() error { return cmp.Or(p.site.Err(), p.bus.Err(), list.Err()) })
	// A lease is given up only once its stage has stopped.
	keeping, release := context.WithCancel(context.WithoutCancel(ctx))
	for _, keeper := range p.keepers {
		group.Go(func() error { return keeper.Run(keeping) })
	}
	for name, models := range p.caches {
		group.Go(func() error { return p.serveTrials(ctx, name, models) })
	}
	list.Read(ctx)
	group.Go(func() error {
		defer release()
		list.Run(ctx)
		stages.wait()
		return nil
	})
	group.Go(func() error { return p.followReloads(ctx, list) })
	group.Go(func() error { return p.site.Serve(ctx, p.listener, log) })
	group.Go(func() error { return p.site.Fleet.Run(ctx, !p.site.OperationsOnly) })
	close(running)
	config.Started(started)
	return group.Wait()
}

func (p *process) followReloads(ctx context.Context, list *registry.Registry) error {
	for {
		select {
		case channels := <-p.config.Reloads:
			list.Declare(channels)
			list.Read(ctx)
			p.log.Info("the config file was reloaded", "channels", len(channels))
		case <-ctx.Done():
			return nil
		}
	}
}

// process holds what the stages of all channels share, and closes it in the reverse of the order in which it was opened.
type process struct {
	config   Config
	log      *slog.Logger
	metrics  *telemetry.Metrics
	listener net.Listener
	bus      *bus.Bus
	keepers  map[string]*lease.Keeper
	caches   map[string]stage.ModelCache
	site     web.Site
	runtime  *inference.Runtime
	shared   *translation.Shared
	closers  []func() error
}

func (p *process) open() (started Started, err error) {
	p.site.Metrics, p.site.OperationsOnly = p.metrics.Handler(), !slices.Contains(p.config.Stages, pipeline.Captioner)
	if err := p.listen(); err != nil {
		return started, err
	}
	if p.config.NATS == "" {
		p.bus, err = bus.Embed(p.config.Store, p.metrics, p.log)
	} else {
		p.bus, err = bus.Join(p.config.busOptions(), p.metrics, p.log)
	}
	if err != nil {
		return started, err
	}
	p.closers = append(p.closers, p.bus.Close)
	p.metrics.Connection(p.bus.Err)
	p.site.TryPack = p.tryPack
	p.site.Peers, p.site.Fleet = p.bus, fleetstatus.New(p.bus, p.metrics, p.config.Stages, time.Now)
	if err := p.bus.Err(); err != nil {
		p.log.Warn("waiting for NATS", "error", err)
	}

	started.Address = p.pageAddress()
	if p.config.OperatorToken == "" && !p.site.OperationsOnly {
		started.Token, started.TokenFile, err = p.makeToken()
	}
	p.site.Access.OperatorToken, p.site.Access.Hosts = cmp.Or(p.config.OperatorToken, started.Token), p.config.Hosts
	return started, err
}

// openStages goes against the flow, so that each stage is listening before the one that feeds it starts.
func (p *process) openStages(ctx context.Context) (roles []role, err error) {
	for _, name := range slices.Backward(p.config.Stages) {
		service, err := p.openService(ctx, name)
		if err != nil {
			return nil, err
		}
		if service.Close != nil {
			p.closers = append(p.closers, service.Close)
		}
		if service.Models != nil {
			// Only the pack that the flags name stops the process. A channel whose own pack is unfit is down until it is mended.
			if err := service.Models.Try(p.config.Defaults.Pack); err != nil {
				return nil, err
			}
			p.caches[name] = service.Models
		}
		p.keepers[name] = p.keeper(name)
		roles = append(roles, p.role(name, service))
	}
	if !p.site.OperationsOnly {
		roles = append(roles, p.role("whip", ingest.OpenPushed()))
	}
	return roles, nil
}

func (p *process) forget(channel string) {
	p.site.Health.Forget(channel)
	p.metrics.Forget(channel)
	for _, models := range p.caches {
		models.Forget(channel)
	}
}

func (p *process) close() (err error) {
	for _, closer := range slices.Backward(p.closers) {
		err = errors.Join(err, closer())
	}
	return err
}
