package stage

import (
	"context"
	"io"

	"signwire/services/fleet/registry"
	"signwire/services/packs"
	"signwire/services/settings"
)

// Func runs one stage on one channel until ctx is done.
type Func = func(context.Context, Wiring) error

// Service is a stage as one process runs it for every channel. Each stage's package has an Open that makes one. Open
// loads what the channels share, so that a missing model stops the process before anything starts.
type Service struct {
	// Basis returns the settings that the stage cannot change while it runs, as a value that == can compare, or
	// nil if it is not to run on the channel. The stage is started again when they change.
	Basis func(registry.Channel) any
	// Begin prepares a run on a channel. It must not block.
	Begin func(registry.Channel, Runner) Work
	// Optional: the models that the stage takes from packs.
	Models ModelCache
	// Optional: frees what Open loaded, once every run has returned.
	Close func() error
}

// Work is one run of a stage on a channel.
type Work struct {
	// Run blocks until ctx is done. It is not called before the run that it replaces has returned.
	Run func(ctx context.Context)
	// Update is optional, and must not block. It takes settings that have changed, outside the basis.
	Update func(settings.Channel)
	// Withdraw is optional, and must not block. It is called as the run is told to stop, after any successor has begun.
	Withdraw func()
}

// Runner runs one stage's functions on one channel, and starts each again when it fails. Both methods block until ctx is done.
type Runner interface {
	// Wiring is the channel's, under no lease.
	Wiring() Wiring
	// Leased calls run whenever this replica has the stage's lease. standBy, which may be nil, runs under no lease while
	// this replica is next in line.
	Leased(ctx context.Context, run, standBy Func)
	// Always calls run whoever has the lease.
	Always(ctx context.Context, run Func)
}

// UnderLease is the [Service.Begin] of a stage that has only to be run under its lease.
func UnderLease(run func(context.Context, Wiring, registry.Channel) error) func(registry.Channel, Runner) Work {
	return func(c registry.Channel, runner Runner) Work {
		return Work{Run: func(ctx context.Context) {
			runner.Leased(ctx, func(ctx context.Context, w Wiring) error { return run(ctx, w, c) }, nil)
		}}
	}
}

// ModelCache is a [packs.Cache] of any type of model.
type ModelCache interface {
	Try(pack string) error
	Forget(channel string)
}

// AwaitPack blocks until a stage has a model for a channel, or ctx is done, and meanwhile reports the stage as down.
// It sets the wiring's shortfall if the model is the channel's last, and not the one that it asks for.
func AwaitPack[T io.Closer](ctx context.Context, w *Wiring, stageName string, models *packs.Cache[T], c registry.Channel) (model T, found bool) {
	var refusal error
	found = Await(ctx, *w, stageName, func() (err error) {
		model, refusal, err = models.Use(c.Name, c.Pack)
		return err
	})
	w.Shortfall = refusal
	return model, found
}
