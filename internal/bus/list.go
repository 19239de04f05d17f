package bus

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// The channel list is one value, so that a rule about the whole list, such as its length, holds under any race.
// A change of its format needs a new version in the bucket's name.
const (
	listBucket  = "signwire-channels-v1"
	listKey     = "list"
	listTimeout = 3 * time.Second
)

// ErrListChanged means that another process has written the channel list since it was read.
var ErrListChanged = errors.New("the channel list has changed meanwhile")

// List returns the stored channel list and its revision, which is 0 if there is none. It creates nothing, and so
// works on a full store.
func (b *Bus) List(ctx context.Context) (data []byte, revision uint64, err error) {
	if err := b.Err(); err != nil {
		return nil, 0, err
	}
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	var entry jetstream.KeyValueEntry
	bucket, err := b.streams.KeyValue(ctx, listBucket)
	if err == nil {
		entry, err = bucket.Get(ctx, listKey)
	}
	switch {
	case errors.Is(err, jetstream.ErrBucketNotFound), errors.Is(err, jetstream.ErrKeyNotFound):
		return nil, 0, nil
	case errors.Is(err, nats.ErrNoResponders):
		return nil, 0, errors.New("NATS has no JetStream: start it with --jetstream")
	case err != nil:
		return nil, 0, err
	}
	return entry.Value(), entry.Revision(), nil
}

// SetList stores the channel list if it is still at a revision, and otherwise fails with [ErrListChanged].
func (b *Bus) SetList(ctx context.Context, data []byte, revision uint64) error {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	bucket, err := b.streams.KeyValue(ctx, listBucket)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		bucket, err = b.streams.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: listBucket})
	}
	if err != nil {
		return err
	}
	if revision == 0 {
		_, err = bucket.Create(ctx, listKey, data)
	} else {
		_, err = bucket.Update(ctx, listKey, data, revision)
	}
	if errors.Is(err, jetstream.ErrKeyExists) || errors.Is(err, jetstream.ErrKeyRevisionMismatch) {
		return ErrListChanged
	}
	return err
}
