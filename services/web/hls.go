package web

import (
	"bytes"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"signwire/captioner/hls"
	"signwire/captioner/subtitle"
	"signwire/services/captioner/channel"
	"signwire/services/captioner/record"
)

// followedName is that of a segment that matches one of the station's. It holds the start and the length in
// milliseconds, and the video's timestamp, so that any replica can serve it without asking the station.
const followedName = "%d_%d_%d.vtt"

// servePlaylist lists the last minute's subtitle segments. They match the station's own video playlist if the channel
// has one, and the request does not give that video's zero itself.
func (s *Site) servePlaylist(c *channel.Channel, w http.ResponseWriter, r *http.Request) {
	served := s.lookUp(c.Name)
	if served == nil {
		s.noSuchChannel(w)
		return
	}
	address, behind := served.settings().VideoPlaylist, (c.Delay() + time.Second - 1).Truncate(time.Second)
	follows := address != "" && !r.URL.Query().Has("zero")
	if follows {
		// The subtitles must keep up with the station's playlist, whatever the channel's own delay.
		behind = 0
	}
	asked, err := playerOf(r.URL.Query(), behind)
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
	if zero := r.URL.Query().Get("zero"); zero != "" {
		query.Set("zero", zero)
	}
	addressOf := func(name string) string { return withToken("captions/"+name+"?"+query.Encode(), r) }
	if !follows {
		writePlaylist(w, evenPlaylist(newestSegment(until, asked.behind), addressOf).Bytes())
		return
	}
	station, err := served.station.Follow(r.Context(), address, until)
	if err != nil {
		unavailable(w, "the video_playlist cannot be followed: "+err.Error())
		return
	}
	list := followingPlaylist(station, until.Add(-asked.behind), addressOf)
	if len(list.Entries) == 0 {
		unavailable(w, "the video_playlist has no segment yet that ended in the past: check behind, and the packager's clock")
		return
	}
	writePlaylist(w, list.Bytes())
}

// evenPlaylist lists the segments of UTC up to one.
func evenPlaylist(newest subtitle.Segment, addressOf func(name string) string) hls.Playlist {
	oldest := newest - subtitle.PlaylistLength + 1
	list := hls.Playlist{Target: subtitle.SegmentLength, Sequence: int64(oldest)}
	for segment := oldest; segment <= newest; segment++ {
		list.Entries = append(list.Entries, hls.Entry{Address: addressOf(fmt.Sprint(segment, ".vtt")), Date: segment.Start(), Length: subtitle.SegmentLength})
	}
	return list
}

// followingPlaylist lists the station's segments that have ended by a moment.
func followingPlaylist(station hls.Followed, until time.Time, addressOf func(name string) string) hls.Playlist {
	list := station.Playlist
	list.Entries = nil
	for i, entry := range station.Entries {
		if entry.Date.Add(entry.Length).After(until) {
			list.Ended = false
			break
		}
		entry.Address = addressOf(fmt.Sprintf(followedName, entry.Date.UnixMilli(), entry.Length.Milliseconds(), station.Timestamps[i]))
		list.Entries = append(list.Entries, entry)
	}
	return list
}

func serveSegment(c *channel.Channel, w http.ResponseWriter, r *http.Request) {
	asked, err := playerOf(r.URL.Query(), 0)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	stretch, named := stretchOf(r.PathValue("segment"), asked.zero)
	cues, until, err := c.Record.Recent(r.Context())
	age := until.Add(-asked.behind).Sub(time.Unix(0, 0).Add(stretch.Start))
	switch {
	case named && age >= stretch.Length && age < (record.SegmentsServed+1)*subtitle.SegmentLength:
		writeSubtitles(w, r, stretch, subtitle.Schedule(publicCues(cues, r), asked.behind))
	case err != nil:
		unavailable(w, recordAway)
	default:
		noSuchSegment(w)
	}
}

// stretchOf reads a subtitle segment's name.
func stretchOf(name string, zero time.Time) (stretch subtitle.Stretch, wellFormed bool) {
	var start, length int64
	if _, err := fmt.Sscanf(name, followedName, &start, &length, &stretch.Timestamp); err == nil {
		stretch.Start, stretch.Length = time.Duration(start)*time.Millisecond, time.Duration(length)*time.Millisecond
		return stretch, stretch.Length > 0
	}
	digits, isVTT := strings.CutSuffix(name, ".vtt")
	number, err := strconv.ParseUint(digits, 10, 32)
	return subtitle.Segment(number).Stretch(zero), isVTT && err == nil
}

// writePlaylist lets a cache keep a playlist for half of the shortest target duration.
func writePlaylist(w http.ResponseWriter, playlist []byte) {
	w.Header().Set("Content-Type", "application/vnd.apple.mpegurl")
	allowCaching(w, "max-age=1")
	_, _ = w.Write(playlist) // It fails only when the client has gone.
}

func writeSubtitles(w http.ResponseWriter, r *http.Request, stretch subtitle.Stretch, cues []subtitle.Cue) {
	var file bytes.Buffer
	_ = stretch.Write(&file, cues) // A buffer takes everything.
	writeSegment(w, r, "text/vtt; charset=utf-8", file.Bytes())
}

func writeSegment(w http.ResponseWriter, r *http.Request, mediaType string, data []byte) {
	w.Header().Set("Content-Type", mediaType)
	allowCaching(w, "max-age=120")
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
}

// allowCaching leaves an answer private that was.
func allowCaching(w http.ResponseWriter, age string) {
	w.Header().Set("Cache-Control", strings.Replace(w.Header().Get("Cache-Control"), "no-cache", age, 1))
}

func noSuchSegment(w http.ResponseWriter) {
	http.Error(w, "there is no such segment", http.StatusNotFound)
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
			return player{}, fmt.Errorf("behind must be a whole number of seconds from 0 to %d", record.MaxBehind/time.Second)
		}
	}
	zero, err := moment(query, "zero", time.Unix(0, 0))
	return player{behind, zero}, err
}
