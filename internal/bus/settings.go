package bus

import (
	"context"
	"time"

	"google.golang.org/protobuf/proto"

	pb "signwire/proto/signwire/v1"
)

// Settings are read again and again, because a watch misses changes once a server has lost its store.
const settingsInterval = 250 * time.Millisecond

// settingsBucket holds each channel's pb.Settings.
func settingsBucket() bucket { return bucket{name: "signwire-settings-v1"} }

// Settings blocks until it has what the operator has set on the channel, or ctx is done. Under a lease, no earlier
// owner can change them afterwards. It calls failed with the cause of each attempt that fails.
func (c Channel) Settings(ctx context.Context, failed func(error)) (*pb.Settings, error) {
	settings := &pb.Settings{}
	err := retry(ctx, func() error {
		last, err := c.claim(ctx, settingsBucket(), c.name)
		if err == nil && proto.Unmarshal(last.data, settings) != nil {
			// They may have said that the captions are held.
			c.dropped(Control, "malformed")
			settings = &pb.Settings{Held: true}
		}
		return err
	}, failed)
	return settings, err
}

// ReadSettings makes one attempt to read the settings, and shuts nobody out. They are empty if there are none.
func (c Channel) ReadSettings(ctx context.Context) (*pb.Settings, error) {
	last, err := c.bus.get(ctx, settingsBucket(), c.name)
	settings := &pb.Settings{}
	if proto.Unmarshal(last.data, settings) != nil {
		settings.Reset()
	}
	return settings, err
}

// SetSettings blocks until the channel's settings are stored, or ctx is done, or it fails with [ErrSuperseded].
// It calls failed with the cause of each attempt that fails.
func (c Channel) SetSettings(ctx context.Context, settings *pb.Settings, failed func(error)) error {
	data, err := proto.Marshal(settings)
	if err != nil {
		return err
	}
	return retry(ctx, func() error { return c.set(ctx, settingsBucket(), c.name, data) }, failed)
}

// ForgetSettings is for a channel that is removed, so that a later one of its name starts afresh.
func (c Channel) ForgetSettings(ctx context.Context) error {
	return c.bus.purge(ctx, settingsBucket().stream(), settingsBucket().subject(c.name))
}

// WatchSettings hands over the channel's settings, and each change to them, until ctx is done. Of changes in quick
// succession it may give only the last. While there are none or NATS is away, it gives nothing.
func (c Channel) WatchSettings(ctx context.Context, changed func(*pb.Settings)) {
	var last *pb.Settings
	for {
		stored, _ := c.bus.get(ctx, settingsBucket(), c.name)
		if settings := new(pb.Settings); stored.exists() && proto.Unmarshal(stored.data, settings) == nil && !proto.Equal(settings, last) {
			last = settings
			changed(settings)
		}
		if pause(ctx, settingsInterval) != nil {
			return
		}
	}
}
