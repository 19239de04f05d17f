package bus

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"
)

func packSubject(stage string) string { return "signwire._fleet.pack." + stage }

// TryPacks answers a stage's requests to try a pack, one at a time, until ctx is done. One replica gets each.
func (b *Bus) TryPacks(ctx context.Context, stage string, try func(name string) error) error {
	requests := make(chan *nats.Msg, 16)
	subscription, err := b.conn.ChanQueueSubscribe(packSubject(stage), stage, requests)
	if err != nil {
		return err
	}
	defer func() { _ = subscription.Unsubscribe() }()
	for {
		select {
		case request := <-requests:
			var refusal []byte
			if err := try(string(request.Data)); err != nil {
				refusal = []byte(err.Error())
			}
			_ = request.Respond(refusal) // The sender times out.
		case <-ctx.Done():
			return nil
		}
	}
}

// TryPack has a replica of a stage load a pack, and returns its refusal, if any. err means that none answered.
func (b *Bus) TryPack(ctx context.Context, stage, name string) (refusal, err error) {
	answer, err := b.conn.RequestWithContext(ctx, packSubject(stage), []byte(name))
	if err != nil {
		return nil, fmt.Errorf("no %s could try the pack: %w", stage, err)
	}
	if len(answer.Data) > 0 {
		return errors.New(string(answer.Data)), nil
	}
	return nil, nil
}
