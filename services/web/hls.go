package web

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"signwire/captioner/subtitle"
	"signwire/services/captioner/channel"
	"signwire/services/captioner/record"
)

// servePlaylist lists the last minute's segments. Unless told otherwise, it runs as far behind as the channel's picture.
func servePlaylist(c *channel.Channel, w http.ResponseWriter, r *http.Request) {
	asked, err := playerOf(r.URL.Query(), (c.Delay() + time.Second - 1).Truncate(time.Second))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	_, until, err := c.Record.Recent(r.Context())
	if err != nil {
		unavailable(w, recordAway)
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

func serveSegment(c *channel.Channel, w http.ResponseWriter, r *http.Request) {
	asked, err := playerOf(r.URL.Query(), 0)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	name, isVTT := strings.CutSuffix(r.PathValue("segment"), ".vtt")
	number, malformed := strconv.ParseInt(name, 10, 64)
	cues, until, err := c.Record.Recent(r.Context())
	segment, newest := subtitle.Segment(number), newestSegment(until, asked.behind)
	switch {
	case isVTT && malformed == nil && segment <= newest && segment > newest-record.SegmentsServed && !until.IsZero():
		w.Header().Set("Content-Type", "text/vtt; charset=utf-8")
		w.Header().Set("Cache-Control", strings.Replace(w.Header().Get("Cache-Control"), "no-cache", "max-age=120", 1))
		cues = slices.DeleteFunc(slices.Clone(cues), func(cue subtitle.Aired) bool { return cue.Private(privateUntil(r)) })
		_ = segment.Write(w, subtitle.Schedule(cues, asked.behind), asked.zero)
	case err != nil:
		unavailable(w, recordAway)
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
		behind = time.Duration(seconds) * time.Second
		if err != nil || behind > record.MaxBehind {
			return player{}, errors.New("behind must be a whole number of seconds from 0 to 60")
		}
	}
	zero, err := moment(query, "zero", time.Unix(0, 0))
	return player{behind, zero}, err
}
