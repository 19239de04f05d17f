package lease

import (
	"context"
	"sync"
	"time"

	"signwire/internal/bus"
)

// A job that finishes its work before a hand-over is cancelled after this long.
const finishLimit = 6 * time.Second

// Job is what a stage does on one channel. Each function blocks until its context is done.
type Job struct {
	Channel bus.Channel
	// Runs while the replica holds the lease, with the channel under that lease.
	Run func(context.Context, bus.Channel)
	// Run returns by itself once [bus.Channel.Leaving] is closed. Otherwise it is cancelled then.
	Finishes bool
	// Optional: runs in the one replica that is next in line. A hand-over waits until it has run a while.
	StandBy func(context.Context)
	// Optional: runs while no replica can take the channel.
	Unowned func(ctx context.Context, cause error)
}

// channelState is a replica's part in one channel. The keeper's mutex guards it.
type channelState struct {
	channel  string
	directed chan struct{}
	// Nil between one Serve and the next.
	job *Job

	// The number of the lease held, or 0, and the highest that is known of.
	number, highest uint64
	taking, leaving bool
	// Of the job, while it runs under the lease.
	finish chan struct{}
	cancel func()

	// What the plan says.
	free, mayTake, standing bool
	unowned                 error
	// Why the last attempt to take the lease failed.
	fault error
	// A number that is in the bucket and has not been in a beat.
	unheard uint64
	// In ticks.
	freeSince, standingSince, idleSince, unheardSince int
}

func (s *channelState) release() {
	if s.cancel != nil {
		s.cancel()
	}
	s.highest, s.number, s.leaving, s.mayTake, s.finish, s.cancel = max(s.highest, s.number), 0, false, false, nil, nil
}

func (s *channelState) leave() {
	if s.finish != nil && !s.leaving {
		s.leaving = true
		close(s.finish)
	}
}

// Serve contends for a channel, and runs its job whenever it has the lease, until ctx is done. It returns once the job
// has. Only one Serve may run for a channel at a time.
func (k *Keeper) Serve(ctx context.Context, job Job) {
	s := k.enter(&job)
	defer k.update(func() { s.job, s.standing, s.mayTake, s.unowned, s.idleSince = nil, false, false, nil, k.roster.ticks })
	var standby, report sideJob
	defer standby.stop()
	defer report.stop()
	for ctx.Err() == nil {
		holds, take, stand, unowned := k.orders(s)
		if !holds {
			standby.keep(ctx, stand, job.StandBy)
		}
		report.keep(ctx, unowned != nil && !holds, func(ctx context.Context) { k.report(ctx, job, unowned) })
		if holds {
			k.hold(ctx, s, job, standby.stop)
			continue
		}
		if take {
			k.take(ctx, s)
		}
		k.await(ctx, s, take)
	}
}

func (k *Keeper) enter(job *Job) (s *channelState) {
	k.update(func() {
		name := job.Channel.Name()
		s = k.channels[name]
		if s == nil {
			s = &channelState{channel: name, directed: make(chan struct{}, 1)}
			k.channels[name] = s
			for _, p := range k.roster.peers {
				k.note(p.beat)
			}
		}
		s.job = job
	})
	return s
}

func (k *Keeper) orders(s *channelState) (holds, take, stand bool, unowned error) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	s.taking = s.number == 0 && s.mayTake && !k.draining && (k.options.Capacity == 0 || k.busy() < k.options.Capacity)
	return s.number != 0, s.taking, s.standing, s.unowned
}

// await blocks until there may be new orders. After a failed attempt at the lease, that is a beat later.
func (k *Keeper) await(ctx context.Context, s *channelState, tried bool) {
	k.mutex.Lock()
	won := s.number != 0
	k.mutex.Unlock()
	if won {
		return
	}
	directed, pause := s.directed, (<-chan time.Time)(nil)
	if tried {
		directed, pause = nil, time.After(beatInterval)
	}
	select {
	case <-directed:
	case <-pause:
	case <-ctx.Done():
	}
}

func (k *Keeper) report(ctx context.Context, job Job, cause error) {
	k.options.Gauges.Unowned(job.Channel.Name(), k.options.Stage, true)
	defer k.options.Gauges.Unowned(job.Channel.Name(), k.options.Stage, false)
	if job.Unowned != nil {
		job.Unowned(ctx, cause)
	}
	<-ctx.Done()
}

// hold runs the job until the lease is lost or handed over, or ctx is done. In the last case the lease lingers.
func (k *Keeper) hold(ctx context.Context, s *channelState, job Job, started func()) {
	turn, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()
	var number uint64
	finish, returned := make(chan struct{}), make(chan struct{})
	k.update(func() {
		number = s.number
		if number != 0 {
			s.finish, s.cancel = finish, cancel
		}
	})
	if number == 0 {
		return
	}
	log := k.log.With("channel", s.channel, "lease", number)
	log.Debug("took a lease")
	k.options.Gauges.Lease(s.channel, k.options.Stage, true)
	defer k.options.Gauges.Lease(s.channel, k.options.Stage, false)

	running.Go(func() { k.renew(turn, s, number) })
	running.Go(func() {
		defer close(returned)
		job.Run(turn, job.Channel.Under(bus.Lease{
			Stage: k.options.Stage, Number: number, Leaving: finish, Superseded: func(by uint64) { k.superseded(s, by) },
		}))
	})
	running.Go(started)
	select {
	case <-returned:
	case <-turn.Done():
	case <-finish:
		log.Info("handing a lease over")
		if job.Finishes {
			select {
			case <-returned:
			case <-turn.Done():
			case <-time.After(finishLimit):
			}
		}
	}
	cancel()
	k.leases.Flush()
	k.update(func() {
		s.finish, s.cancel = nil, nil
		if s.number == number && (s.leaving || ctx.Err() == nil) {
			s.release()
		}
	})
}

// sideJob is a function that runs while a condition holds.
type sideJob struct {
	cancel  func()
	running sync.WaitGroup
}

func (j *sideJob) keep(ctx context.Context, wanted bool, run func(context.Context)) {
	if !wanted {
		j.stop()
	} else if j.cancel == nil {
		ctx, cancel := context.WithCancel(ctx)
		j.cancel = cancel
		j.running.Go(func() { run(ctx) })
	}
}

func (j *sideJob) stop() {
	if j.cancel != nil {
		j.cancel()
		j.cancel = nil
		j.running.Wait()
	}
}
