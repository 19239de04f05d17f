package bus

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	pb "signwire/proto/signwire/v1"
)

const (
	// settingsBucket holds each channel's pb.Settings.
	settingsBucket = "signwire-settings-v1"
	// Settings are read again and again, because a watch misses changes once a server has lost its store.
	settingsInterval = 250 * time.Millisecond
)

// Settings blocks until it has what the operator has set on the channel, or ctx is done.
// It calls failed with the cause of each attempt that fails.
func (c Channel) Settings(ctx context.Context, failed func(error)) (*pb.Settings, error) {
	settings := &pb.Settings{}
	err := retry(ctx, func() error {
		return c.bus.withSettings(ctx, func(ctx context.Context, bucket jetstream.KeyValue) error {
			entry, err := bucket.Get(ctx, c.name)
			if errors.Is(err, jetstream.ErrKeyNotFound) {
				return nil
			}
			if err != nil {
				return err
			}
			if proto.Unmarshal(entry.Value(), settings) != nil {
				// They may have said that the captions are held.
				c.dropped(Control, "malformed")
				settings = &pb.Settings{Held: true}
			}
			return nil
		})
	}, failed)
	return settings, err
}

// SetSettings blocks until the channel's settings are stored, or ctx is done.
// It calls failed with the cause of each attempt that fails.
func (c Channel) SetSettings(ctx context.Context, settings *pb.Settings, failed func(error)) error {
	data, err := proto.Marshal(settings)
	if err != nil {
		return err
	}
	return retry(ctx, func() error {
		return c.bus.withSettings(ctx, func(ctx context.Context, bucket jetstream.KeyValue) error {
			_, err := bucket.Put(ctx, c.name, data)
			return err
		})
	}, failed)
}

// ForgetSettings is for a channel that is removed, so that a later one of its name starts afresh.
func (c Channel) ForgetSettings(ctx context.Context) error {
	return c.bus.withSettings(ctx, func(ctx context.Context, bucket jetstream.KeyValue) error { return bucket.Purge(ctx, c.name) })
}

// WatchSettings hands over the channel's settings, and each change to them, until ctx is done. Of changes in quick
// succession it may give only the last. While there are none or NATS is away, it gives nothing.
func (c Channel) WatchSettings(ctx context.Context, changed func(*pb.Settings)) {
	var bucket jetstream.KeyValue
	var last *pb.Settings
	look := func(ctx context.Context) (err error) {
		ctx, cancel := context.WithTimeout(ctx, recordTimeout)
		defer cancel()
		if bucket == nil {
			if bucket, err = c.bus.settings(ctx); err != nil {
				return err
			}
		}
		entry, err := bucket.Get(ctx, c.name)
		if settings := new(pb.Settings); err == nil && proto.Unmarshal(entry.Value(), settings) == nil && !proto.Equal(settings, last) {
			last = settings
			changed(settings)
		}
		return err
	}
	ticker := time.NewTicker(settingsInterval)
	defer ticker.Stop()
	for {
		if err := look(ctx); err != nil && !errors.Is(err, jetstream.ErrKeyNotFound) {
			bucket = nil
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
}

func (b *Bus) withSettings(ctx context.Context, use func(context.Context, jetstream.KeyValue) error) error {
	ctx, cancel := context.WithTimeout(ctx, recordTimeout)
	defer cancel()
	bucket, err := b.settings(ctx)
	if err != nil {
		return err
	}
	return use(ctx, bucket)
}

func (b *Bus) settings(ctx context.Context) (jetstream.KeyValue, error) {
	// The record's error says what to do about a server without JetStream.
	if _, err := b.record(ctx); err != nil {
		return nil, err
	}
	bucket, err := b.streams.KeyValue(ctx, settingsBucket)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		return b.streams.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: settingsBucket})
	}
	return bucket, err
}
