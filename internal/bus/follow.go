package bus

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	pb "signwire/proto/signwire/v1"
)

// The live kinds between a channel's captioner replicas.
const (
	Airing Kind = "airing"
	Recap  Kind = "recap"
)

const (
	// The client gives a consumer up after two of these.
	followBeat = time.Second
	// The server deletes the consumer of a replica that has died after this long.
	followLinger = 30 * time.Second
	followBatch  = 64
)

var errFollowGap = errors.New("a message from the record was lost")

// Place is a position in the record: after the message that has a number and was stored at a time. With no number,
// it is after the time.
type Place struct {
	Sequence uint64
	Stored   time.Time
}

// Input is one step through a channel's sentences and commands.
type Input struct {
	// At most one is set.
	Sentence *pb.Sentence
	Control  *pb.Control
	Received time.Time
	// Where to go on from after this input.
	Place Place
	// The record has been reached, at the start or after a failure. It may have lost its store meanwhile.
	Reached bool
	// Others are stored already, and follow at once.
	More bool
	// The record cannot be read, and Follow will try again. Nothing else is set.
	Err error
}

// Follow hands over a channel's sentences and commands from a place, each once and in the order in which they were
// stored, until ctx is done. The caller keeps the place, so nothing waits for a reader that has died.
func (c Channel) Follow(ctx context.Context, from Place, handle func(Input)) {
	f := follower{channel: c, place: from, handle: handle}
	_ = retry(ctx, func() error {
		for {
			// A consumer is lost with its server, which need not be the stream's leader.
			if reached, err := f.read(ctx); !reached || ctx.Err() != nil {
				return err
			}
		}
	}, func(err error) { handle(Input{Err: err}) })
}

type follower struct {
	channel Channel
	place   Place
	handle  func(Input)
}

// read follows one consumer for as long as it lasts, and reports whether that is a reason to try another at once.
func (f *follower) read(ctx context.Context) (lasted bool, err error) {
	consumer, stream, err := f.open(ctx)
	if err != nil {
		return false, err
	}
	opened := time.Now()
	var watching sync.WaitGroup
	defer watching.Wait()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	watching.Go(func() {
		stop(f.channel.bus.watchRecord(ctx))
		// The server forgets it anyway, so a stage that is stopping does not wait long.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordRetry)
		defer cancel()
		_ = stream.DeleteConsumer(ctx, consumer.CachedInfo().Name)
	})
	messages, err := consumer.Messages(jetstream.PullMaxMessages(followBatch), jetstream.PullHeartbeat(followBeat))
	if err != nil {
		return false, err
	}
	defer messages.Stop()

	more := consumer.CachedInfo().NumPending > 0
	f.handle(Input{Place: f.place, Reached: true, More: more})
	for count := uint64(1); ; count++ {
		// One that was said to follow may have expired.
		wait := jetstream.NextContext(ctx)
		if more {
			wait = jetstream.NextMaxWait(followBeat)
		}
		received, err := messages.Next(wait)
		if ctx.Err() != nil {
			return false, context.Cause(ctx)
		}
		var place *jetstream.MsgMetadata
		if err == nil {
			place, err = received.Metadata()
		}
		if err == nil && place.Sequence.Consumer != count {
			err = errFollowGap
		}
		if err != nil {
			return time.Since(opened) >= followBeat, err
		}
		f.place, more = Place{Sequence: place.Sequence.Stream, Stored: place.Timestamp}, place.NumPending > 0
		input := f.decode(received)
		input.Received, input.Place, input.More = time.Now(), f.place, more
		f.handle(input)
	}
}

func (f *follower) open(ctx context.Context) (jetstream.Consumer, jetstream.Stream, error) {
	ctx, cancel := context.WithTimeout(ctx, recordTimeout)
	defer cancel()
	stream, err := f.channel.bus.record(ctx)
	if err != nil {
		return nil, nil, err
	}
	config := jetstream.ConsumerConfig{
		FilterSubjects: []string{f.channel.subject(Sentence), f.channel.subject(Control)},
		DeliverPolicy:  jetstream.DeliverByStartSequencePolicy, OptStartSeq: f.place.Sequence + 1,
		AckPolicy: jetstream.AckNonePolicy, MemoryStorage: true, Replicas: 1, InactiveThreshold: followLinger,
	}
	// Numbers start again when NATS loses its store, and then all that it holds is later than the place.
	state := stream.CachedInfo().State
	if f.place.Sequence == 0 || f.place.Sequence > state.LastSeq || state.FirstTime.After(f.place.Stored) {
		config.DeliverPolicy, config.OptStartSeq, config.OptStartTime = jetstream.DeliverByStartTimePolicy, 0, new(f.place.Stored.Add(1))
	}
	consumer, err := stream.CreateConsumer(ctx, config)
	return consumer, stream, err
}

func (f *follower) decode(received jetstream.Msg) (input Input) {
	kind, sentence, control := Kind(strings.TrimPrefix(received.Subject(), f.channel.subject(""))), new(pb.Sentence), new(pb.Control)
	switch data := received.Data(); {
	case len(data) == 0:
	case kind == Sentence && decode(data, sentence):
		input.Sentence = sentence
	case kind == Control && decode(data, control):
		input.Control = control
	default:
		f.channel.dropped(kind, "malformed")
	}
	return input
}

// watchRecord returns once the record has no leader, which a consumer on a server that is still up does not show.
func (b *Bus) watchRecord(ctx context.Context) (err error) {
	for err == nil && pause(ctx, followBeat) == nil {
		look, cancel := context.WithTimeout(ctx, recordTimeout)
		var stream jetstream.Stream
		stream, err = b.record(look)
		if err == nil {
			if cluster := stream.CachedInfo().Cluster; cluster != nil && cluster.Leader == "" {
				err = errors.New("its stream has no leader")
			}
		}
		cancel()
	}
	return err
}
