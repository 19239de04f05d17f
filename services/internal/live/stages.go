package live

import (
	"context"
	"fmt"
	"net"
	"net/netip"

	"signwire/fsdetect"
	"signwire/internal/inference"
	"signwire/internal/whep"
	"signwire/models"
	"signwire/services/internal/stage"
	"signwire/services/internal/telemetry"
	"signwire/services/internal/translation"
	"signwire/services/internal/web"
	"signwire/tracker"
	"signwire/translator/scene"
)

const mostViewers = 1000

// service is a stage that is ready to run.
type service func(context.Context) error

// prepare loads what a stage needs, so that what it cannot do without, or a bad setting, stops the process before anything starts.
func (p *process) prepare(ctx context.Context, name string) (service, error) {
	switch name {
	case stage.NameIngest:
		return func(ctx context.Context) error {
			return stage.Ingest(ctx, p.wiring, p.config.Source, p.config.TestSignal)
		}, nil
	case stage.NameTracker:
		return p.tracker()
	case stage.NameFsdetect:
		return p.fsdetect()
	case stage.NameScene:
		return p.scene()
	case stage.NameTranslator:
		return p.translator()
	case stage.NameCaptioner:
		return p.captioner(ctx)
	}
	return nil, fmt.Errorf("there is no stage called %q", name)
}

func (p *process) tracker() (service, error) {
	if err := p.openRuntime(); err != nil {
		return nil, err
	}
	loaded, err := tracker.LoadModels(p.runtime)
	if err != nil {
		return nil, err
	}
	p.closers = append(p.closers, loaded.Close)
	return func(ctx context.Context) error {
		return stage.Tracker(ctx, p.wiring, loaded, tracker.Options{Region: p.config.Region})
	}, nil
}

func (p *process) fsdetect() (service, error) {
	if err := p.openRuntime(); err != nil {
		return nil, err
	}
	model, err := fsdetect.LoadModel(p.runtime, models.Fingerspelling())
	if err != nil {
		return nil, err
	}
	p.closers = append(p.closers, model.Close)
	return func(ctx context.Context) error { return stage.Fsdetect(ctx, p.wiring, model) }, nil
}

func (p *process) scene() (service, error) {
	if err := p.openRuntime(); err != nil {
		return nil, err
	}
	return func(ctx context.Context) error { return stage.Scene(ctx, p.wiring, scene.NewModels(p.runtime)) }, nil
}

func (p *process) translator() (service, error) {
	if err := p.openRuntime(); err != nil {
		return nil, err
	}
	parts, err := translation.Load(p.runtime, p.config.Translation, p.wiring.Log)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context) error { return stage.Translator(ctx, p.wiring, parts) }, nil
}

func (p *process) captioner(ctx context.Context) (service, error) {
	tracer, err := telemetry.NewTracer(ctx, p.wiring.Log)
	if err != nil {
		return nil, err
	}
	p.closers = append(p.closers, func() error {
		tracer.Close()
		return nil
	})
	// Media is offered on the same addresses as the page, so that loopback stays loopback.
	host := p.listener.Addr().(*net.TCPAddr).AddrPort().Addr().Unmap()
	media, err := whep.Listen(whep.Config{Listen: netip.AddrPortFrom(host, p.config.MediaPort), PublicIP: p.config.PublicIP, MostViewers: mostViewers})
	if err != nil {
		return nil, err
	}
	p.closers = append(p.closers, media.Close)
	air := web.NewChannel(p.wiring.Bus, media, p.wiring.Metrics)
	p.site.Channels = append(p.site.Channels, air)
	return func(ctx context.Context) error { return stage.Captioner(ctx, p.wiring, air, tracer) }, nil
}

func (p *process) openRuntime() error {
	if p.runtime != nil {
		return nil
	}
	assets, err := inference.AssetsDir()
	if err != nil {
		return err
	}
	if p.runtime, err = inference.Open(assets, p.config.Device, p.wiring.Log); err != nil {
		return err
	}
	p.closers = append(p.closers, p.runtime.Close)
	return nil
}
