package packs

import (
	"fmt"
	"io"
	"sync"
)

// Cache has the models that one stage of a process takes from packs. Channels on the same pack share them, and they are
// closed when the last has moved on. It is safe for concurrent use, by one caller for each channel.
type Cache[T io.Closer] struct {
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

// NewCache takes a function that loads a pack's models of some kinds. It loads nothing yet.
func NewCache[T io.Closer](folder Folder, load func(Pack) (T, error), kinds ...Kind) *Cache[T] {
	return &Cache[T]{folder: folder, kinds: kinds, load: load, loaded: map[string]*shared[T]{}, channels: map[string]chosen[T]{}}
}

// Try reads a pack afresh, and says why it could not be used.
func (c *Cache[T]) Try(name string) error {
	pack, err := c.folder.Find(name)
	if err != nil {
		return err
	}
	model, err := c.load(pack)
	if err != nil {
		return err
	}
	return model.Close()
}

// Use puts a channel on a pack, and must not be called while the channel is running its last model. If the pack cannot be
// loaded, refusal says why, and the model is the channel's last. err means that it has none: the default never stands
// in, since a station may have no licence to air its weights.
func (c *Cache[T]) Use(channel, name string) (model T, refusal, err error) {
	if name == "" {
		name = Default
	}
	c.mutex.Lock()
	last, has := c.channels[channel]
	c.mutex.Unlock()
	if !has || last.name != name {
		refusal = c.move(channel, name)
	}
	if refusal != nil && !has {
		return model, nil, fmt.Errorf("pack %s is refused: %w", name, refusal)
	}
	c.mutex.Lock()
	now := c.channels[channel]
	c.mutex.Unlock()
	if refusal != nil {
		refusal = fmt.Errorf("pack %s is refused, so %s stays on air: %w", name, now.name, refusal)
	}
	model, err = now.model()
	return model, refusal, err
}

func (c *Cache[T]) move(channel, name string) error {
	pack, err := c.folder.Find(name)
	if err != nil {
		return err
	}
	next := c.take(pack)
	if _, err := next.model(); err != nil {
		c.release(next)
		return err
	}
	c.Forget(channel)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.channels[channel] = chosen[T]{name, next}
	return nil
}

// take leaves the loading until after the lock, so that a large model holds up no other channel.
func (c *Cache[T]) take(pack Pack) *shared[T] {
	identity := pack.identity(c.kinds)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.loaded[identity] == nil {
		c.loaded[identity] = &shared[T]{identity: identity, model: sync.OnceValues(func() (T, error) { return c.load(pack) })}
	}
	c.loaded[identity].users++
	return c.loaded[identity]
}

func (c *Cache[T]) release(held *shared[T]) {
	c.mutex.Lock()
	held.users--
	unused := held.users == 0
	if unused {
		delete(c.loaded, held.identity)
	}
	c.mutex.Unlock()
	if model, err := held.model(); unused && err == nil {
		_ = model.Close() // Nothing can be done about memory that is not given back.
	}
}

// Forget lets go of the model of a channel that has stopped.
func (c *Cache[T]) Forget(channel string) {
	c.mutex.Lock()
	last, has := c.channels[channel]
	delete(c.channels, channel)
	c.mutex.Unlock()
	if has {
		c.release(last.shared)
	}
}
