package bus

import (
	"context"
	"errors"
	"sync"

	"github.com/nats-io/nats.go"
	"google.golang.org/protobuf/proto"

	pb "signwire/proto/signwire/v1"
)

const (
	mostAnswering = 16
	// Requests that wait for a turn. Any more are dropped, and their senders time out.
	sessionQueue = 1024
)

// ErrNoHolder means that no captioner that is connected to NATS goes by that name.
var ErrNoHolder = errors.New("no captioner holds the session")

// No channel's name starts with an underscore.
func sessionSubject(holder string) string { return "signwire._holder." + holder + ".session" }

// ServeSessions answers the requests for a holder's sessions, several at a time. It blocks until ctx is done and
// those under way are answered. A request that cannot be decoded is ignored.
func (b *Bus) ServeSessions(ctx context.Context, holder string, answer func(*pb.SessionRequest) *pb.SessionAnswer) error {
	queue := make(chan *nats.Msg, sessionQueue)
	subscription, err := b.conn.ChanSubscribe(sessionSubject(holder), queue)
	if err != nil {
		return err
	}
	var answering sync.WaitGroup
	for range mostAnswering {
		answering.Go(func() {
			for {
				select {
				case received := <-queue:
					respond(received, answer)
				case <-ctx.Done():
					return
				}
			}
		})
	}
	answering.Wait()
	_ = subscription.Unsubscribe() // It fails only if the connection is closed.
	return nil
}

func respond(received *nats.Msg, answer func(*pb.SessionRequest) *pb.SessionAnswer) {
	var request pb.SessionRequest
	if proto.Unmarshal(received.Data, &request) != nil {
		return
	}
	if data, err := proto.Marshal(answer(&request)); err == nil {
		_ = received.Respond(data) // The sender times out.
	}
}

// AskHolder sends a request to the captioner that holds its session, and waits for the answer until ctx is done.
func (b *Bus) AskHolder(ctx context.Context, holder string, request *pb.SessionRequest) (*pb.SessionAnswer, error) {
	data, err := proto.Marshal(request)
	if err != nil {
		return nil, err
	}
	received, err := b.conn.RequestWithContext(ctx, sessionSubject(holder), data)
	if errors.Is(err, nats.ErrNoResponders) {
		return nil, ErrNoHolder
	} else if err != nil {
		return nil, err
	}
	var answer pb.SessionAnswer
	return &answer, proto.Unmarshal(received.Data, &answer)
}
