package bus

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// A message that went to a replica which then froze or died goes to its successor after this long.
const redelivery = time.Second

// Consume hands a channel's recorded messages of one kind to handle, in order, until ctx is done. The server keeps the
// named reader's place, so a restart or a successor misses nothing. It calls health with nil after each look at the
// record that works, and with the cause after each that fails.
func Consume[T any, M pointer[T]](ctx context.Context, c Channel, kind Kind, reader string, handle func(Delivery[M]), health func(error)) {
	var handled jetstream.MsgMetadata
	take := func(received jetstream.Msg) error {
		place, err := received.Metadata()
		if err != nil {
			return err
		}
		// An acknowledgement can be late, or lost with a leader.
		repeated := place.Sequence.Stream == handled.Sequence.Stream && place.Timestamp.Equal(handled.Timestamp)
		handled = *place
		switch message := M(new(T)); {
		case repeated, len(received.Data()) == 0:
		case decode(received.Data(), message):
			handle(Delivery[M]{Message: message, Received: time.Now()})
		default:
			c.dropped(kind, "malformed")
		}
		if ctx.Err() != nil {
			return nil
		}
		return received.Ack()
	}
	_ = retry(ctx, func() error {
		consumer, err := c.durable(ctx, kind, reader)
		for err == nil && ctx.Err() == nil {
			health(nil)
			var received jetstream.Msg
			if received, err = next(ctx, consumer); received != nil {
				err = take(received)
			}
		}
		return err
	}, health)
}

// next waits a while for a message, and returns nil if none came.
func next(ctx context.Context, consumer jetstream.Consumer) (jetstream.Msg, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*redelivery)
	defer cancel()
	received, err := consumer.Next(jetstream.FetchContext(ctx))
	if errors.Is(err, nats.ErrTimeout) {
		return nil, nil
	}
	return received, err
}

func (c Channel) durable(ctx context.Context, kind Kind, reader string) (jetstream.Consumer, error) {
	ctx, cancel := context.WithTimeout(ctx, recordTimeout)
	defer cancel()
	stream, err := c.bus.record(ctx)
	if err != nil {
		return nil, err
	}
	config := jetstream.ConsumerConfig{
		Durable: reader + "-" + string(kind) + "-" + c.name, FilterSubject: c.subject(kind),
		// One at a time, so that one that is delivered again keeps its place in the order.
		MaxAckPending: 1, AckWait: redelivery,
	}
	if keep := stream.CachedInfo().Config.MaxAge; keep != 0 {
		// A reader that was forgotten sooner would be handed again what it has had.
		config.InactiveThreshold = max(keep, usualKeep)
	}
	return stream.CreateOrUpdateConsumer(ctx, config)
}
