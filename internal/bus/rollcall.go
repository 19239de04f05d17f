package bus

import (
	"context"
	"crypto/rand"

	"github.com/nats-io/nats.go"
	"google.golang.org/protobuf/proto"

	pb "signwire/proto/signwire/v1"
)

// Shown is live, and goes from each captioner replica to the others.
const Shown Kind = "shown"

const rollCallSubject = "signwire._fleet.rollcall"

// AnswerRollCalls answers each captioner that asks, one at a time, until ctx is done.
func (b *Bus) AnswerRollCalls(ctx context.Context, answer func(*pb.RollCall) *pb.Presence) error {
	// A long answer goes in parts, which a subject of its own keeps apart from those of other processes.
	own := "." + rand.Text()
	subscription, err := b.conn.Subscribe(rollCallSubject, func(request *nats.Msg) {
		if call := new(pb.RollCall); request.Reply != "" && proto.Unmarshal(request.Data, call) == nil {
			_ = b.send(request.Reply+own, answer(call)) // The captioner takes this process for silent.
		}
	})
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = subscription.Unsubscribe() })
	return nil
}

// CallRoll asks every process, this one too, and hands each answer to take until that returns false or ctx is done.
func (b *Bus) CallRoll(ctx context.Context, call *pb.RollCall, take func(*pb.Presence) (more bool)) error {
	data, err := proto.Marshal(call)
	if err != nil {
		return err
	}
	inbox := b.conn.NewInbox()
	answers, err := b.conn.SubscribeSync(inbox + ".*")
	if err != nil {
		return err
	}
	defer func() { _ = answers.Unsubscribe() }()
	if err := b.conn.PublishRequest(rollCallSubject, inbox, data); err != nil {
		return err
	}
	for parts := map[string]joiner{}; ; {
		received, err := answers.NextMsgWithContext(ctx)
		if ctx.Err() != nil {
			return nil
		}
		if err != nil {
			return err
		}
		joining := parts[received.Subject]
		data, whole, _ := joining.add(received) // A damaged answer is as none.
		parts[received.Subject] = joining
		if presence := new(pb.Presence); whole && proto.Unmarshal(data, presence) == nil && !take(presence) {
			return nil
		}
	}
}
