// Package srt is the source that takes MPEG-TS over SRT, as a caller or as a listener.
package srt

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"signwire/ingest"
	"signwire/ingest/media"
	"signwire/ingest/mpegts"
	"signwire/internal/endpoint"
)

// More than any packet of SRT holds.
const packetSize = 1500

type feed struct {
	address endpoint.SRT
	// The programme, as in [mpegts.NewReader].
	stream int
}

// Open checks an srt:// address, and does not connect. Its errors never quote the address.
func Open(text string, options ingest.Options) (ingest.Source, error) {
	address, err := endpoint.ParseSRT(text)
	if err != nil {
		return nil, err
	}
	return feed{address: address, stream: options.Stream}, nil
}

func (f feed) String() string { return f.address.String() }

// Shared is false because many encoders take only one caller, and a standby could keep the owner out.
func (f feed) Shared() bool { return false }

func (f feed) Play(ctx context.Context, out *ingest.Output) error {
	return out.Relay(ctx, func(ctx context.Context, connected func(), deliver func(media.Frame)) error {
		if f.address.Listener {
			out.Waiting("listening, and no caller has come")
		}
		conn, err := f.address.Connect(ctx, func(refusal error) { out.Waiting(fmt.Sprint("listening, and ", refusal)) })
		if err != nil {
			return err
		}
		defer func() { _ = conn.Close() }()
		connected()
		ctx, watchdog := ingest.Watch(ctx, deliver)
		defer watchdog.Stop()
		defer context.AfterFunc(ctx, func() { _ = conn.Close() })()

		reader := mpegts.NewReader(f.stream, watchdog.Deliver)
		for packet := make([]byte, packetSize); ; {
			size, err := conn.Read(packet)
			if err != nil {
				// gosrt gives io.EOF whatever the cause.
				return cmp.Or(reader.Refusal(), context.Cause(ctx), ingest.ErrLost)
			}
			reader.Add(packet[:size], time.Now())
		}
	})
}
