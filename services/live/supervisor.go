package live

import (
	"context"
	"sync"

	"signwire/services/fleet/registry"
	"signwire/services/settings"
	"signwire/services/stage"
)

// role is one stage, as a process plays it for every channel.
type role struct {
	name string
	// As in [stage.Service].
	basis func(registry.Channel) any
	begin func(registry.Channel) stage.Work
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
	stage.Work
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
			if old.Update != nil && !channel.Equal(current.settings) {
				old.Update(channel.Channel)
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

func (s *supervisor) start(w stage.Work, basis any, after <-chan struct{}) *task {
	ctx, cancel := context.WithCancel(s.ctx)
	done := make(chan struct{})
	s.running.Go(func() {
		defer close(done)
		waitFor(after)
		w.Run(ctx)
	})
	return &task{Work: w, basis: basis, cancel: cancel, done: done}
}

func (t *task) stop() {
	if t.Withdraw != nil {
		t.Withdraw()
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
