package bus

import (
	"context"
	"time"

	"github.com/nats-io/nats.go"
	"google.golang.org/protobuf/proto"

	pb "signwire/proto/signwire/v1"
)

// Publisher numbers and sends one kind of message. One goroutine uses it at a time.
type Publisher struct {
	channel  Channel
	kind     Kind
	sequence uint64
}

// Publisher starts a sequence of messages.
func (c Channel) Publisher(kind Kind) *Publisher { return &Publisher{channel: c, kind: kind} }

// Number sets the channel and the next sequence number in a message's header.
func (p *Publisher) Number(message Message) {
	p.sequence++
	header := message.GetHeader()
	header.Channel, header.Sequence = p.channel.name, p.sequence
}

// Publish numbers a live message and sends it. One that cannot be sent is dropped and counted.
func (p *Publisher) Publish(message Message) {
	p.Number(message)
	p.Send(message)
}

// Send is Publish for a message that has been numbered.
func (p *Publisher) Send(message Message) {
	if err := p.channel.bus.send(p.channel.subject(p.kind), message); err != nil {
		p.channel.dropped(p.kind, "unsent")
		return
	}
	p.channel.bus.counter.Published(p.channel.name, string(p.kind))
}

// Skip leaves a gap in the sequence, which passes a loss on to the receivers.
func (p *Publisher) Skip() { p.sequence++ }

// Delivery is a message and the moment at which it reached this process.
type Delivery[M any] struct {
	Message  M
	Received time.Time
}

// Subscribe queues a channel's live messages of one kind until ctx is done. When the queue is full its oldest
// message is dropped and counted, as is one that cannot be decoded. The queue is never closed.
func Subscribe[T any, M pointer[T]](ctx context.Context, c Channel, kind Kind, capacity int) (<-chan Delivery[M], error) {
	queue := make(chan Delivery[M], capacity)
	var parts joiner
	subscription, err := c.bus.conn.Subscribe(c.subject(kind), func(received *nats.Msg) {
		data, whole, err := parts.add(received)
		if err == nil && !whole {
			return
		}
		message := M(new(T))
		if err != nil || proto.Unmarshal(data, message) != nil {
			c.dropped(kind, "malformed")
			return
		}
		if len(queue) == capacity {
			select {
			case <-queue:
				c.dropped(kind, "queue_full")
			default:
			}
		}
		queue <- Delivery[M]{Message: message, Received: time.Now()}
	})
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = subscription.Unsubscribe() })
	return queue, nil
}

// Step is how a message relates to the one before it.
type Step int

const (
	// Next is the message that was expected, or the first.
	Next Step = iota
	// Gap means that messages were lost, or that the sender restarted.
	Gap
	// Rewind means that media time went back: the channel's clock was lost, and has started again.
	Rewind
)

// Cursor follows the headers of one kind of message. The zero value is ready to use.
type Cursor struct {
	last *pb.Header
}

// Advance takes the next message's header.
func (c *Cursor) Advance(header *pb.Header) Step {
	last := c.last
	c.last = header
	switch {
	case last == nil:
		return Next
	case header.GetMediaTime().AsDuration() < last.GetMediaTime().AsDuration():
		return Rewind
	case header.GetSequence() != last.GetSequence()+1:
		return Gap
	}
	return Next
}
