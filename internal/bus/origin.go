package bus

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// originBucket holds, for each channel, the moment at which its media time was zero, in RFC 3339.
// A change of that format needs a new version in the name.
const originBucket = "signwire-origins-v1"

// Origin returns the moment at which the channel's media time was zero, or the zero time if it has never run.
func (c Channel) Origin(ctx context.Context) (time.Time, error) {
	bucket, err := c.bus.origins(ctx)
	if err != nil {
		return time.Time{}, err
	}
	entry, err := bucket.Get(ctx, c.name)
	if errors.Is(err, jetstream.ErrKeyNotFound) {
		return time.Time{}, nil
	}
	if err != nil {
		return time.Time{}, err
	}
	return time.Parse(time.RFC3339Nano, string(entry.Value()))
}

// SetOrigin stores the moment at which the channel's media time was zero.
func (c Channel) SetOrigin(ctx context.Context, origin time.Time) error {
	bucket, err := c.bus.origins(ctx)
	if err != nil {
		return err
	}
	_, err = bucket.PutString(ctx, c.name, origin.UTC().Format(time.RFC3339Nano))
	return err
}

func (b *Bus) origins(ctx context.Context) (jetstream.KeyValue, error) {
	if err := b.Err(); err != nil {
		return nil, err
	}
	bucket, err := b.streams.KeyValue(ctx, originBucket)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		return b.streams.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: originBucket})
	}
	return bucket, err
}
