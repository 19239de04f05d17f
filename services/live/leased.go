package live

import (
	"context"
	"crypto/rand"
	"os"
	"strings"
	"sync"
	"time"

	"signwire/internal/bus"
	"signwire/services/fleet/lease"
	"signwire/services/fleet/registry"
	"signwire/services/pipeline"
	"signwire/services/stage"
)

const restartPause = 2 * time.Second

// stageFunc runs one stage on one channel until ctx is done.
type stageFunc = func(context.Context, stage.Wiring) error

func usualReplica() string {
	host, _ := os.Hostname() // The random part will do without it.
	return strings.TrimPrefix(host+"-"+strings.ToLower(rand.Text()[:5]), "-")
}

func (p *process) keeper(name string) *lease.Keeper {
	p.metrics.Capacity(name, p.config.Capacity)
	return lease.NewKeeper(p.bus, lease.Options{
		Stage: name, Replica: p.config.Replica, Capacity: p.config.Capacity, Vital: name == pipeline.Ingest, Gauges: p.metrics,
	}, p.log)
}

// plain is the role of a stage that has only to be run under its lease.
func (p *process) plain(name string, basis func(registry.Channel) any, run func(context.Context, stage.Wiring, registry.Channel) error) role {
	return p.standing(name, basis, func(c registry.Channel) (_, _ stageFunc) {
		return func(ctx context.Context, w stage.Wiring) error { return run(ctx, w, c) }, nil
	})
}

// standing is the role of a stage that also has something to do, under no lease, in the replica that is next in line.
func (p *process) standing(name string, basis func(registry.Channel) any, begin func(registry.Channel) (run, standBy stageFunc)) role {
	return role{name: name, basis: basis, begin: func(c registry.Channel) work {
		return work{run: func(ctx context.Context) {
			run, standBy := begin(c)
			job := p.job(c.Name, name, run)
			if standBy != nil {
				job.StandBy = func(ctx context.Context) { p.persist(ctx, p.wiring(c.Name), name, standBy) }
			}
			p.keepers[name].Serve(ctx, job)
		}}
	}}
}

// leased runs a stage whenever this replica has its lease on a channel, until ctx is done.
func (p *process) leased(ctx context.Context, channel, name string, run stageFunc) {
	p.keepers[name].Serve(ctx, p.job(channel, name, run))
}

func (p *process) job(channel, name string, run stageFunc) lease.Job {
	w := p.wiring(channel)
	return lease.Job{
		Channel: w.Bus,
		// Ingest's successor is standing by, and the scene has nothing under way that a viewer would miss.
		Finishes: name != pipeline.Ingest && name != pipeline.Scene,
		Run: func(ctx context.Context, leased bus.Channel) {
			defer p.site.Health.Forget(channel, name)
			w := w
			w.Bus = leased
			p.persist(ctx, w, name, run)
		},
		Unowned: func(ctx context.Context, cause error) {
			defer p.site.Health.Forget(channel, name)
			stage.Await(ctx, w, name, func() error { return cause })
		},
	}
}

// persist starts a stage again whenever it fails, until ctx is done or its lease is to be handed over.
func (p *process) persist(ctx context.Context, w stage.Wiring, name string, run stageFunc) {
	for ctx.Err() == nil {
		attempt, cancel := context.WithCancel(ctx)
		err := run(attempt, w)
		cancel()
		select {
		case <-ctx.Done():
			return
		case <-w.Bus.Leaving():
			return
		default:
		}
		p.log.Warn("the stage has stopped, and will start again", "channel", w.Bus.Name(), "stage", name, "error", err)
		select {
		case <-time.After(restartPause):
		case <-w.Bus.Leaving():
			return
		case <-ctx.Done():
		}
	}
}

// drainAndStop waits for the signal. There is nobody to hand over to with an embedded server, and nothing to hand over
// before running is closed.
func (p *process) drainAndStop(ctx context.Context, running <-chan struct{}, stop func()) {
	defer stop()
	select {
	case <-p.config.Draining:
	case <-ctx.Done():
		return
	}
	select {
	case <-running:
	default:
		return
	}
	if p.config.NATS == "" || p.config.Drain == 0 {
		return
	}
	p.log.Info("draining: a second signal stops at once", "limit", p.config.Drain)
	ctx, cancel := context.WithTimeout(ctx, p.config.Drain)
	defer cancel()
	p.site.BeginDrain()
	var draining sync.WaitGroup
	for _, keeper := range p.keepers {
		draining.Go(func() { keeper.Drain(ctx) })
	}
	draining.Go(func() { p.site.Drain(ctx) })
	draining.Wait()
}
