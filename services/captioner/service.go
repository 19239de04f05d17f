package captioner

import (
	"context"
	"crypto/x509"
	"fmt"
	"sync/atomic"

	"signwire/captioner"
	"signwire/captioner/broadcast"
	"signwire/services/captioner/channel"
	"signwire/services/fleet/registry"
	"signwire/services/pipeline"
	"signwire/services/settings"
	"signwire/services/stage"
	"signwire/services/telemetry"
	"signwire/services/web"
	"signwire/translator/spelled"
)

// Open returns the service, which puts each channel on a site. The lexicon knows the swear words, and authorities
// vouch for the servers that outputs go to.
func Open(site *web.Site, tracer telemetry.Tracer, lexicon *spelled.Lexicon, authorities *x509.CertPool) stage.Service {
	// A new viewer token puts out those who hold the old one, and a scene stage that is switched off must not be missed.
	basis := func(c registry.Channel) any {
		return [...]any{c.TokenDigest(), c.Temporary, c.Pushed, c.NoScene, c.Corrections, c.SecretErrs["outputs"] != nil}
	}
	return stage.Service{Basis: basis, Begin: func(c registry.Channel, runner stage.Runner) stage.Work {
		w := runner.Wiring()
		air := channel.New(w.Bus, site.Media, w.Metrics)
		var current atomic.Pointer[settings.Channel]
		update := func(now settings.Channel) {
			current.Store(&now)
			air.OnAir.KeepPrivate(now.Protection.PrivateUntil(now.TokenDigest()))
			air.Govern(captioner.Policy{Delay: now.Delay, Approval: now.Approval, Threshold: now.Threshold})
			air.Outputs.Configure(broadcast.Settings{
				Addresses: now.Outputs, TeletextPage: now.TeletextPage, Delayed: now.Delay > 0, Authorities: authorities,
			})
		}
		update(c.Channel)
		remove := site.Add(air, func() settings.Channel { return *current.Load() })
		leased := func(ctx context.Context, run stage.Func) {
			run = RecordingCorrections(c.Corrections, run)
			runner.Leased(ctx, func(ctx context.Context, w stage.Wiring) error {
				if err := c.SecretErrs["outputs"]; err != nil {
					w.Shortfall = fmt.Errorf("the outputs that the API set cannot be read: %w", err)
				}
				return run(ctx, w)
			}, func(ctx context.Context, _ stage.Wiring) error {
				air.Outputs.StandBy(ctx)
				return nil
			})
		}
		return stage.Work{Update: update, Withdraw: remove, Run: func(ctx context.Context) {
			defer w.Health.Forget(c.Name, pipeline.Scene)
			defer air.Close()
			runner.Always(ctx, func(ctx context.Context, w stage.Wiring) error { return Run(ctx, w, air, tracer, lexicon, leased) })
		}}
	}}
}
