package live

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"log/slog"
	"net"
	"net/netip"
	"slices"

	"golang.org/x/sync/errgroup"

	"signwire/internal/bus"
	"signwire/internal/inference"
	"signwire/services/internal/config"
	"signwire/services/internal/lineup"
	"signwire/services/internal/stage"
	"signwire/services/internal/telemetry"
	"signwire/services/internal/translation"
	"signwire/services/internal/web"
)

// Config says what a process does. A stage ignores the settings of the others.
type Config struct {
	// By their names in package stage.
	Stages []string
	lineup.Declared
	// The addresses of the NATS servers. Empty embeds one.
	NATS  string
	Store bus.Store

	// HOST:PORT for HTTP.
	Listen          string
	TLSCert, TLSKey string
	Hosts           []string
	// On loopback, one is made if this is empty.
	OperatorToken string
	MediaPort     uint16
	PublicIP      netip.Addr

	// Whom to trust for rtsps:// sources. Nil means the system's.
	Authorities *x509.CertPool
	Device      inference.Device
	// Opens a channel's glossary and dictionary.
	Translation func(config.Channel) (translation.Settings, error)

	// Called once everything has started.
	Started func(Started)
}

// Started is what the user needs to know of a running process.
type Started struct {
	// The page's address, ending in a slash.
	Address string
	// The operator's token and the file that holds it, if the process made one.
	Token, TokenFile string
}

// Run runs the stages on every channel until ctx is done, and returns once all of them have stopped.
func Run(ctx context.Context, config Config, log *slog.Logger) (err error) {
	p := &process{config: config, log: log, metrics: telemetry.NewMetrics()}
	defer func() { err = errors.Join(err, p.close()) }()
	started, err := p.open()
	if err != nil {
		return err
	}
	var roles []role
	for _, name := range config.Stages {
		role, err := p.prepare(ctx, name)
		if err != nil {
			return err
		}
		roles = append(roles, role)
	}
	if !p.site.OperationsOnly {
		roles = append(roles, p.pushedIngest())
	}

	group, ctx := errgroup.WithContext(ctx)
	stages := newSupervisor(ctx, roles, p.forget)
	list := lineup.New(p.bus, config.Declared, stages.apply, log)
	p.site.List, p.site.Health = list, web.NewHealth(func() error { return cmp.Or(p.bus.Err(), list.Err()) })
	list.Read(ctx)
	group.Go(func() error {
		list.Run(ctx)
		stages.wait()
		return nil
	})
	group.Go(func() error { return p.site.Serve(ctx, p.listener, log) })
	config.Started(started)
	return group.Wait()
}

// process holds what the stages of all channels share, and closes it in the reverse of the order in which it was opened.
type process struct {
	config   Config
	log      *slog.Logger
	metrics  *telemetry.Metrics
	listener net.Listener
	bus      *bus.Bus
	site     web.Site
	runtime  *inference.Runtime
	words    *translation.Shared
	closers  []func() error
}

func (p *process) open() (started Started, err error) {
	p.site.Metrics, p.site.OperationsOnly = p.metrics.Handler(), !slices.Contains(p.config.Stages, stage.NameCaptioner)
	if err := p.listen(); err != nil {
		return started, err
	}
	if p.config.NATS == "" {
		p.bus, err = bus.Embed(p.config.Store, p.metrics, p.log)
	} else {
		p.bus, err = bus.Connect(p.config.NATS, p.config.Store.Keep, p.metrics, p.log)
	}
	if err != nil {
		return started, err
	}
	p.closers = append(p.closers, p.bus.Close)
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

func (p *process) wiring(channel string) stage.Wiring {
	part, _ := p.bus.Channel(channel) // The list holds no name that fails.
	return stage.Wiring{Bus: part, Metrics: p.metrics, Health: p.site.Health, Log: p.log}
}

func (p *process) forget(channel string) {
	p.site.Health.Forget(channel)
	p.metrics.Forget(channel)
}

func (p *process) close() (err error) {
	for _, closer := range slices.Backward(p.closers) {
		err = errors.Join(err, closer())
	}
	return err
}
