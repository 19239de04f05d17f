package rtsp

import (
	"context"

	"signwire/ingest"
)

// feed is a source on an RTSP server.
type feed struct {
	address Address
	options ingest.Options
}

// Open checks an rtsp:// or rtsps:// address, and does not connect. Its errors never quote the address.
func Open(text string, options ingest.Options) (ingest.Source, error) {
	address, err := parseAddress(text)
	if err != nil {
		return nil, err
	}
	return feed{address: address, options: options}, nil
}

func (f feed) String() string { return f.address.String() }

func (f feed) Shared() bool { return true }

func (f feed) Play(ctx context.Context, out *ingest.Output) error { return out.Relay(ctx, f.receive) }
