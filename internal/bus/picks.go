package bus

import (
	"context"

	"github.com/nats-io/nats.go"
	"google.golang.org/protobuf/proto"

	pb "signwire/proto/signwire/v1"
)

// Mend is the request by which a captioner has a sentence composed again with an operator's picks.
const Mend Kind = "mend"

// ServeMending answers requests to mend a sentence, one at a time, until ctx is done.
func (c Channel) ServeMending(ctx context.Context, mend func(*pb.MendRequest) *pb.Mended) error {
	subscription, err := c.bus.conn.Subscribe(c.subject(Mend), func(received *nats.Msg) {
		request := &pb.MendRequest{}
		if proto.Unmarshal(received.Data, request) != nil {
			c.dropped(Mend, "malformed")
			return
		}
		data, err := proto.Marshal(mend(request))
		if err != nil || received.Respond(data) != nil {
			c.dropped(Mend, "unsent")
		}
	})
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = subscription.Unsubscribe() })
	return nil
}

// AskMending blocks until the translator has answered or ctx is done. It fails at once if there is no translator.
func (c Channel) AskMending(ctx context.Context, request *pb.MendRequest) (*pb.Mended, error) {
	data, err := proto.Marshal(request)
	if err != nil {
		return nil, err
	}
	answer, err := c.bus.conn.RequestWithContext(ctx, c.subject(Mend), data)
	if err != nil {
		return nil, err
	}
	mended := &pb.Mended{}
	return mended, proto.Unmarshal(answer.Data, mended)
}
