// Package sources opens a source by its address or path. It holds the one table of the kinds of address.
package sources

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"signwire/ingest"
	"signwire/ingest/file"
	"signwire/ingest/rtsp"
)

// opener checks an address, and does not connect. Its errors must not quote the address, which can hold a secret.
type opener func(address string, options ingest.Options) (ingest.Source, error)

// schemes has a line for each way in which an address can start.
func schemes() map[string]opener {
	return map[string]opener{
		"rtsp":  rtsp.Open,
		"rtsps": rtsp.Open,
	}
}

// Open checks an address or the path of a video file. It does not connect.
func Open(ctx context.Context, source string, options ingest.Options) (ingest.Source, error) {
	if !strings.Contains(source, "://") {
		return file.Open(ctx, source, options)
	}
	return OpenAddress(source, options)
}

// OpenAddress is [Open] for those who must not be able to name a file.
func OpenAddress(address string, options ingest.Options) (ingest.Source, error) {
	scheme, _, _ := strings.Cut(address, "://")
	open := schemes()[strings.ToLower(scheme)]
	if open == nil {
		return nil, fmt.Errorf("the source's address must start with %s://", strings.Join(slices.Sorted(maps.Keys(schemes())), ":// or "))
	}
	return open(address, options)
}
