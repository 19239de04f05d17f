package bus

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"
)

const largestState = 512 << 10

// states holds, under CHANNEL.NAME, the protobuf messages that a stage leaves for its successor.
func states() bucket { return bucket{name: "signwire-state-v1", life: 24 * time.Hour} }

// LoadState makes one attempt to read what SaveState stored. A value that is empty or cannot be decoded is not found.
// Under a lease, no earlier owner can save once it has returned.
func (c Channel) LoadState(ctx context.Context, name string, into proto.Message) (found bool, err error) {
	last, err := c.claim(ctx, states(), c.name+"."+name)
	if err != nil || len(last.data) == 0 {
		return false, err
	}
	if proto.Unmarshal(last.data, into) != nil {
		proto.Reset(into)
		c.dropped("state", "malformed")
		return false, nil
	}
	return true, nil
}

// SaveState makes one attempt to store a message. It fails with [ErrSuperseded] once a successor has loaded or saved.
func (c Channel) SaveState(ctx context.Context, name string, state proto.Message) error {
	data, err := proto.Marshal(state)
	if err != nil {
		return err
	}
	if len(data) > largestState {
		return fmt.Errorf("the state %s has %d bytes, and the limit is %d", name, len(data), largestState)
	}
	return c.set(ctx, states(), c.name+"."+name, data)
}

// ForgetState is for a channel that has been removed, once its stages have stopped.
func (c Channel) ForgetState(ctx context.Context) error {
	return c.bus.purge(ctx, states().stream(), states().subject(c.name+".>"))
}
