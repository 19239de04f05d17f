package ingest

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"

	"signwire/ingest"
	"signwire/ingest/sources"
	"signwire/services/fleet/registry"
	"signwire/services/stage"
)

// Open returns the service that reads each channel's source. authorities are as in [ingest.Options].
func Open(authorities *x509.CertPool) stage.Service {
	basis := func(c registry.Channel) any {
		if c.Temporary {
			return nil
		}
		return [...]any{c.Source, c.VideoStream}
	}
	return stage.Service{Basis: basis, Begin: func(c registry.Channel, runner stage.Runner) stage.Work {
		ingester := NewIngester(func(ctx context.Context) (ingest.Source, error) {
			if err := c.SecretErrs["source"]; err != nil {
				return nil, fmt.Errorf("the source that the API set cannot be read: %w", err)
			}
			if c.Source == "" {
				return nil, errors.New("the channel has no source: give it one in the file or through the API")
			}
			return sources.Open(ctx, c.Source, ingest.Options{Stream: c.VideoStream, Authorities: authorities})
		}, c.TestSignal)
		delay := stage.NewDelay(c.Channel)
		return stage.Work{Update: delay.Update, Run: func(ctx context.Context) {
			runner.Leased(ctx, delay.Wire(ingester.Run), delay.Wire(ingester.StandBy))
		}}
	}}
}

// OpenPushed returns the service that reads webcams. It runs beside the captioner that a WHIP session's packets arrive
// at, and so needs no lease.
func OpenPushed() stage.Service {
	basis := func(c registry.Channel) any { return c.Pushed }
	return stage.Service{Basis: basis, Begin: func(c registry.Channel, runner stage.Runner) stage.Work {
		delay := stage.NewDelay(c.Channel)
		return stage.Work{Update: delay.Update, Run: func(ctx context.Context) {
			runner.Always(ctx, delay.Wire(func(ctx context.Context, w stage.Wiring) error { return Run(ctx, w, c.Pushed, false) }))
		}}
	}}
}
