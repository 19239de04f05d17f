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

	recordTimeout = 3 * time.Second
	recordRetry   = 250 * time.Millisecond
)

// record finds or creates the stream.
func (b *Bus) record(ctx context.Context) (jetstream.Stream, error) {
	return b.ensure(ctx, recordStream, func(copies int) error {
		config := jetstream.StreamConfig{Name: recordStream, Replicas: copies}
		for _, kind := range []Kind{Sentence, Cue, Control, Log} {
			config.Subjects = append(config.Subjects, "signwire.*."+string(kind))
		}
		_, err := b.streams.CreateStream(ctx, keeping(config, cmp.Or(b.retention.keep, usualKeep)))
		return err
	})
}

// Store numbers a message of the record and blocks until the record has it, once, or ctx is done. It calls failed
// with the cause of each attempt that fails. It gives up with [ErrSuperseded], or on a message that is too large.
func (p *Publisher) Store(ctx context.Context, message Message, failed func(error)) error {
	p.Number(message)
	data, err := proto.Marshal(message)
	if err != nil {
		return err
	}
	if err := p.store(ctx, data, isDraft(p.kind, message), failed); err != nil {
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
		if err := c.Publisher(kind).store(ctx, nil, false, failed); err != nil {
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

func (p *Publisher) store(ctx context.Context, data []byte, draft bool, failed func(error)) error {
	c, id := p.channel, rand.Text()
	return retry(ctx, func() error {
		ctx, cancel := context.WithTimeout(ctx, recordTimeout)
		defer cancel()
		message := c.message(c.subject(p.kind), data)
		message.Header.Set(jetstream.MsgIDHeader, id)
		if draft && c.bus.draftsExpire.Load() {
			message.Header.Set(jetstream.MsgTTLHeader, draftLife.String())
		}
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
			p.stored = last.sequence
			if last.id == id {
				return nil
			}
		}
	}, func(err error) {
		// The stream may have been made afresh, by a process or a server that gives messages no life of their own.
		if refusal, refused := errors.AsType[*jetstream.APIError](err); refused && refusal.ErrorCode == errCodeNoMessageLife {
			c.bus.draftsExpire.Store(false)
		}
		failed(err)
	})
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
