package bus

import (
	"context"
	"fmt"
	"log/slog"
	"regexp"
	"sync"
	"sync/atomic"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	pb "signwire/proto/signwire/v1"
)

// Kind is the last token of a subject.
type Kind string

// The kinds of message. [Sentence], [Cue], [Control] and [Log] are the record, and the rest are live.
const (
	Video      Kind = "video"
	Tick       Kind = "tick"
	Audio      Kind = "audio"
	Original   Kind = "original"
	Want       Kind = "want"
	CatchUp    Kind = "catchup"
	History    Kind = "history"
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

// The kinds of request by which a new owner gets what it has missed.
const (
	RecentPoses    Kind = "recentposes"
	RecentReadings Kind = "recentreadings"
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
	// Queue is given a way to read a queue's depth until ctx is done.
	Queue(ctx context.Context, channel, queue string, capacity int, depth func() int)
}

// Bus is a process's link to NATS. It is safe for concurrent use.
type Bus struct {
	conn    *nats.Conn
	streams jetstream.JetStream
	// The older API, which alone can ask a stream's leader for a message without first looking the stream up.
	reader nats.JetStreamContext
	// A second connection, for leases, which video cannot clog.
	control   *Bus
	counter   Counter
	log       *slog.Logger
	fence     fence
	retention retention
	// In how many copies each stream is to be kept, or zero.
	copies int
	// The record takes drafts with a shorter life than its own.
	draftsExpire atomic.Bool
	// The names of the streams that have been seen to agree with the retention and the copies.
	settled sync.Map
	// Why the last attempt to connect failed.
	refusal atomic.Pointer[error]
	// Of the embedded server, if there is one.
	folder     string
	stopServer func() error
	gaps       atomic.Pointer[[]RecordGap]
}

var channelName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$`)

// Channel is the part of the bus that belongs to one channel.
type Channel struct {
	bus  *Bus
	name string
	// Nil for a sender that needs none.
	lease *tenure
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
