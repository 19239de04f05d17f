// Package push holds what the outputs share that push JSON to browsers: a queue for each listener (listeners.go), and
// the message for a cue (cue.go).
package push

import (
	"context"
	"sync"

	"signwire/captioner"
)

// queueLength holds the largest burst of poses three times over.
const queueLength = 256

// Listeners hands messages to all who listen to one stream of them, and never waits for a listener. It is safe for
// concurrent use.
type Listeners struct {
	// Dropped is called for each message that a listener misses because its queue is full.
	Dropped func()

	mutex sync.Mutex
	// Each listener's queue, and which items it wants.
	queues map[chan []byte]func(captioner.Item) bool
}

// Add queues some first messages, and then those for the items that a listener wants, until ctx is done.
func (l *Listeners) Add(ctx context.Context, first [][]byte, wants func(captioner.Item) bool) <-chan []byte {
	queue := make(chan []byte, queueLength)
	for _, message := range first {
		l.offer(queue, message)
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.queues == nil {
		l.queues = map[chan []byte]func(captioner.Item) bool{}
	}
	l.queues[queue] = wants
	context.AfterFunc(ctx, func() {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		delete(l.queues, queue)
	})
	return queue
}

// Send queues an item's message. It builds that once, and only if someone wants it.
func (l *Listeners) Send(item captioner.Item, build func() []byte) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	var message []byte
	for queue, wants := range l.queues {
		if !wants(item) {
			continue
		}
		if message == nil {
			message = build()
		}
		l.offer(queue, message)
	}
}

func (l *Listeners) offer(queue chan []byte, message []byte) {
	select {
	case queue <- message:
	default:
		l.Dropped()
	}
}
