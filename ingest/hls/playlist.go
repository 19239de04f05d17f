package hls

import (
	"bytes"
	"context"
	"net/url"
	"strings"
	"time"

	"github.com/bluenviron/gohlslib/v2/pkg/playlist"
)

// How many changes of EXT-X-MAP are looked for, from a playlist's end.
const maxHeaders = 64

// listing is a media playlist as it stood when it was loaded.
type listing struct {
	*playlist.Media
	base    *url.URL
	entries []entry
}

// entry is a segment, with all that the lines before it say of it.
type entry struct {
	*playlist.MediaSegment
	position
	// Its discontinuity sequence number. Times can be compared only within one.
	period int
	// The EXT-X-MAP in force, if any.
	header *playlist.MediaMap
}

// position tells a segment from the others, and from one of the same number after its encoder has started again.
type position struct {
	sequence int
	// Without its query, which may be a session's.
	path string
}

func (f *fetcher) listing(ctx context.Context, address *url.URL) (listing, error) {
	parsed, text, base, err := f.playlist(ctx, address)
	if err != nil {
		return listing{}, err
	}
	segments, isMedia := parsed.(*playlist.Media)
	if !isMedia {
		return listing{}, errNotPlaylist
	}
	l := listing{Media: segments, base: base}
	period, rangeEnd := valueOf(l.DiscontinuitySequence), uint64(0)
	for i, s := range l.Segments {
		if s.Discontinuity {
			period++
		}
		if s.ByteRangeStart == nil {
			s.ByteRangeStart = new(rangeEnd)
		}
		rangeEnd = *s.ByteRangeStart + valueOf(s.ByteRangeLength)
		path, _, _ := strings.Cut(s.URI, "?")
		l.entries = append(l.entries, entry{s, position{l.MediaSequence + i, path}, period, l.Map})
	}
	// gohlslib keeps only the last EXT-X-MAP, so what comes before each is parsed as a playlist of its own.
	for range maxHeaders {
		text = text[:max(bytes.LastIndex(text, []byte("\n#EXT-X-MAP:")), 0)]
		var before playlist.Media
		if before.Unmarshal(text) != nil {
			break
		}
		for i := range before.Segments {
			l.entries[i].header = before.Map
		}
	}
	return l, nil
}

// reloadAfter is half a target duration (RFC 8216, 6.3.4), but soon enough for the watchdog.
func (l listing) reloadAfter() time.Duration {
	return min(time.Duration(l.TargetDuration)*time.Second/2, 2*time.Second)
}

func (l listing) resource(reference string, start, length *uint64) (resource, error) {
	address, err := resolve(l.base, reference)
	if err != nil {
		return resource{}, err
	}
	return resource{address.String(), valueOf(start), valueOf(length)}, nil
}

func valueOf[T any](optional *T) (value T) {
	if optional != nil {
		return *optional
	}
	return value
}
