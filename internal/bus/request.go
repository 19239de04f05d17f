package bus

import (
	"context"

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
func (c Channel) CatchUp(ctx context.Context) ([]*pb.Video, error) {
	inbox, err := c.bus.conn.SubscribeSync(c.bus.conn.NewInbox())
	if err != nil {
		return nil, err
	}
	defer func() { _ = inbox.Unsubscribe() }()
	if err := c.bus.conn.PublishRequest(c.subject(CatchUp), inbox.Subject, nil); err != nil {
		return nil, err
	}
	var parts joiner
	for {
		received, err := inbox.NextMsgWithContext(ctx)
		if err != nil {
			return nil, err
		}
		data, whole, err := parts.add(received)
		if err != nil {
			return nil, err
		}
		if whole {
			var answer pb.CatchUp
			err := proto.Unmarshal(data, &answer)
			return answer.GetVideos(), err
		}
	}
}
