package bus

import (
	"context"
	"time"

	"github.com/nats-io/nats.go"
)

// origins holds, for each channel, the moment at which its media time was zero, in RFC 3339.
// A change of that format needs a new version in the name.
func origins() bucket { return bucket{name: "signwire-origins-v1"} }

// Origin returns the moment at which the channel's media time was zero. That is the zero time if the channel has never
// run, or if what is stored is not a time.
func (c Channel) Origin(ctx context.Context) (time.Time, error) {
	// Any server may answer, because the origin moves little and the picture must not wait for an election.
	last, _ := c.bus.lastStored(ctx, origins().stream(), origins().subject(c.name), nats.DirectGet())
	if !last.exists() {
		var err error
		last, err = c.bus.get(ctx, origins(), c.name)
		if !last.exists() {
			return time.Time{}, err
		}
	}
	origin, err := time.Parse(time.RFC3339Nano, string(last.data))
	if err != nil {
		c.dropped("origin", "malformed")
		return time.Time{}, nil
	}
	return origin, nil
}

// SetOrigin stores the moment at which the channel's media time was zero.
func (c Channel) SetOrigin(ctx context.Context, origin time.Time) error {
	return c.set(ctx, origins(), c.name, []byte(origin.UTC().Format(time.RFC3339Nano)))
}
