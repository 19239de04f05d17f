package bus

import (
	"context"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
)

const (
	largestState = 32 << 20
	// A larger state goes in parts, and so does one that the server's own limit leaves no room for beside its headers.
	largestStatePart = 512 << 10
	// What is stored in place of a state that is in parts: their set and their number. No protobuf message starts with 0.
	partsFormat = "\x00parts %d %d"
)

// states holds, under CHANNEL.NAME, the protobuf messages that a stage leaves for its successor.
func states() bucket { return bucket{name: "signwire-state-v1", life: 24 * time.Hour} }

// LoadState makes one attempt to read what SaveState stored. A value that is empty or cannot be decoded is not found.
// Under a lease, no earlier owner can save once it has returned.
func (c Channel) LoadState(ctx context.Context, name string, into proto.Message) (found bool, err error) {
	last, err := c.claim(ctx, states(), c.name+"."+name)
	if err != nil || len(last.data) == 0 {
		return false, err
	}
	data, err := c.joinParts(ctx, name, last.data)
	if err != nil {
		return false, err
	}
	if len(data) == 0 || proto.Unmarshal(data, into) != nil {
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
	data, err = c.saveParts(ctx, name, data)
	if err != nil {
		return err
	}
	return c.set(ctx, states(), c.name+"."+name, data)
}

// saveParts returns what to store under a state's name: the state itself if it fits, and otherwise where its parts are.
// Two sets of parts take turns, so the last state stays whole until this one has replaced it.
func (c Channel) saveParts(ctx context.Context, name string, data []byte) ([]byte, error) {
	size := largestStatePart
	if room := int(c.bus.conn.MaxPayload()) - headerRoom; room > 0 {
		size = min(size, room)
	}
	if len(data) <= size {
		return data, nil
	}
	last, err := c.lastUnlessSuperseded(ctx, states().stream(), states().subject(c.name+"."+name))
	if err != nil {
		return nil, err
	}
	inUse, _ := parseParts(last.data)
	set, count := 1-inUse, 0
	for part := range slices.Chunk(data, size) {
		if err := c.set(ctx, states(), c.partKey(name, set, count), part); err != nil {
			return nil, err
		}
		count++
	}
	return fmt.Appendf(nil, partsFormat, set, count), nil
}

// joinParts undoes saveParts. It returns nothing if a part is missing.
func (c Channel) joinParts(ctx context.Context, name string, stored []byte) (data []byte, err error) {
	set, count := parseParts(stored)
	if count == 0 {
		return stored, nil
	}
	for i := range count {
		part, err := c.bus.get(ctx, states(), c.partKey(name, set, i))
		if err != nil || !part.exists() {
			return nil, err
		}
		data = append(data, part.data...)
	}
	return data, nil
}

// parseParts gives a count of zero for a state that is not in parts.
func parseParts(stored []byte) (set, count int) {
	if _, err := fmt.Sscanf(string(stored), partsFormat, &set, &count); err != nil {
		return 0, 0
	}
	return set, count
}

func (c Channel) partKey(name string, set, index int) string {
	return fmt.Sprintf("%s.%s.%d.%d", c.name, name, set, index)
}

// ForgetState is for a channel that has been removed, once its stages have stopped.
func (c Channel) ForgetState(ctx context.Context) error {
	return c.bus.purge(ctx, states().stream(), states().subject(c.name+".>"))
}
