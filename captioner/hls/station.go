package hls

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/bluenviron/gohlslib/v2/pkg/playlist"
)

const (
	// However many players ask, the station's playlist is read no more often than this.
	stationRefresh = 500 * time.Millisecond
	stationTimeout = 5 * time.Second
	// A day of segments of 2 s, each with its date.
	maxPlaylistBytes = 8 << 20
	// Older segments are left out, as their captions are no longer at hand.
	stationWindow = 90 * time.Second
)

// Followed is the end of a station's playlist. Its entries have no addresses.
type Followed struct {
	Playlist
	// For each entry, the timestamp of its first picture in ticks of 90 kHz.
	Timestamps []int64
}

// Station follows a station's own HLS. Its errors never hold an address, so viewers may read them. It is safe for
// concurrent use, and the zero value is ready.
type Station struct {
	mutex     sync.Mutex
	address   string
	refreshed time.Time
	last      Followed
	failure   error
}

// Follow returns what the playlist at an address has of the last 90 s. Of a master playlist it follows the first
// variant. The caller must not change the result.
func (s *Station) Follow(ctx context.Context, address string, now time.Time) (Followed, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if address != s.address {
		s.address, s.refreshed, s.last = address, time.Time{}, Followed{}
	}
	if time.Since(s.refreshed) >= stationRefresh {
		// Other requests wait for this one's answer, so its client's leaving must not end it.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stationTimeout)
		defer cancel()
		s.failure = s.refresh(ctx, now.Add(-stationWindow))
		s.refreshed = time.Now()
	}
	return s.last, s.failure
}

func (s *Station) refresh(ctx context.Context, since time.Time) error {
	media, err := readMedia(ctx, s.address)
	if err != nil {
		return err
	}
	entries, err := media.entries()
	if err != nil {
		return err
	}
	next := Followed{Playlist: Playlist{Target: time.Duration(media.TargetDuration) * time.Second, Sequence: int64(media.MediaSequence), Ended: media.Endlist}}
	if media.DiscontinuitySequence != nil {
		next.Discontinuities = int64(*media.DiscontinuitySequence)
	}
	failure := errors.New("its dates are over 90 s old: check the packager's clock")
	for i, entry := range entries {
		var timestamp int64
		usable := len(next.Entries) > 0 || entry.Date.Add(entry.Length).After(since)
		if usable {
			timestamp, failure = s.timestampOf(ctx, media, i, entry, next)
			usable = failure == nil
		}
		switch {
		case usable:
			next.Entries, next.Timestamps = append(next.Entries, entry), append(next.Timestamps, timestamp)
		case len(next.Entries) > 0:
			// The rest must wait until this one can be read.
			next.Ended = false
			s.last = next
			return nil
		default:
			next.Sequence++
			if entry.Discontinuity {
				next.Discontinuities++
			}
		}
	}
	s.last = next
	return failure
}

// timestampOf reads each segment once. One that cannot be read is taken to follow on from the last of those before it.
func (s *Station) timestampOf(ctx context.Context, media stationPlaylist, index int, entry Entry, before Followed) (int64, error) {
	known := int64(media.MediaSequence+index) - s.last.Sequence
	if known >= 0 && known < int64(len(s.last.Entries)) && s.last.Entries[known].Date.Sub(entry.Date).Abs() < entry.Length/2 {
		return s.last.Timestamps[known], nil
	}
	timestamp, err := media.firstTimestamp(ctx, index)
	last := len(before.Entries) - 1
	if err != nil && last >= 0 && (!entry.Discontinuity || entry.Gap) {
		return before.Timestamps[last] + ticks(before.Entries[last].Length, pictureClock), nil
	}
	return timestamp, err
}

// stationPlaylist is a media playlist, with its text and with the address from which it came in the end.
type stationPlaylist struct {
	*playlist.Media
	text []byte
	base *url.URL
}

func readMedia(ctx context.Context, address string) (stationPlaylist, error) {
	for range 2 {
		response, err := fetch(ctx, address, "")
		if err != nil {
			return stationPlaylist{}, err
		}
		text, err := readAtMost(response.Body, maxPlaylistBytes)
		_ = response.Body.Close()
		if err != nil {
			return stationPlaylist{}, err
		}
		// gohlslib reads a line only once it has ended, and no byte order mark.
		text = append(bytes.TrimPrefix(text, []byte("\uFEFF")), '\n')
		parsed, _ := playlist.Unmarshal(text) // Its error may quote an address.
		switch parsed := parsed.(type) {
		case *playlist.Media:
			return stationPlaylist{parsed, text, response.Request.URL}, nil
		case *playlist.Multivariant:
			address = resolve(response.Request.URL, parsed.Variants[0].URI)
		}
	}
	return stationPlaylist{}, errors.New("it is not an HLS playlist with segments")
}

// entries gives each segment a date, counting on or back from those that have one.
func (p stationPlaylist) entries() (entries []Entry, err error) {
	dated := slices.IndexFunc(p.Segments, func(segment *playlist.MediaSegment) bool { return segment.DateTime != nil })
	if dated < 0 {
		return nil, errors.New("it has no EXT-X-PROGRAM-DATE-TIME: have the packager write it, which in ffmpeg is -hls_flags program_date_time")
	}
	date := *p.Segments[dated].DateTime
	for _, segment := range p.Segments[:dated] {
		date = date.Add(-segment.Duration)
	}
	for _, segment := range p.Segments {
		if segment.DateTime != nil {
			date = *segment.DateTime
		}
		entries = append(entries, Entry{Date: date, Length: segment.Duration, Discontinuity: segment.Discontinuity, Gap: segment.Gap})
		date = date.Add(segment.Duration)
	}
	return entries, nil
}

// resolve gives the empty address, which cannot be fetched, for a reference that is malformed.
func resolve(base *url.URL, reference string) string {
	resolved, err := base.Parse(reference)
	if err != nil {
		return ""
	}
	return resolved.String()
}

// fetch asks for a range of bytes, or with the empty range for all.
func fetch(ctx context.Context, address, byteRange string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, errors.New("an address in it is malformed")
	}
	wanted := http.StatusOK
	if byteRange != "" {
		request.Header.Set("Range", byteRange)
		wanted = http.StatusPartialContent
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, errors.New("its server cannot be reached")
	}
	if response.StatusCode != wanted {
		_ = response.Body.Close()
		return nil, fmt.Errorf("its server answers %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return response, nil
}

func readAtMost(body io.Reader, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(body, int64(limit)+1))
	if err != nil {
		return nil, errors.New("its server broke off")
	}
	if len(data) > limit {
		return nil, fmt.Errorf("a file of it is larger than %d MiB", limit>>20)
	}
	return data, nil
}
