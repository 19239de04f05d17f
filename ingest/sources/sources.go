// Package sources opens a source by its address or path. It holds the one table of the kinds of address.
package sources

import (
	"context"
	"fmt"
	"strings"

	"signwire/ingest"
	"signwire/ingest/file"
	"signwire/ingest/hls"
	"signwire/ingest/rtmp"
	"signwire/ingest/rtsp"
	"signwire/ingest/srt"
	"signwire/ingest/udp"
)

// opener checks an address, and does not connect. Its errors must not quote the address, which can hold a secret.
type opener func(address string, options ingest.Options) (ingest.Source, error)

// kind is one way in which an address can start.
type kind struct {
	scheme string
	open   opener
}

func kinds() []kind {
	return []kind{
		{"rtsp", rtsp.Open}, {"rtsps", rtsp.Open},
		{"srt", srt.Open},
		{"udp", udp.Open}, {"rtp", udp.Open},
		{"rtmp", rtmp.Open}, {"rtmps", rtmp.Open},
		{"http", hls.Open}, {"https", hls.Open},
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
	var starts []string
	for _, k := range kinds() {
		start := k.scheme + "://"
		if strings.HasPrefix(strings.ToLower(address), start) {
			return k.open(address, options)
		}
		starts = append(starts, start)
	}
	last := len(starts) - 1
	return nil, fmt.Errorf("the source's address must start with %s or %s", strings.Join(starts[:last], ", "), starts[last])
}
