package bus

import (
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	"signwire/internal/secret"
	pb "signwire/proto/signwire/v1"
)

// Kind is the last token of a subject.
type Kind string

// The kinds of message. [Sentence], [Cue], [Control] and [Log] are the record, and the rest are live.
const (
	Video      Kind = "video"
	Audio      Kind = "audio"
	CatchUp    Kind = "catchup"
	Pose       Kind = "pose"
	Backdrop   Kind = "backdrop"
	Scene      Kind = "scene"
	Spelling   Kind = "spelling"
	Resolution Kind = "resolution"
	Status     Kind = "status"
	Sentence   Kind = "sentence"
	Cue        Kind = "cue"
	Control    Kind = "control"
	Log        Kind = "log"
)

const (
	reconnectPause = 500 * time.Millisecond
	// With two pings unanswered, a dead connection is noticed in seconds and not in minutes.
	pingInterval = 2 * time.Second
	writeTimeout = 2 * time.Second
)

// Message is a protobuf message that opens with a header.
type Message interface {
	proto.Message
	GetHeader() *pb.Header
}

// pointer lets a generic function allocate the message that it decodes.
type pointer[T any] interface {
	*T
	proto.Message
}

// Counter is told what happens to messages. It must not block.
type Counter interface {
	Published(channel, kind string)
	Dropped(channel, kind, reason string)
}

// Bus is one connection to NATS. It is safe for concurrent use.
type Bus struct {
	conn    *nats.Conn
	streams jetstream.JetStream
	counter Counter
	log     *slog.Logger
	// How long the record is to be kept, or zero, and whether the stream has been seen to agree.
	keep    time.Duration
	keepSet atomic.Bool
	// Of the embedded server, if there is one.
	folder     string
	stopServer func() error
}

// Connect joins the NATS servers at a comma-separated list of addresses. It does not wait for them: while
// they are away, live messages are dropped and the record waits. keep is as in [Store].
func Connect(addresses string, keep time.Duration, counter Counter, log *slog.Logger) (*Bus, error) {
	if err := checkKeep(keep); err != nil {
		return nil, err
	}
	return connect(addresses, keep, counter, log)
}

func connect(addresses string, keep time.Duration, counter Counter, log *slog.Logger, options ...nats.Option) (*Bus, error) {
	conn, err := nats.Connect(addresses, append([]nats.Option{
		nats.Name("signwire"), nats.RetryOnFailedConnect(true), nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(reconnectPause), nats.PingInterval(pingInterval), nats.FlusherTimeout(writeTimeout),
		// Buffering through an outage would deliver stale video after it.
		nats.ReconnectBufSize(-1),
		nats.NoCallbacksAfterClientClose(),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) { log.Warn("lost NATS, and will keep trying", "error", err) }),
		nats.ReconnectHandler(func(*nats.Conn) { log.Info("reached NATS") }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { log.Warn("NATS reported an error", "error", err) }),
	}, options...)...)
	if err != nil {
		// The client's own error can quote a piece of the password.
		return nil, fmt.Errorf("cannot use the NATS address %s: write nats://USER:PASSWORD@HOST:PORT", secret.Redact(addresses))
	}
	streams, err := jetstream.New(conn)
	if err != nil {
		conn.Close()
		return nil, err
	}
	return &Bus{conn: conn, streams: streams, counter: counter, log: log, keep: keep, stopServer: func() error { return nil }}, nil
}

// Err says why NATS cannot be reached now, or is nil.
func (b *Bus) Err() error {
	if b.conn.IsConnected() {
		return nil
	}
	if cause := b.conn.LastError(); cause != nil {
		return fmt.Errorf("not connected to NATS: %w", cause)
	}
	return errors.New("not connected to NATS")
}

// Close sends what is buffered and disconnects.
func (b *Bus) Close() error {
	b.conn.Close()
	return b.stopServer()
}

var channelName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$`)

// Channel is the part of the bus that belongs to one channel.
type Channel struct {
	bus  *Bus
	name string
}

// Channel checks that a name can stand in a subject and in an address.
func (b *Bus) Channel(name string) (Channel, error) {
	if !channelName.MatchString(name) {
		return Channel{}, fmt.Errorf("%q cannot name a channel: use up to 64 letters, digits, - and _, starting with a letter or digit", name)
	}
	return Channel{bus: b, name: name}, nil
}

// Name returns the channel's name.
func (c Channel) Name() string { return c.name }

func (c Channel) subject(kind Kind) string { return "signwire." + c.name + "." + string(kind) }

func (c Channel) dropped(kind Kind, reason string) {
	c.bus.counter.Dropped(c.name, string(kind), reason)
}
