package live

import (
	"context"
	"fmt"
	"net"
	"net/netip"

	"signwire/captioner/whep"
	"signwire/internal/inference"
	"signwire/services/captioner"
	"signwire/services/fsdetect"
	"signwire/services/ingest"
	"signwire/services/pipeline"
	"signwire/services/scene"
	"signwire/services/stage"
	"signwire/services/telemetry"
	"signwire/services/tracker"
	"signwire/services/translator"
	"signwire/services/translator/translation"
)

const maxViewers = 1000

// openService gives a stage's service what it needs of the process.
func (p *process) openService(ctx context.Context, name string) (stage.Service, error) {
	switch name {
	case pipeline.Ingest:
		return ingest.Open(p.config.Authorities), nil
	case pipeline.Captioner:
		return p.openCaptioner(ctx)
	}
	if err := p.openRuntime(); err != nil {
		return stage.Service{}, err
	}
	switch name {
	case pipeline.Tracker:
		return tracker.Open(p.runtime)
	case pipeline.Fsdetect:
		return fsdetect.Open(p.runtime, p.config.Packs), nil
	case pipeline.Scene:
		return scene.Open(p.runtime), nil
	case pipeline.Translator:
		return translator.Open(translator.Config{
			Runtime: p.runtime, Shared: p.words(p.runtime.Assets()), Process: p.config.Process, Declared: p.config.Declared, Log: p.log,
		})
	}
	return stage.Service{}, fmt.Errorf("there is no stage called %q", name)
}

func (p *process) openCaptioner(ctx context.Context) (stage.Service, error) {
	assets, err := inference.AssetsDir()
	if err != nil {
		return stage.Service{}, err
	}
	lexicon, err := p.words(assets).Lexicon()
	if err != nil {
		return stage.Service{}, err
	}
	tracer, err := telemetry.NewTracer(ctx, p.metrics.Replica(), p.log)
	if err != nil {
		return stage.Service{}, err
	}
	p.closers = append(p.closers, func() error {
		tracer.Close()
		return nil
	})
	// Media is offered on the same addresses as the page, so that loopback stays loopback.
	host := p.listener.Addr().(*net.TCPAddr).AddrPort().Addr().Unmap()
	p.site.Media, err = whep.Listen(whep.Config{Listen: netip.AddrPortFrom(host, p.config.MediaPort), PublicIP: p.config.PublicIP, MaxViewers: maxViewers})
	if err != nil {
		return stage.Service{}, err
	}
	p.closers = append(p.closers, p.site.Media.Close)
	return captioner.Open(&p.site, tracer, lexicon, p.config.Authorities), nil
}

// words lets the translator and the captioner of one process share the word lists.
func (p *process) words(assets string) *translation.Shared {
	if p.shared == nil {
		p.shared = translation.NewShared(assets, p.log)
	}
	return p.shared
}

func (p *process) openRuntime() error {
	if p.runtime != nil {
		return nil
	}
	assets, err := inference.AssetsDir()
	if err != nil {
		return err
	}
	p.runtime, err = inference.Open(assets, p.config.Device, p.log)
	if err != nil {
		return err
	}
	p.closers = append(p.closers, p.runtime.Close)
	return nil
}
