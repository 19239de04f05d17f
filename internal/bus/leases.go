package bus

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	// LeaseLife is how long the bucket keeps a lease that nobody renews.
	LeaseLife  = time.Minute
	flushLimit = time.Second
)

// Leases is where the replicas of one stage meet, on the connection that carries no video.
type Leases struct {
	bus   *Bus
	stage string
}

// Leases takes a stage's name.
func (b *Bus) Leases(stage string) Leases { return Leases{bus: b, stage: stage} }

// The keys are STAGE.CHANNEL. An embedded server has only its own process to serve, and forgets its leases with it.
func (l Leases) bucket() bucket {
	return bucket{name: "signwire-leases-v1", life: LeaseLife, inMemory: l.bus.Folder() != ""}
}

// Read returns a channel's lease, or nil if there is none, and its revision.
func (l Leases) Read(ctx context.Context, channel string) (data []byte, revision uint64, err error) {
	last, err := l.bus.control.get(ctx, l.bucket(), l.stage+"."+channel)
	return last.data, last.sequence, err
}

// Write stores a channel's lease if it is still at a revision, and otherwise fails with [ErrChanged].
func (l Leases) Write(ctx context.Context, channel string, data []byte, revision uint64) error {
	return l.bus.control.swap(ctx, l.bucket(), l.stage+"."+channel, data, revision)
}

// Flush waits a while for the server to have all that the stages have sent, which must come before a successor's.
func (l Leases) Flush() { _ = l.bus.conn.FlushTimeout(flushLimit) }

func (l Leases) subject(last string) string { return "signwire._leases." + l.stage + "." + last }

// Beat sends to every replica that listens, the sender too. One that can do no work, for want of its other connection,
// is silent.
func (l Leases) Beat(data []byte) {
	if l.bus.Err() == nil {
		_ = l.bus.control.conn.Publish(l.subject("beat"), data)
	}
}

// Listen hands over each beat until stop is called. Meanwhile the replica is not [Leases.Gone].
func (l Leases) Listen(id string, heard func([]byte)) (stop func(), err error) {
	conn := l.bus.control.conn
	presence, err := conn.Subscribe(l.subject(id), func(probe *nats.Msg) { _ = probe.Respond(nil) })
	if err != nil {
		return nil, err
	}
	beats, err := conn.Subscribe(l.subject("beat"), func(beat *nats.Msg) { heard(beat.Data) })
	return func() { _, _ = presence.Unsubscribe(), beats.Unsubscribe() }, err
}

// Gone reports whether NATS is sure that a replica is not connected. It is not of one that is frozen or slow.
func (l Leases) Gone(ctx context.Context, id string) bool {
	_, err := l.bus.control.conn.RequestWithContext(ctx, l.subject(id), nil)
	return errors.Is(err, nats.ErrNoResponders)
}
