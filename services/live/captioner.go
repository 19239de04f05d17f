package live

import (
	"context"
	"net"
	"net/netip"
	"sync/atomic"

	"signwire/captioner"
	"signwire/captioner/whep"
	captionerservice "signwire/services/captioner"
	"signwire/services/fleet/registry"
	"signwire/services/pipeline"
	"signwire/services/settings"
	"signwire/services/stage"
	"signwire/services/telemetry"
	"signwire/services/web"
)

const mostViewers = 1000

func (p *process) captioner(ctx context.Context) (role, error) {
	words, err := p.openWords()
	if err != nil {
		return role{}, err
	}
	lexicon, err := words.Lexicon()
	if err != nil {
		return role{}, err
	}
	tracer, err := telemetry.NewTracer(ctx, p.metrics.Replica(), p.log)
	if err != nil {
		return role{}, err
	}
	p.closers = append(p.closers, func() error {
		tracer.Close()
		return nil
	})
	// Media is offered on the same addresses as the page, so that loopback stays loopback.
	host := p.listener.Addr().(*net.TCPAddr).AddrPort().Addr().Unmap()
	p.site.Media, err = whep.Listen(whep.Config{Listen: netip.AddrPortFrom(host, p.config.MediaPort), PublicIP: p.config.PublicIP, MostViewers: mostViewers})
	if err != nil {
		return role{}, err
	}
	p.closers = append(p.closers, p.site.Media.Close)

	// A new viewer token puts out those who hold the old one, and a scene stage that is switched off must not be missed.
	basis := func(c registry.Channel) any {
		return [...]any{c.TokenDigest(), c.Temporary, c.Pushed, c.NoScene, c.Corrections}
	}
	return role{name: pipeline.Captioner, basis: basis, begin: func(c registry.Channel) work {
		w := p.wiring(c.Name)
		air := web.NewChannel(w.Bus, p.site.Media, p.metrics)
		var current atomic.Pointer[settings.Channel]
		update := func(now settings.Channel) {
			current.Store(&now)
			air.KeepPrivate(now.Protection.PrivateUntil(now.TokenDigest()))
			air.Govern(captioner.Policy{Delay: now.Delay, Approval: now.Approval, Threshold: now.Threshold})
		}
		update(c.Channel)
		remove := p.site.Add(air, func() settings.Channel { return *current.Load() })
		return work{update: update, withdraw: remove, run: func(ctx context.Context) {
			defer p.site.Health.Forget(c.Name, pipeline.Scene)
			defer air.Close()
			leased := func(ctx context.Context, run func(context.Context, stage.Wiring) error) {
				p.leased(ctx, c.Name, pipeline.Captioner, captionerservice.RecordingCorrections(c.Corrections, run))
			}
			p.persist(ctx, w, pipeline.Captioner, func(ctx context.Context, w stage.Wiring) error {
				return captionerservice.Run(ctx, w, air, tracer, lexicon, leased)
			})
		}}
	}}, nil
}
