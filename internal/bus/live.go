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
	// The place in the record of the last message that Store stored under a lease.
	stored uint64
}

// Publisher starts a sequence of messages.
func (c Channel) Publisher(kind Kind) *Publisher { return &Publisher{channel: c, kind: kind} }

// Number sets the channel, the lease and the next sequence number in a message's header.
func (p *Publisher) Number(message Message) {
	p.sequence++
	header := message.GetHeader()
	header.Channel, header.Lease, header.Sequence = p.channel.name, p.channel.Lease(), p.sequence
}

// Publish numbers a live message and sends it. One that cannot be sent is dropped and counted.
func (p *Publisher) Publish(message Message) {
	p.Number(message)
	p.Send(message)
}

// Send is Publish for a message that has been numbered. A frame of video is followed by a [Tick], which is the frame
// without its data, for those who need only the time.
func (p *Publisher) Send(message Message) {
	if video, isVideo := message.(*pb.Video); isVideo && p.kind == Video {
		defer p.channel.Publisher(Tick).Send(&pb.Video{Header: video.GetHeader(), Held: video.GetHeld()})
	}
	if err := p.channel.send(p.channel.subject(p.kind), message); err != nil {
		p.channel.dropped(p.kind, "unsent")
		return
	}
	p.channel.bus.counter.Published(p.channel.name, string(p.kind))
}

// Skip leaves a gap in the sequence, which passes a loss on to the receivers.
func (p *Publisher) Skip() { p.sequence++ }

// Continue makes the next message the one after a sequence number, for a successor that has missed nothing.
func (p *Publisher) Continue(sequence uint64) { p.sequence = sequence }

// Delivery is a message and the moment at which it reached this process.
type Delivery[M any] struct {
	Message  M
	Received time.Time
}

// Subscribe queues a channel's live messages of one kind until ctx is done. When the queue is full its oldest
// message is dropped and counted, as is one that is too large, cannot be decoded, or whose sender has lost its lease.
// The queue is never closed.
func Subscribe[T any, M pointer[T]](ctx context.Context, c Channel, kind Kind, capacity int) (<-chan Delivery[M], error) {
	queue := make(chan Delivery[M], capacity)
	var parts joiner
	subscription, err := c.bus.conn.Subscribe(c.subject(kind), func(received *nats.Msg) {
		if !c.admits(kind, received) {
			return
		}
		data, whole, err := parts.add(received)
		if err == nil && !whole {
			return
		}
		if len(data) > kind.largest() {
			c.dropped(kind, "too_large")
			return
		}
		message := M(new(T))
		if err != nil || !decode(data, message) {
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
	c.bus.counter.Queue(ctx, c.name, string(kind), capacity, func() int { return len(queue) })
	context.AfterFunc(ctx, func() { _ = subscription.Unsubscribe() })
	return queue, nil
}

// decode reports whether data is a message with the header that its type calls for.
func decode(data []byte, into proto.Message) bool {
	if proto.Unmarshal(data, into) != nil {
		return false
	}
	headed, needsHeader := into.(Message)
	return !needsHeader || headed.GetHeader() != nil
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
