package bus

import (
	"context"
	"time"

	"github.com/nats-io/nats.go"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "signwire/proto/signwire/v1"
)

// Answer answers requests of one kind, one at a time, until ctx is done.
func (c Channel) Answer(ctx context.Context, kind Kind, answer func() proto.Message) error {
	return c.answer(ctx, kind, func([]byte) proto.Message { return answer() })
}

func (c Channel) answer(ctx context.Context, kind Kind, answer func(request []byte) proto.Message) error {
	subscription, err := c.bus.conn.Subscribe(c.subject(kind), func(request *nats.Msg) {
		if request.Reply == "" {
			c.dropped(kind, "malformed")
		} else if ctx.Err() == nil && c.send(request.Reply, answer(request.Data)) != nil {
			c.dropped(kind, "unsent")
		}
	})
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = subscription.Unsubscribe() })
	return nil
}

// Ask blocks until it has an answer or ctx is done. It fails at once if nobody is there to answer, and passes over the
// answer of a replica that has lost its lease.
func (c Channel) Ask(ctx context.Context, kind Kind, answer proto.Message) error {
	return c.ask(ctx, kind, nil, answer)
}

func (c Channel) ask(ctx context.Context, kind Kind, request []byte, answer proto.Message) error {
	inbox, err := c.bus.conn.SubscribeSync(c.bus.conn.NewInbox())
	if err != nil {
		return err
	}
	defer func() { _ = inbox.Unsubscribe() }()
	if err := c.bus.conn.PublishRequest(c.subject(kind), inbox.Subject, request); err != nil {
		return err
	}
	// The parts of two senders' answers can be interleaved.
	senders := map[string]*joiner{}
	for {
		received, err := inbox.NextMsgWithContext(ctx)
		if err != nil {
			return err
		}
		if !c.admits(kind, received) {
			continue
		}
		sender := received.Header.Get(leaseHeader)
		if senders[sender] == nil {
			senders[sender] = &joiner{}
		}
		data, whole, err := senders[sender].add(received)
		if err != nil {
			return err
		}
		if whole {
			return proto.Unmarshal(data, answer)
		}
	}
}

// ServeCatchUp answers requests for the frames since the last keyframe until ctx is done.
func (c Channel) ServeCatchUp(ctx context.Context, frames func() []*pb.Video) error {
	return c.Answer(ctx, CatchUp, func() proto.Message { return &pb.CatchUp{Videos: frames()} })
}

// CatchUp asks ingest for the frames since the last keyframe.
func (c Channel) CatchUp(ctx context.Context) (Delivery[[]*pb.Video], error) {
	return c.askForVideo(ctx, CatchUp, nil)
}

// ServeHistory answers requests for the frames around a media time until ctx is done.
func (c Channel) ServeHistory(ctx context.Context, page func(from time.Duration) []*pb.Video) error {
	return c.answer(ctx, History, func(request []byte) proto.Message {
		var from durationpb.Duration
		if proto.Unmarshal(request, &from) != nil {
			return &pb.CatchUp{}
		}
		return &pb.CatchUp{Videos: page(from.AsDuration())}
	})
}

// History asks ingest for some frames that start with the keyframe that the picture at a media time needs. Ingest keeps
// them for as long as the channel's delay.
func (c Channel) History(ctx context.Context, from time.Duration) (Delivery[[]*pb.Video], error) {
	request, err := proto.Marshal(durationpb.New(from))
	if err != nil {
		return Delivery[[]*pb.Video]{}, err
	}
	return c.askForVideo(ctx, History, request)
}

func (c Channel) askForVideo(ctx context.Context, kind Kind, request []byte) (Delivery[[]*pb.Video], error) {
	var answer pb.CatchUp
	if err := c.ask(ctx, kind, request, &answer); err != nil {
		return Delivery[[]*pb.Video]{}, err
	}
	return Delivery[[]*pb.Video]{Message: answer.GetVideos(), Received: time.Now()}, nil
}
