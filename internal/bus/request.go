package bus

import (
	"context"
	"time"

	"github.com/nats-io/nats.go"
	"google.golang.org/protobuf/proto"

	pb "signwire/proto/signwire/v1"
)

// ServeCatchUp answers requests for the frames since the last keyframe, one at a time, until ctx is done.
func (c Channel) ServeCatchUp(ctx context.Context, frames func() []*pb.Video) error {
	subscription, err := c.bus.conn.Subscribe(c.subject(CatchUp), func(request *nats.Msg) {
		if c.bus.send(request.Reply, &pb.CatchUp{Videos: frames()}) != nil {
			c.dropped(CatchUp, "unsent")
		}
	})
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = subscription.Unsubscribe() })
	return nil
}

// CatchUp asks ingest for the frames since the last keyframe. It fails at once if no ingest is running.
func (c Channel) CatchUp(ctx context.Context) (none Delivery[[]*pb.Video], err error) {
	inbox, err := c.bus.conn.SubscribeSync(c.bus.conn.NewInbox())
	if err != nil {
		return none, err
	}
	defer func() { _ = inbox.Unsubscribe() }()
	if err := c.bus.conn.PublishRequest(c.subject(CatchUp), inbox.Subject, nil); err != nil {
		return none, err
	}
	var parts joiner
	for {
		received, err := inbox.NextMsgWithContext(ctx)
		if err != nil {
			return none, err
		}
		data, whole, err := parts.add(received)
		if err != nil {
			return none, err
		}
		if whole {
			var answer pb.CatchUp
			err := proto.Unmarshal(data, &answer)
			return Delivery[[]*pb.Video]{Message: answer.GetVideos(), Received: time.Now()}, err
		}
	}
}
