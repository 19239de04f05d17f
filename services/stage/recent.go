package stage

import (
	"context"
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"signwire/internal/bus"
)

const (
	// The longest sentence, and a slow take-over after it.
	recentLength = 12 * time.Second
	// That at 30 a second, with room to spare. It is reached only if media time stands still.
	maxRecent     = 512
	recentTimeout = time.Second
)

// Recent publishes one kind of message, and keeps the last of them for a new owner of a later stage to read again.
type Recent[M bus.Message] struct {
	*bus.Publisher

	mutex    sync.Mutex
	messages []M
}

// Publish keeps the message before it sends it, so that the answer to a receiver who has seen it includes it.
func (r *Recent[M]) Publish(message M) {
	r.Number(message)
	r.mutex.Lock()
	at := MediaTime(message)
	r.messages = slices.DeleteFunc(r.messages, func(old M) bool { return MediaTime(old) < at-recentLength || MediaTime(old) > at })
	r.messages = append(r.messages[max(0, len(r.messages)+1-maxRecent):], message)
	r.mutex.Unlock()
	r.Send(message)
}

// All returns the messages that are kept, oldest first.
func (r *Recent[M]) All() []M {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.Clone(r.messages)
}

// AskRecent leaves the answer empty if none comes. The sentence under way is then a fragment.
func AskRecent(ctx context.Context, w Wiring, kind bus.Kind, answer proto.Message) {
	ctx, cancel := context.WithTimeout(ctx, recentTimeout)
	defer cancel()
	if w.Bus.Ask(ctx, kind, answer) != nil {
		proto.Reset(answer)
	}
}

// Since keeps the well-formed messages from the last one at or before a time.
func Since[M bus.Message](messages []M, from time.Duration) []M {
	messages = slices.DeleteFunc(messages, func(message M) bool { return !WellFormed(message) })
	for len(messages) > 1 && MediaTime(messages[1]) <= from {
		messages = messages[1:]
	}
	return messages
}

// Before keeps the messages from before a time.
func Before[M bus.Message](messages []M, until time.Duration) []M {
	return slices.DeleteFunc(messages, func(message M) bool { return MediaTime(message) >= until })
}
