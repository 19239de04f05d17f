package live

import (
	"context"
	"sync"

	"signwire/services/fleet/registry"
	"signwire/services/settings"
)

// role is one stage, as a process plays it for every channel.
type role struct {
	name string
	// basis returns the settings that the stage cannot change while it runs, as a value that == can compare, or
	// nil if it is not to run on the channel.
	basis func(registry.Channel) any
	// begin must not block.
	begin func(registry.Channel) work
}

// work is one run of a stage on a channel.
type work struct {
	// Blocks until ctx is done. It is not called before the run that it replaces has returned.
	run func(ctx context.Context)
	// Optional, and must not block: takes settings that have changed, outside the basis.
	update func(settings.Channel)
	// Optional, and must not block: is called as the run is told to stop, after any successor has begun.
	withdraw func()
}

// supervisor keeps the stages in step with the channel list. It never waits for one, so a stage that is slow to
// start or stop holds up no other channel.
type supervisor struct {
	ctx   context.Context
	roles []role
	// Is called once the last stage of a removed channel has stopped, and before one of the same name starts.
	removed func(name string)

	mutex    sync.Mutex
	channels map[string]*supervised
	// For each removed channel whose stages are still stopping, what is closed when they have.
	leaving map[string]chan struct{}
	running sync.WaitGroup
}

type supervised struct {
	settings settings.Channel
	tasks    map[string]*task
}

type task struct {
	work
	basis  any
	cancel func()
	done   <-chan struct{}
}

// newSupervisor runs stages until ctx is done.
func newSupervisor(ctx context.Context, roles []role, removed func(name string)) *supervisor {
	return &supervisor{ctx: ctx, roles: roles, removed: removed, channels: map[string]*supervised{}, leaving: map[string]chan struct{}{}}
}

func (s *supervisor) apply(channels []registry.Channel) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.ctx.Err() != nil {
		return
	}
	listed := map[string]bool{}
	for _, channel := range channels {
		listed[channel.Name] = true
		s.follow(channel)
	}
	for name, current := range s.channels {
		if !listed[name] {
			s.remove(name, current)
		}
	}
}

func (s *supervisor) follow(channel registry.Channel) {
	current := s.channels[channel.Name]
	if current == nil {
		current = &supervised{tasks: map[string]*task{}}
		for _, role := range s.roles {
			current.tasks[role.name] = &task{done: s.leaving[channel.Name]}
		}
		s.channels[channel.Name] = current
	}
	for _, role := range s.roles {
		old, basis := current.tasks[role.name], role.basis(channel)
		if basis == old.basis {
			if old.update != nil && !channel.Equal(current.settings) {
				old.update(channel.Channel)
			}
			continue
		}
		next := &task{done: old.done}
		if basis != nil {
			next = s.start(role.begin(channel), basis, old.done)
		}
		old.stop()
		current.tasks[role.name] = next
	}
	current.settings = channel.Channel
}

func (s *supervisor) start(w work, basis any, after <-chan struct{}) *task {
	ctx, cancel := context.WithCancel(s.ctx)
	done := make(chan struct{})
	s.running.Go(func() {
		defer close(done)
		waitFor(after)
		w.run(ctx)
	})
	return &task{work: w, basis: basis, cancel: cancel, done: done}
}

func (t *task) stop() {
	if t.withdraw != nil {
		t.withdraw()
	}
	if t.cancel != nil {
		t.cancel()
	}
}

func (s *supervisor) remove(name string, current *supervised) {
	for _, task := range current.tasks {
		task.stop()
	}
	gone := make(chan struct{})
	s.leaving[name] = gone
	delete(s.channels, name)
	s.running.Go(func() {
		defer close(gone)
		for _, task := range current.tasks {
			waitFor(task.done)
		}
		s.removed(name)
		s.mutex.Lock()
		defer s.mutex.Unlock()
		if s.leaving[name] == gone {
			delete(s.leaving, name)
		}
	})
}

// wait blocks until the supervisor's context is done and every stage has stopped.
func (s *supervisor) wait() {
	<-s.ctx.Done()
	// An apply that is under way may yet start a stage.
	s.mutex.Lock()
	clear(s.channels)
	s.mutex.Unlock()
	s.running.Wait()
}

func waitFor(done <-chan struct{}) {
	if done != nil {
		<-done
	}
}
