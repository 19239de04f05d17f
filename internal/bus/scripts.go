package bus

import (
	"context"
	"crypto/rand"
	"errors"
)

// scripts holds the API's scripts, under ids that the channel list names. They would not fit in the list, which is one
// message and is read every second.
func scripts() bucket { return bucket{name: "signwire-scripts-v1"} }

// AddScript stores a text under a new id. No id is used twice, so a reader can keep what it has read.
func (b *Bus) AddScript(ctx context.Context, text string) (id string, err error) {
	id = rand.Text()
	return id, b.swap(ctx, scripts(), id, []byte(text), 0)
}

// Script returns what AddScript stored.
func (b *Bus) Script(ctx context.Context, id string) (string, error) {
	stored, err := b.get(ctx, scripts(), id)
	if err == nil && !stored.exists() {
		err = errors.New("NATS no longer holds it")
	}
	return string(stored.data), err
}

// DeleteScript removes what AddScript stored.
func (b *Bus) DeleteScript(ctx context.Context, id string) error {
	return b.purge(ctx, scripts().stream(), scripts().subject(id))
}
