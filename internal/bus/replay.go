package bus

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	replayBatch = 500
	// How often in a row a replay starts again without having got further.
	replayAttempts = 3
)

var errReplayStalled = errors.New("the record has messages and does not send them")

// RecordTime reads the clock by which the record stamps what it stores. It may be another host's.
func (c Channel) RecordTime(ctx context.Context) (time.Time, error) {
	ctx, cancel := context.WithTimeout(ctx, recordTimeout)
	defer cancel()
	stream, err := c.bus.record(ctx)
	if err != nil {
		return time.Time{}, err
	}
	return stream.CachedInfo().TimeStamp, nil
}

// Replay hands over what the record holds of one kind, oldest first, from a moment until handle returns false.
// A delivery's Received is when it was stored. Replay holds one batch at a time, and a nil error means that
// nothing was left out.
func Replay[T any, M pointer[T]](ctx context.Context, c Channel, kind Kind, since time.Time, handle func(Delivery[M]) bool) error {
	// The server counts in nanoseconds from 1970, and cannot take dates centuries away.
	if since.After(time.Now().AddDate(1, 0, 0)) {
		return nil
	}
	if epoch := time.Unix(0, 0); since.Before(epoch) {
		since = epoch
	}
	r := replay{bus: c.bus, subject: c.subject(kind), since: since, handle: func(data []byte, stored time.Time) bool {
		message := M(new(T))
		return !decode(data, message) || handle(Delivery[M]{Message: message, Received: stored})
	}}
	end, err := c.bus.lastStored(ctx, recordStream, r.subject)
	if err != nil {
		return err
	}
	if !end.stored.Before(since) {
		r.end = end.sequence
	}
	for stalls := 0; stalls < replayAttempts; stalls++ {
		before := r.last
		if finished, err := r.read(ctx); finished || err != nil {
			return err
		}
		if r.last != before {
			stalls = 0
		}
	}
	return errReplayStalled
}

type replay struct {
	bus     *Bus
	subject string
	since   time.Time
	handle  func(data []byte, stored time.Time) bool
	// The stream's sequence number of the last message handled.
	last uint64
	// That of the last message that the leader had at the start. The consumer may be on a server that lags.
	end uint64
}

// read carries on with a new consumer until the end, or until that consumer has lost a message: the client ends
// a fetch that takes a second, without an error, and what the server sends after that is gone.
func (r *replay) read(ctx context.Context) (finished bool, err error) {
	config := jetstream.ConsumerConfig{
		FilterSubject: r.subject, DeliverPolicy: jetstream.DeliverByStartTimePolicy, OptStartTime: &r.since,
		AckPolicy: jetstream.AckNonePolicy, MemoryStorage: true, Replicas: 1, InactiveThreshold: time.Minute,
	}
	if r.last > 0 {
		config.DeliverPolicy, config.OptStartTime, config.OptStartSeq = jetstream.DeliverByStartSequencePolicy, nil, r.last+1
	}
	consumer, stream, err := r.bus.consumer(ctx, config)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		// It may have been placed on a server that has just died.
		return false, nil
	}
	if err != nil {
		return false, err
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordTimeout)
		defer cancel()
		_ = stream.DeleteConsumer(ctx, consumer.CachedInfo().Name)
	}()

	for count, pending := uint64(0), consumer.CachedInfo().NumPending; count < pending; {
		batch, err := consumer.FetchNoWait(int(min(pending-count, replayBatch)))
		if err != nil {
			return false, err
		}
		before := count
		for received := range batch.Messages() {
			place, err := received.Metadata()
			count++
			if err != nil || place.Sequence.Consumer != count {
				return false, err
			}
			r.last = place.Sequence.Stream
			if !r.handle(received.Data(), place.Timestamp) {
				return true, nil
			}
		}
		if err := errors.Join(ctx.Err(), r.bus.Err()); err != nil || batch.Error() != nil || count == before {
			return false, err
		}
	}
	if r.last >= r.end {
		return true, nil
	}
	// Either that server lags, or the messages have expired meanwhile.
	end, err := r.bus.lastStored(ctx, recordStream, r.subject)
	if err != nil || end.sequence == 0 {
		return err == nil, err
	}
	return false, pause(ctx, recordRetry)
}

func (b *Bus) consumer(ctx context.Context, config jetstream.ConsumerConfig) (jetstream.Consumer, jetstream.Stream, error) {
	ctx, cancel := context.WithTimeout(ctx, recordTimeout)
	defer cancel()
	stream, err := b.record(ctx)
	if err != nil {
		return nil, nil, err
	}
	consumer, err := stream.CreateConsumer(ctx, config)
	return consumer, stream, err
}
