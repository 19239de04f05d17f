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
	mostRecent    = 512
	recentTimeout = time.Second
)

// recent publishes one kind of message, and keeps the last of them for a new owner of a later stage to read again.
type recent[M bus.Message] struct {
	*bus.Publisher

	mutex    sync.Mutex
	messages []M
}

// Publish keeps the message before it sends it, so that the answer to a receiver who has seen it includes it.
func (r *recent[M]) Publish(message M) {
	r.Number(message)
	r.mutex.Lock()
	at := mediaTime(message)
	r.messages = slices.DeleteFunc(r.messages, func(old M) bool { return mediaTime(old) < at-recentLength || mediaTime(old) > at })
	r.messages = append(r.messages[max(0, len(r.messages)+1-mostRecent):], message)
	r.mutex.Unlock()
	r.Send(message)
}

func (r *recent[M]) all() []M {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.Clone(r.messages)
}

// askRecent leaves the answer empty if none comes. The sentence under way is then a fragment.
func askRecent(ctx context.Context, w Wiring, kind bus.Kind, answer proto.Message) {
	ctx, cancel := context.WithTimeout(ctx, recentTimeout)
	defer cancel()
	if w.Bus.Ask(ctx, kind, answer) != nil {
		proto.Reset(answer)
	}
}

// since keeps the well-formed messages from the last one at or before a time.
func since[M bus.Message](messages []M, from time.Duration) []M {
	messages = slices.DeleteFunc(messages, func(message M) bool { return !wellFormed(message) })
	for len(messages) > 1 && mediaTime(messages[1]) <= from {
		messages = messages[1:]
	}
	return messages
}

// before keeps the messages from before a time.
func before[M bus.Message](messages []M, until time.Duration) []M {
	return slices.DeleteFunc(messages, func(message M) bool { return mediaTime(message) >= until })
}
