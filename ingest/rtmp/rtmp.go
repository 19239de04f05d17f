// Package rtmp is the source that plays a stream from an RTMP or RTMPS server. rtmp.go connects, and messages.go turns
// what comes into frames.
package rtmp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"signwire/ingest"
	"signwire/ingest/media"
	"signwire/internal/endpoint"
)

type feed struct {
	address endpoint.RTMP
	options ingest.Options
}

// Open checks an rtmp:// or rtmps:// address, and does not connect. Its errors never quote the address.
func Open(text string, options ingest.Options) (ingest.Source, error) {
	address, err := endpoint.ParseRTMP(text)
	if err != nil {
		return nil, err
	}
	if _, _, err := media.ChooseStream(options.Stream, 1); err != nil {
		return nil, err
	}
	return feed{address: address, options: options}, nil
}

func (f feed) String() string { return f.address.String() }

func (f feed) Shared() bool { return true }

func (f feed) Play(ctx context.Context, out *ingest.Output) error { return out.Relay(ctx, f.receive) }

func (f feed) receive(ctx context.Context, connected func(), deliver func(media.Frame)) error {
	client, err := f.address.Connect(ctx, false, f.options.Authorities)
	if err != nil {
		return err
	}
	defer client.Close()
	connected()
	ctx, watchdog := ingest.Watch(ctx, deliver)
	defer watchdog.Stop()
	defer context.AfterFunc(ctx, client.Close)()

	stream := newStream(watchdog.Deliver)
	for {
		message, err := client.Read()
		// gortmplib's errors have no types. After one about a codec, the next message can still be read.
		switch {
		case err == nil:
			stream.add(message, time.Now())
		case strings.HasPrefix(err.Error(), "unsupported audio"):
			deliver(media.Frame{Sound: true, Codec: "unknown", Arrived: time.Now()})
		case strings.HasPrefix(err.Error(), "unsupported video codec"):
			return errOtherVideo
		case endpoint.HungUp(err) && stream.picture.Codec == "" && stream.refusal == nil:
			return errors.New("the server hung up before any video: check the path, the key and the password, and that the encoder publishes")
		default:
			return cmp.Or(stream.refusal, context.Cause(ctx), fmt.Errorf("%w: %w", ingest.ErrLost, err))
		}
	}
}
