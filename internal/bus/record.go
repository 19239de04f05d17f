package bus

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"
)

const (
	// recordStream holds the messages of proto/signwire/v1.
	recordStream = "signwire-record-v1"
	recordAge    = 24 * time.Hour
	// For each channel and kind: a day at over three a second.
	recordLength = 300_000

	recordTimeout = 3 * time.Second
	recordRetry   = 250 * time.Millisecond
	replayBatch   = 1000
)

// record finds the stream, and creates it only if it is missing, so that an operator's own limits stay.
func (b *Bus) record(ctx context.Context) (jetstream.Stream, error) {
	if err := b.Err(); err != nil {
		return nil, err
	}
	stream, err := b.streams.Stream(ctx, recordStream)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		stream, err = b.streams.CreateStream(ctx, jetstream.StreamConfig{
			Name: recordStream, Subjects: []string{"signwire.*." + string(Sentence), "signwire.*." + string(Cue)},
			MaxAge: recordAge, MaxMsgsPerSubject: recordLength,
		})
	}
	if errors.Is(err, nats.ErrNoResponders) {
		return nil, errors.New("NATS has no JetStream: start it with --jetstream")
	}
	return stream, err
}

// Store numbers a sentence or a cue and blocks until the record has it, once, or ctx is done.
// It calls failed with the cause of each attempt that fails.
func (p *Publisher) Store(ctx context.Context, message Message, failed func(error)) error {
	p.Number(message)
	data, err := proto.Marshal(message)
	if err != nil {
		return err
	}
	bus, id := p.channel.bus, rand.Text()
	attempt := func() error {
		ctx, cancel := context.WithTimeout(ctx, recordTimeout)
		defer cancel()
		publish := func() error {
			_, err := bus.streams.Publish(ctx, p.channel.subject(p.kind), data, jetstream.WithMsgID(id), jetstream.WithRetryAttempts(0))
			return err
		}
		if publish() == nil {
			return nil
		}
		if _, err := bus.record(ctx); err != nil {
			return err
		}
		return publish()
	}
	if err := retry(ctx, attempt, failed); err != nil {
		return err
	}
	bus.counter.Published(p.channel.name, string(p.kind))
	return nil
}

// Consume hands a channel's sentences or cues to handle, in order, until ctx is done. The server keeps the
// named reader's place, so a restart misses nothing. It calls health with nil after each look at the record that
// works, and with the cause after each that fails.
func Consume[T any, M pointer[T]](ctx context.Context, c Channel, kind Kind, reader string, handle func(Delivery[M]), health func(error)) {
	config := jetstream.ConsumerConfig{
		Durable: reader + "-" + c.name, FilterSubject: c.subject(kind), InactiveThreshold: recordAge,
		// One at a time, so that one that is delivered again keeps its place in the order.
		MaxAckPending: 1, AckWait: recordTimeout,
	}
	_ = retry(ctx, func() error {
		consumer, _, err := c.bus.consumer(ctx, config)
		for err == nil && ctx.Err() == nil {
			health(nil)
			var received jetstream.Msg
			if received, err = next(ctx, consumer); received == nil {
				continue
			}
			if message := M(new(T)); proto.Unmarshal(received.Data(), message) == nil {
				handle(Delivery[M]{Message: message, Received: time.Now()})
			} else {
				c.dropped(kind, "malformed")
			}
			if ctx.Err() == nil {
				err = received.Ack()
			}
		}
		return err
	}, health)
}

// next waits a while for a message, and returns nil if none came.
func next(ctx context.Context, consumer jetstream.Consumer) (jetstream.Msg, error) {
	ctx, cancel := context.WithTimeout(ctx, recordTimeout)
	defer cancel()
	received, err := consumer.Next(jetstream.FetchContext(ctx))
	if errors.Is(err, nats.ErrTimeout) {
		return nil, nil
	}
	return received, err
}

// Replay hands over what the record holds of one kind, oldest first, from a moment until handle returns false.
func Replay[T any, M pointer[T]](ctx context.Context, c Channel, kind Kind, since time.Time, handle func(M) bool) error {
	// The server counts in nanoseconds from 1970, and cannot take dates centuries away.
	if since.After(time.Now().Add(recordAge)) {
		return nil
	}
	if epoch := time.Unix(0, 0); since.Before(epoch) {
		since = epoch
	}
	consumer, stream, err := c.bus.consumer(ctx, jetstream.ConsumerConfig{
		FilterSubject: c.subject(kind), DeliverPolicy: jetstream.DeliverByStartTimePolicy, OptStartTime: &since,
		AckPolicy: jetstream.AckNonePolicy, MemoryStorage: true, Replicas: 1, InactiveThreshold: time.Minute,
	})
	if err != nil {
		return err
	}
	defer func() { _ = stream.DeleteConsumer(ctx, consumer.CachedInfo().Name) }()

	for left := int(consumer.CachedInfo().NumPending); left > 0; {
		batch, err := consumer.FetchNoWait(min(left, replayBatch))
		if err != nil {
			return err
		}
		before := left
		for received := range batch.Messages() {
			left--
			if message := M(new(T)); proto.Unmarshal(received.Data(), message) == nil && !handle(message) {
				return nil
			}
		}
		// An empty batch means that the rest has just expired, unless the connection went.
		if err := errors.Join(batch.Error(), ctx.Err(), c.bus.Err()); err != nil || left == before {
			return err
		}
	}
	return nil
}

func (b *Bus) consumer(ctx context.Context, config jetstream.ConsumerConfig) (jetstream.Consumer, jetstream.Stream, error) {
	ctx, cancel := context.WithTimeout(ctx, recordTimeout)
	defer cancel()
	stream, err := b.record(ctx)
	if err != nil {
		return nil, nil, err
	}
	consumer, err := stream.CreateOrUpdateConsumer(ctx, config)
	return consumer, stream, err
}

// retry repeats an attempt until it works or ctx is done.
func retry(ctx context.Context, attempt func() error, failed func(error)) error {
	for {
		err := attempt()
		if err == nil || ctx.Err() != nil {
			return err
		}
		failed(fmt.Errorf("the record is out of reach: %w", err))
		select {
		case <-time.After(recordRetry):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
