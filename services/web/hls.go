package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"signwire/captioner/subtitle"
	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
)

const (
	furthestBehind = time.Minute
	// RFC 8216 wants a segment to outlast its listing by its own length and the playlist's.
	segmentsServed = 2*subtitle.PlaylistLength + 2
	recentSpan     = furthestBehind + (segmentsServed+1)*subtitle.SegmentLength + subtitle.ScheduleMemory

	// A cue that the record has stamped can be read within this.
	storeLag = 500 * time.Millisecond
	// However many players ask, the record is read no more often than this.
	recentRefresh = 250 * time.Millisecond
	recentTimeout = 5 * time.Second
)

// servePlaylist lists the last minute's segments. Unless told otherwise, it runs as far behind as the channel's picture.
func (c *Channel) servePlaylist(w http.ResponseWriter, r *http.Request) {
	asked, err := playerOf(r.URL.Query(), (c.Delay() + time.Second - 1).Truncate(time.Second))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	_, until, err := c.segments.read(r.Context(), c.bus)
	if err != nil {
		recordAway(w)
		return
	}
	query := url.Values{"behind": {strconv.Itoa(int(asked.behind / time.Second))}}
	for _, name := range []string{"zero", "token"} {
		if value := r.URL.Query().Get(name); value != "" {
			query.Set(name, value)
		}
	}
	w.Header().Set("Content-Type", "application/vnd.apple.mpegurl")
	// It fails only when the client has gone.
	_ = subtitle.WritePlaylist(w, newestSegment(until, asked.behind), func(segment subtitle.Segment) string {
		return fmt.Sprintf("captions/%d.vtt?%s", segment, query.Encode())
	})
}

func (c *Channel) serveSegment(w http.ResponseWriter, r *http.Request) {
	asked, err := playerOf(r.URL.Query(), 0)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	name, isVTT := strings.CutSuffix(r.PathValue("segment"), ".vtt")
	number, malformed := strconv.ParseInt(name, 10, 64)
	cues, until, err := c.segments.read(r.Context(), c.bus)
	segment, newest := subtitle.Segment(number), newestSegment(until, asked.behind)
	switch {
	case isVTT && malformed == nil && segment <= newest && segment > newest-segmentsServed && !until.IsZero():
		w.Header().Set("Content-Type", "text/vtt; charset=utf-8")
		w.Header().Set("Cache-Control", strings.Replace(w.Header().Get("Cache-Control"), "no-cache", "max-age=120", 1))
		cues = slices.DeleteFunc(slices.Clone(cues), func(cue subtitle.Aired) bool { return isPrivate(cue, privateUntil(r)) })
		_ = segment.Write(w, subtitle.Schedule(cues, asked.behind), asked.zero)
	case err != nil:
		recordAway(w)
	default:
		http.Error(w, "there is no such segment", http.StatusNotFound)
	}
}

// newestSegment is the last that no cue from until onwards can fall in.
func newestSegment(until time.Time, behind time.Duration) subtitle.Segment {
	return subtitle.SegmentAt(until.Add(-behind)) - 1
}

// player is what a request says of the station's player.
type player struct {
	behind time.Duration
	// When the timestamps of its video were zero.
	zero time.Time
}

func playerOf(query url.Values, behind time.Duration) (player, error) {
	if text := query.Get("behind"); text != "" {
		seconds, err := strconv.ParseUint(text, 10, 8)
		if behind = time.Duration(seconds) * time.Second; err != nil || behind > furthestBehind {
			return player{}, errors.New("behind must be a whole number of seconds from 0 to 60")
		}
	}
	zero, err := moment(query, "zero", time.Unix(0, 0))
	return player{behind, zero}, err
}

// segmentCache holds the final cues of the last few minutes, from which segments are cut. It is filled from the
// record and goes by the record's clock, so every process serves the same bytes. The zero value is ready to use.
type segmentCache struct {
	mutex sync.Mutex
	// All those that were stored before until.
	cues  []subtitle.Aired
	until time.Time

	refreshed time.Time
	failure   error
}

// read returns cues that are never written to again. With an error, they are those of the last read that worked.
func (s *segmentCache) read(ctx context.Context, record bus.Channel) (cues []subtitle.Aired, until time.Time, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if time.Since(s.refreshed) >= recentRefresh {
		// Other requests wait for this one's answer, so its client's leaving must not end it.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recentTimeout)
		defer cancel()
		s.failure = s.refresh(ctx, record)
		s.refreshed = time.Now()
	}
	return s.cues, s.until, s.failure
}

func (s *segmentCache) refresh(ctx context.Context, record bus.Channel) error {
	now, err := record.RecordTime(ctx)
	// Segments end on whole seconds.
	until := now.Add(-storeLag).Truncate(time.Second)
	if err != nil || !until.After(s.until) {
		return err
	}
	since := until.Add(-recentSpan)
	cues := slices.DeleteFunc(slices.Clone(s.cues), func(cue subtitle.Aired) bool { return cue.At.Before(since) })
	if s.until.After(since) {
		since = s.until
	}
	err = bus.Replay(ctx, record, bus.Cue, since, func(stored bus.Delivery[*pb.Cue]) bool {
		due := stored.Received.Before(until)
		if due && stored.Message.GetFinal() {
			cues = append(cues, subtitle.AiredOf(stored.Message, stored.Received))
		}
		return due
	})
	if err == nil {
		s.cues, s.until = cues, until
	}
	return err
}
