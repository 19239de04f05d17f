package bus

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// bucket is a key-value bucket, reached as the stream that it is: the client's own key-value calls read from any
// follower, and cannot put a lease on a value.
type bucket struct {
	name string
	// How long a value lasts. Zero is for ever.
	life     time.Duration
	inMemory bool
}

func (k bucket) stream() string { return "KV_" + k.name }

func (k bucket) subject(key string) string { return "$KV." + k.name + "." + key }

func (k bucket) open(ctx context.Context, b *Bus) error {
	_, err := b.ensure(ctx, k.stream(), func(copies int) error {
		config := jetstream.KeyValueConfig{Bucket: k.name, TTL: k.life, Replicas: copies}
		if k.inMemory {
			config.Storage = jetstream.MemoryStorage
		}
		_, err := b.streams.CreateKeyValue(ctx, config)
		return err
	})
	return err
}

func (b *Bus) get(ctx context.Context, in bucket, key string) (entry, error) {
	return b.lastStored(ctx, in.stream(), in.subject(key))
}

// swap stores a value if the key is still at a revision, and otherwise fails with [ErrChanged].
func (b *Bus) swap(ctx context.Context, in bucket, key string, data []byte, revision uint64) error {
	ctx, cancel := context.WithTimeout(ctx, recordTimeout)
	defer cancel()
	return Channel{bus: b}.write(ctx, in, key, data, revision)
}

// purge removes a stream's messages whose subjects match a pattern, or all if it is empty, and leaves no mark.
func (b *Bus) purge(ctx context.Context, name, pattern string) error {
	ctx, cancel := context.WithTimeout(ctx, recordTimeout)
	defer cancel()
	stream, err := b.streams.Stream(ctx, name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	return stream.Purge(ctx, jetstream.WithPurgeSubject(pattern))
}

// set stores a value, unless a successor has.
func (c Channel) set(ctx context.Context, in bucket, key string, data []byte) error {
	ctx, cancel := context.WithTimeout(ctx, recordTimeout)
	defer cancel()
	if c.lease != nil {
		if revision, known := c.lease.revisions.Load(in.subject(key)); known {
			if err := c.write(ctx, in, key, data, revision.(uint64)); !errors.Is(err, ErrChanged) {
				return err
			}
		}
	}
	_, err := c.replace(ctx, in, key, func(entry) []byte { return data })
	return err
}

// claim reads a value. Under a lease it also writes it back, so that no earlier owner can change it afterwards.
func (c Channel) claim(ctx context.Context, in bucket, key string) (entry, error) {
	last, err := c.lastUnlessSuperseded(ctx, in.stream(), in.subject(key))
	if err != nil || c.lease == nil || last.lease == c.lease.Number {
		return last, err
	}
	return c.replace(ctx, in, key, func(last entry) []byte { return last.data })
}

// replace returns what it has replaced.
func (c Channel) replace(ctx context.Context, in bucket, key string, value func(entry) []byte) (entry, error) {
	ctx, cancel := context.WithTimeout(ctx, recordTimeout)
	defer cancel()
	for {
		last, err := c.lastUnlessSuperseded(ctx, in.stream(), in.subject(key))
		if err != nil {
			return last, err
		}
		if err := c.write(ctx, in, key, value(last), last.sequence); !errors.Is(err, ErrChanged) {
			return last, err
		}
	}
}

func (c Channel) write(ctx context.Context, in bucket, key string, data []byte, revision uint64) error {
	revision, err := c.bus.put(ctx, in, following(revision, c.message(in.subject(key), data)))
	if err == nil && c.lease != nil {
		c.lease.revisions.Store(in.subject(key), revision)
	}
	return err
}
