package bus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	clusterCopies = 3
	// The server's code for copies asked of one that stands alone.
	errCodeNotClustered jetstream.ErrorCode = 10074
)

// ErrChanged means that another process has written since the value was read.
var ErrChanged = errors.New("the value has changed meanwhile")

// storage is the record or a bucket.
type storage interface {
	stream() string
	open(context.Context, *Bus) error
}

type theRecord struct{}

func (theRecord) stream() string { return recordStream }

func (theRecord) open(ctx context.Context, b *Bus) error {
	_, err := b.record(ctx)
	return err
}

// ensure finds a stream or creates it, which any number of processes may do at once. It changes an existing one only
// to add copies or to set the time that the record is kept, and only once, so that an operator's own limits stay and
// processes that disagree do not fight.
func (b *Bus) ensure(ctx context.Context, name string, create func(copies int) error) (jetstream.Stream, error) {
	if err := b.Err(); err != nil {
		return nil, err
	}
	stream, err := b.streams.Stream(ctx, name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		err = b.create(name, create)
		if err == nil {
			stream, err = b.streams.Stream(ctx, name)
		}
	}
	if err != nil {
		return nil, explain(err)
	}
	if _, settled := b.settled.Load(name); settled {
		return stream, nil
	}
	had := stream.CachedInfo().Config
	wanted := had
	if name == recordStream {
		wanted = b.retention.apply(had)
	}
	wanted.Replicas = max(had.Replicas, b.copies)
	if wanted.Replicas != had.Replicas || wanted.MaxAge != had.MaxAge || wanted.AllowMsgTTL != had.AllowMsgTTL {
		changed, err := b.streams.UpdateStream(ctx, wanted)
		if _, refused := errors.AsType[*jetstream.APIError](err); refused {
			b.log.Warn("NATS keeps a stream as it was, in spite of --keep or --nats-replicas", "stream", name, "error", err)
		} else if err != nil {
			return nil, err
		} else {
			stream = changed
		}
	}
	if name == recordStream {
		now := stream.CachedInfo().Config
		b.draftsExpire.Store(now.AllowMsgTTL && (now.MaxAge == 0 || now.MaxAge > draftLife))
		if b.retention.keep != 0 && b.retention.keep != wanted.MaxAge {
			b.log.Warn("the record is kept longer than --keep says: to delete what is older, start once with --shorten-keep", "kept", had.MaxAge)
		}
	}
	b.settled.Store(name, true)
	return stream, nil
}

func (b *Bus) create(name string, create func(copies int) error) error {
	usual := 1
	if b.conn.ConnectedClusterName() != "" {
		usual = clusterCopies
	}
	copies := cmp.Or(b.copies, usual)
	err := create(copies)
	refusal, refused := errors.AsType[*jetstream.APIError](err)
	switch {
	case errors.Is(err, jetstream.ErrStreamNameAlreadyInUse), errors.Is(err, jetstream.ErrBucketExists):
		return nil
	case refused && refusal.ErrorCode == errCodeNotClustered && b.copies == 0:
		// A leaf node has a cluster's name.
		return create(1)
	case refused && copies > 1:
		return fmt.Errorf("%s cannot be made in %d copies, which --nats-replicas sets: %w", name, copies, err)
	}
	return err
}

func explain(err error) error {
	if errors.Is(err, nats.ErrNoResponders) {
		return errors.New("NATS has no JetStream: start it with --jetstream")
	}
	return err
}

// entry is the last message on a subject. The zero value means that there is none.
type entry struct {
	data     []byte
	sequence uint64
	stored   time.Time
	// The lease under which it was stored, and its id.
	lease uint64
	id    string
	// It is the mark that a key-value client leaves in place of a value.
	deleted bool
}

func (e entry) exists() bool { return e.sequence != 0 && !e.deleted }

// lastStored asks the stream's leader, since a follower can be behind. It creates nothing, and so works on a full store.
func (b *Bus) lastStored(ctx context.Context, stream, subject string, options ...nats.JSOpt) (entry, error) {
	if err := b.Err(); err != nil {
		return entry{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, recordTimeout)
	defer cancel()
	last, err := b.reader.GetLastMsg(stream, subject, append(options, nats.Context(ctx))...)
	if errors.Is(err, nats.ErrMsgNotFound) || errors.Is(err, nats.ErrStreamNotFound) {
		return entry{}, nil
	}
	if err != nil {
		return entry{}, explain(err)
	}
	_, lease := parseLease(last.Header.Get(leaseHeader))
	return entry{
		data: last.Data, sequence: last.Sequence, stored: last.Time, lease: lease,
		id: last.Header.Get(jetstream.MsgIDHeader), deleted: last.Header.Get("KV-Operation") != "",
	}, nil
}

// following makes storing a message depend on which is the last on its subject, 0 being none.
func following(sequence uint64, message *nats.Msg) *nats.Msg {
	message.Header.Set(jetstream.ExpectedLastSubjSeqHeader, strconv.FormatUint(sequence, 10))
	return message
}

// put stores a message, creating its stream if need be. It fails with [ErrChanged] if the message is not [following].
func (b *Bus) put(ctx context.Context, in storage, message *nats.Msg) (sequence uint64, err error) {
	publish := func() (uint64, error) {
		answer, err := b.streams.PublishMsg(ctx, message, jetstream.WithRetryAttempts(0))
		if refusal, refused := errors.AsType[*jetstream.APIError](err); refused &&
			(refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence || refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequenceConstant) {
			return 0, ErrChanged
		}
		if err != nil {
			return 0, err
		}
		return answer.Sequence, nil
	}
	if _, settled := b.settled.Load(in.stream()); settled && b.Err() == nil {
		sequence, err = publish()
		if !errors.Is(err, jetstream.ErrNoStreamResponse) {
			return sequence, err
		}
	}
	if err := in.open(ctx, b); err != nil {
		return 0, err
	}
	return publish()
}
