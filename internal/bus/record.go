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

// record finds or creates the stream.
func (b *Bus) record(ctx context.Context) (jetstream.Stream, error) {
	return b.ensure(ctx, recordStream, func(copies int) error {
		config := jetstream.StreamConfig{Name: recordStream, Replicas: copies}
		for _, kind := range []Kind{Sentence, Cue, Control, Log} {
			config.Subjects = append(config.Subjects, "signwire.*."+string(kind))
		}
		_, err := b.streams.CreateStream(ctx, keeping(config, cmp.Or(b.keep, usualKeep)))
		return err
	})
}

func keeping(config jetstream.StreamConfig, keep time.Duration) jetstream.StreamConfig {
	config.MaxAge, config.Duplicates = keep, min(keep, duplicateWindow)
	config.MaxMsgsPerSubject = recordRate * int64(max(keep, usualKeep)/time.Second)
	return config
}

// Store numbers a message of the record and blocks until the record has it, once, or ctx is done. It calls failed
// with the cause of each attempt that fails. It gives up with [ErrSuperseded], or on a message that is too large.
func (p *Publisher) Store(ctx context.Context, message Message, failed func(error)) error {
	p.Number(message)
	data, err := proto.Marshal(message)
	if err != nil {
		return err
	}
	if err := p.store(ctx, data, failed); err != nil {
		return err
	}
	p.channel.bus.counter.Published(p.channel.name, string(p.kind))
	return nil
}

// Claim blocks, as Store does, until no earlier owner can add to these kinds. A Replay after it has all that they
// stored. The claim is an empty message, which readers pass over.
func (c Channel) Claim(ctx context.Context, failed func(error), kinds ...Kind) error {
	if c.lease == nil {
		return nil
	}
	for _, kind := range kinds {
		if err := c.Publisher(kind).store(ctx, nil, failed); err != nil {
			return err
		}
	}
	return nil
}

// HasCues reports whether the record holds any cue of the channel.
func (c Channel) HasCues(ctx context.Context) (bool, error) {
	last, err := c.bus.lastStored(ctx, recordStream, c.subject(Cue))
	return last.exists(), err
}

// DeleteRecord removes the channel's cues, sentences, commands and log for good.
func (c Channel) DeleteRecord(ctx context.Context) error {
	return c.bus.purge(ctx, recordStream, c.subject("*"))
}

func (p *Publisher) store(ctx context.Context, data []byte, failed func(error)) error {
	c, id := p.channel, rand.Text()
	return retry(ctx, func() error {
		ctx, cancel := context.WithTimeout(ctx, recordTimeout)
		defer cancel()
		message := c.message(c.subject(p.kind), data)
		message.Header.Set(jetstream.MsgIDHeader, id)
		if c.lease == nil {
			_, err := c.bus.put(ctx, theRecord{}, message)
			return err
		}
		for {
			stored, err := c.bus.put(ctx, theRecord{}, following(p.stored, message))
			if err == nil {
				p.stored = stored
			}
			if !errors.Is(err, ErrChanged) {
				return err
			}
			last, err := c.lastUnlessSuperseded(ctx, recordStream, message.Subject)
			if err != nil {
				return err
			}
			// The message is the last already if only the answer to an earlier attempt was lost.
			if p.stored = last.sequence; last.id == id {
				return nil
			}
		}
	}, failed)
}

// retry repeats an attempt until it works, can never work, or ctx is done.
func retry(ctx context.Context, attempt func() error, failed func(error)) error {
	for {
		err := attempt()
		if err == nil || ctx.Err() != nil || errors.Is(err, ErrSuperseded) || errors.Is(err, nats.ErrMaxPayload) {
			return err
		}
		failed(fmt.Errorf("the record is out of reach: %w", err))
		if err := pause(ctx, recordRetry); err != nil {
			return err
		}
	}
}

func pause(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(length):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
