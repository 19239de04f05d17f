package live

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"slices"

	"golang.org/x/sync/errgroup"

	"signwire/ingest"
	"signwire/internal/bus"
	"signwire/internal/inference"
	pb "signwire/proto/signwire/v1"
	"signwire/services/internal/stage"
	"signwire/services/internal/telemetry"
	"signwire/services/internal/translation"
	"signwire/services/internal/web"
)

// Config says what a process does. A stage ignores the settings of the others.
type Config struct {
	// By their names in package stage.
	Stages  []string
	Channel string
	// The addresses of the NATS servers. Empty embeds one.
	NATS string
	// HOST:PORT for HTTP.
	Listen string

	Source     ingest.Source
	TestSignal bool

	Device      inference.Device
	Region      *pb.Box
	Translation translation.Settings

	MediaPort uint16
	PublicIP  netip.Addr

	// Called with the page's address once everything has started.
	Started func(address string)
}

// Run runs the stages until ctx is done, and returns once all of them have stopped.
func Run(ctx context.Context, config Config, log *slog.Logger) (err error) {
	p := &process{config: config}
	defer func() { err = errors.Join(err, p.close()) }()
	if err := p.open(ctx, log); err != nil {
		return err
	}
	var services []service
	for _, name := range config.Stages {
		run, err := p.prepare(ctx, name)
		if err != nil {
			return err
		}
		services = append(services, run)
	}

	group, ctx := errgroup.WithContext(ctx)
	for _, run := range services {
		group.Go(func() error { return run(ctx) })
	}
	group.Go(func() error { return p.site.Serve(ctx, p.listener, log) })
	config.Started(pageAddress(p.listener))
	return group.Wait()
}

// process holds what the stages share, and closes it in the reverse of the order in which it was opened.
type process struct {
	config   Config
	listener *net.TCPListener
	wiring   stage.Wiring
	site     web.Site
	runtime  *inference.Runtime
	closers  []func() error
}

func (p *process) open(ctx context.Context, log *slog.Logger) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", p.config.Listen)
	if err != nil {
		return fmt.Errorf("%w: choose another address with --listen HOST:PORT", err)
	}
	p.listener = listener.(*net.TCPListener)
	p.closers = append(p.closers, func() error {
		_ = listener.Close() // The server has closed it, if it ever ran.
		return nil
	})

	metrics := telemetry.NewMetrics()
	var connection *bus.Bus
	if p.config.NATS == "" {
		connection, err = bus.Embed(metrics, log)
	} else {
		connection, err = bus.Connect(p.config.NATS, metrics, log)
	}
	if err != nil {
		return err
	}
	p.closers = append(p.closers, connection.Close)
	if err := connection.Err(); err != nil {
		log.Warn("waiting for NATS", "error", err)
	}

	channel, err := connection.Channel(p.config.Channel)
	p.site = web.Site{Health: web.NewHealth(connection.Err), Metrics: metrics.Handler()}
	p.wiring = stage.Wiring{Bus: channel, Metrics: metrics, Health: p.site.Health, Log: log}
	return err
}

func (p *process) close() (err error) {
	for _, closer := range slices.Backward(p.closers) {
		err = errors.Join(err, closer())
	}
	return err
}

// pageAddress is one that works from this machine.
func pageAddress(listener *net.TCPListener) string {
	address := *listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return "http://" + address.String() + "/"
}
