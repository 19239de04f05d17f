package packs

import (
	"fmt"
	"io"
	"sync"
)

// Shelf has the models that one stage of a process takes from packs. Channels on the same pack share them, and they are
// closed when the last has moved on. It is safe for concurrent use, by one caller for each channel.
type Shelf[T io.Closer] struct {
	folder Folder
	kinds  []Kind
	load   func(Pack) (T, error)

	mutex    sync.Mutex
	loaded   map[string]*shared[T]
	channels map[string]chosen[T]
}

type shared[T io.Closer] struct {
	identity string
	users    int
	model    func() (T, error)
}

type chosen[T io.Closer] struct {
	name string
	*shared[T]
}

// NewShelf takes a function that loads a pack's models of some kinds. It loads nothing yet.
func NewShelf[T io.Closer](folder Folder, load func(Pack) (T, error), kinds ...Kind) *Shelf[T] {
	return &Shelf[T]{folder: folder, kinds: kinds, load: load, loaded: map[string]*shared[T]{}, channels: map[string]chosen[T]{}}
}

// Try reads a pack afresh, and says why it could not be used.
func (s *Shelf[T]) Try(name string) error {
	pack, err := s.folder.Find(name)
	if err != nil {
		return err
	}
	model, err := s.load(pack)
	if err != nil {
		return err
	}
	return model.Close()
}

// Use puts a channel on a pack, and must not be called while the channel is running its last model. If the pack cannot be
// loaded, refusal says why, and the model is the channel's last. err means that it has none: the default never stands
// in, since a station may have no licence to air its weights.
func (s *Shelf[T]) Use(channel, name string) (model T, refusal, err error) {
	if name == "" {
		name = Default
	}
	s.mutex.Lock()
	last, has := s.channels[channel]
	s.mutex.Unlock()
	if !has || last.name != name {
		refusal = s.move(channel, name)
	}
	if refusal != nil && !has {
		return model, nil, fmt.Errorf("pack %s is refused: %w", name, refusal)
	}
	s.mutex.Lock()
	now := s.channels[channel]
	s.mutex.Unlock()
	if refusal != nil {
		refusal = fmt.Errorf("pack %s is refused, so %s stays on air: %w", name, now.name, refusal)
	}
	model, err = now.model()
	return model, refusal, err
}

func (s *Shelf[T]) move(channel, name string) error {
	pack, err := s.folder.Find(name)
	if err != nil {
		return err
	}
	next := s.take(pack)
	if _, err := next.model(); err != nil {
		s.release(next)
		return err
	}
	s.Forget(channel)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.channels[channel] = chosen[T]{name, next}
	return nil
}

// take leaves the loading until after the lock, so that a large model holds up no other channel.
func (s *Shelf[T]) take(pack Pack) *shared[T] {
	identity := pack.identity(s.kinds)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.loaded[identity] == nil {
		s.loaded[identity] = &shared[T]{identity: identity, model: sync.OnceValues(func() (T, error) { return s.load(pack) })}
	}
	s.loaded[identity].users++
	return s.loaded[identity]
}

func (s *Shelf[T]) release(held *shared[T]) {
	s.mutex.Lock()
	held.users--
	unused := held.users == 0
	if unused {
		delete(s.loaded, held.identity)
	}
	s.mutex.Unlock()
	if model, err := held.model(); unused && err == nil {
		_ = model.Close() // Nothing can be done about memory that is not given back.
	}
}

// Forget lets go of the model of a channel that has stopped.
func (s *Shelf[T]) Forget(channel string) {
	s.mutex.Lock()
	last, has := s.channels[channel]
	delete(s.channels, channel)
	s.mutex.Unlock()
	if has {
		s.release(last.shared)
	}
}
