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

func usualReplica() string {
	host, _ := os.Hostname() // The random part will do without it.
	return strings.TrimPrefix(host+"-"+strings.ToLower(rand.Text()[:5]), "-")
}

func (p *process) keeper(name string) *lease.Keeper {
	p.metrics.Capacity(name, p.config.Capacity)
	return lease.NewKeeper(p.bus, lease.Options{
		Stage: name, Replica: p.config.Replica, Capacity: p.config.Capacity, Vital: pipeline.Find(name).Vital, Gauges: p.metrics,
	}, p.log)
}

// runner is the [stage.Runner] of one stage on one channel.
type runner struct {
	name   string
	wiring stage.Wiring
	keeper *lease.Keeper
}

// role plays a service under a stage's name.
func (p *process) role(name string, service stage.Service) role {
	return role{name: name, basis: service.Basis, begin: func(c registry.Channel) stage.Work {
		part, _ := p.bus.Channel(c.Name) // The registry holds no name that fails.
		wiring := stage.Wiring{Bus: part, Metrics: p.metrics, Health: p.site.Health, Log: p.log}
		return service.Begin(c, runner{name: name, wiring: wiring, keeper: p.keepers[name]})
	}}
}

func (r runner) Wiring() stage.Wiring { return r.wiring }

func (r runner) Always(ctx context.Context, run stage.Func) { persist(ctx, r.wiring, r.name, run) }

func (r runner) Leased(ctx context.Context, run, standBy stage.Func) {
	forget := func() { r.wiring.Health.Forget(r.wiring.Bus.Name(), r.name) }
	job := lease.Job{
		Channel:  r.wiring.Bus,
		Finishes: pipeline.Find(r.name).Finishes,
		Run: func(ctx context.Context, leased bus.Channel) {
			defer forget()
			w := r.wiring
			w.Bus = leased
			persist(ctx, w, r.name, run)
		},
		Unowned: func(ctx context.Context, cause error) {
			defer forget()
			stage.Await(ctx, r.wiring, r.name, func() error { return cause })
		},
	}
	if standBy != nil {
		job.StandBy = func(ctx context.Context) { r.Always(ctx, standBy) }
	}
	r.keeper.Serve(ctx, job)
}

// persist starts a stage again whenever it fails, until ctx is done or its lease is to be handed over.
func persist(ctx context.Context, w stage.Wiring, name string, run stage.Func) {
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
		w.Log.Warn("the stage has stopped, and will start again", "channel", w.Bus.Name(), "stage", name, "error", err)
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
