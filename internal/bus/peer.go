package bus

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"google.golang.org/protobuf/proto"

	pb "signwire/proto/signwire/v1"
)

const (
	maxAnswering = 16
	// Requests that wait for a turn. Any more are dropped, and their senders time out.
	sessionQueue = 1024
	// How long a holder that stops waits for NATS to know it.
	partingLimit = time.Second
)

// ErrNoHolder means that no captioner that is connected to NATS goes by that name.
var ErrNoHolder = errors.New("no captioner holds the session")

// No channel's name starts with an underscore.
func sessionSubject(holder string) string { return "signwire._holder." + holder + ".session" }

// ServeSessions answers the requests for a holder's sessions, several at a time. It blocks until ctx is done and
// those that reached it are answered. A request that cannot be decoded is ignored.
func (b *Bus) ServeSessions(ctx context.Context, holder string, answer func(*pb.SessionRequest) *pb.SessionAnswer) error {
	queue := make(chan *nats.Msg, sessionQueue)
	subscription, err := b.conn.ChanSubscribe(sessionSubject(holder), queue)
	if err != nil {
		return err
	}
	var answering sync.WaitGroup
	parted := make(chan struct{})
	for range maxAnswering {
		answering.Go(func() {
			for {
				select {
				case received := <-queue:
					respond(received, answer)
				case <-parted:
					if len(queue) == 0 {
						return
					}
				}
			}
		})
	}
	<-ctx.Done()
	// Until NATS has the unsubscription, it sends requests here and does not say that there is no holder.
	if subscription.Drain() == nil && b.conn.IsConnected() {
		_ = b.conn.FlushTimeout(partingLimit) // Senders then time out, as if this process had been killed.
	}
	close(parted)
	answering.Wait()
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
