package bus

import (
	"cmp"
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
	usualKeep    = 24 * time.Hour
	shortestKeep = time.Second
	// For each channel and kind, messages a second over the time kept. That is well above what signing makes,
	// and stops a fault in one channel from filling the disk.
	recordRate = 20
	// The server remembers a message's id this long, so that a retry does not store it twice.
	duplicateWindow = 2 * time.Minute

	recordTimeout = 3 * time.Second
	recordRetry   = 250 * time.Millisecond
)

func checkKeep(keep time.Duration) error {
	if keep != 0 && keep < shortestKeep {
		return fmt.Errorf("the record cannot be kept for %s: give --keep a second or more, such as 72h", keep)
	}
	return nil
}

// record finds or creates the stream. It changes an existing one only to set the time kept, once, so that an
// operator's own limits stay and processes that disagree do not fight.
func (b *Bus) record(ctx context.Context) (jetstream.Stream, error) {
	if err := b.Err(); err != nil {
		return nil, err
	}
	stream, err := b.streams.Stream(ctx, recordStream)
	switch {
	case errors.Is(err, jetstream.ErrStreamNotFound):
		config := jetstream.StreamConfig{Name: recordStream}
		for _, kind := range []Kind{Sentence, Cue, Control, Log} {
			config.Subjects = append(config.Subjects, "signwire.*."+string(kind))
		}
		stream, err = b.streams.CreateStream(ctx, keeping(config, cmp.Or(b.keep, usualKeep)))
	case err == nil && b.keep != 0 && !b.keepSet.Load() && stream.CachedInfo().Config.MaxAge != b.keep:
		stream, err = b.streams.UpdateStream(ctx, keeping(stream.CachedInfo().Config, b.keep))
	}
	if errors.Is(err, nats.ErrNoResponders) {
		return nil, errors.New("NATS has no JetStream: start it with --jetstream")
	}
	if err == nil && stream.CachedInfo().Config.MaxAge == b.keep {
		b.keepSet.Store(true)
	}
	return stream, err
}

func keeping(config jetstream.StreamConfig, keep time.Duration) jetstream.StreamConfig {
	config.MaxAge, config.Duplicates = keep, min(keep, duplicateWindow)
	config.MaxMsgsPerSubject = recordRate * int64(max(keep, usualKeep)/time.Second)
	return config
}

// Store numbers a message of the record and blocks until the record has it, once, or ctx is done.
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

// Consume hands a channel's recorded messages of one kind to handle, in order, until ctx is done. The server keeps the
// named reader's place, so a restart misses nothing. It calls health with nil after each look at the record that
// works, and with the cause after each that fails.
func Consume[T any, M pointer[T]](ctx context.Context, c Channel, kind Kind, reader string, handle func(Delivery[M]), health func(error)) {
	config := jetstream.ConsumerConfig{
		Durable: reader + "-" + string(kind) + "-" + c.name, FilterSubject: c.subject(kind),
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

func (b *Bus) consumer(ctx context.Context, config jetstream.ConsumerConfig) (jetstream.Consumer, jetstream.Stream, error) {
	ctx, cancel := context.WithTimeout(ctx, recordTimeout)
	defer cancel()
	stream, err := b.record(ctx)
	if err != nil {
		return nil, nil, err
	}
	if keep := stream.CachedInfo().Config.MaxAge; config.Durable != "" && keep != 0 {
		// A reader that was forgotten sooner would be handed again what it has had.
		config.InactiveThreshold = max(keep, usualKeep)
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
