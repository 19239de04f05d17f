package web

import (
	"context"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"signwire/captioner"
	"signwire/captioner/hls"
	"signwire/captioner/subtitle"
	"signwire/services/captioner/channel"
	"signwire/services/captioner/record"
)

const (
	// A channel's first request waits this long for segments, which is enough with keyframes 10 s apart.
	firstSegmentsWait = 18 * time.Second
	// A request waits this long for what another replica has listed a moment sooner.
	segmentWait = 2 * hls.Target
	// How often a request that waits for the record looks again.
	recordPoll = 100 * time.Millisecond

	// Subtitles are cut this much later than their picture aired, so that a cue that aired with its signing lies over it.
	subtitleMargin = 500 * time.Millisecond
	// A cue and a segment each measure the channel's clock by one frame, and disagree by less than this.
	clockDoubt = 250 * time.Millisecond
)

// addHLS serves the whole programme, and subtitles for a station's own video.
func (s *Site) addHLS(routes *http.ServeMux) {
	routes.Handle("GET /channels/{name}/live.m3u8", s.viewer(whenListed(serveMaster)))
	routes.Handle("GET /channels/{name}/live/video.m3u8", s.viewer(whenListed(serveVideoPlaylist)))
	routes.Handle("GET /channels/{name}/live/subtitles.m3u8", s.viewer(whenListed(serveSubtitlePlaylist)))
	routes.Handle("GET /channels/{name}/live/{file}", s.viewer(serveLiveFile))
	routes.Handle("GET /channels/{name}/live/messages", atMost(maxEventStreams, s.untilDrained(s.viewer(serveMessages))))
	routes.Handle("GET /channels/{name}/captions.m3u8", s.viewer(s.servePlaylist))
	routes.Handle("GET /channels/{name}/captions/{segment}", s.viewer(serveSegment))
}

// serveMessages gives a player that has no WebRTC what its data channel would carry.
func serveMessages(c *channel.Channel, w http.ResponseWriter, r *http.Request) {
	streamEvents(w, r, "", c.Viewers.Messages(r.Context(), "captions"))
}

type playlistHandler = func(*channel.Channel, []*hls.Segment, http.ResponseWriter, *http.Request)

// whenListed waits for segments, unless the feed is down.
func whenListed(serve playlistHandler) channelHandler {
	return func(c *channel.Channel, w http.ResponseWriter, r *http.Request) {
		wait, reason := firstSegmentsWait, "the picture has not started yet"
		if c.OnAir.Status().Notice == captioner.FeedDown {
			wait, reason = 0, "the feed is down"
		}
		ctx, cancel := context.WithTimeout(r.Context(), wait)
		defer cancel()
		if segments := c.HLS.Listed(ctx); segments != nil {
			serve(c, segments, w, r)
		} else {
			unavailable(w, reason)
		}
	}
}

func serveMaster(_ *channel.Channel, segments []*hls.Segment, w http.ResponseWriter, r *http.Request) {
	writePlaylist(w, hls.Master(segments, withToken("live/video.m3u8", r), withToken("live/subtitles.m3u8", r)))
}

func serveVideoPlaylist(_ *channel.Channel, segments []*hls.Segment, w http.ResponseWriter, r *http.Request) {
	list := hls.Playlist{Target: hls.Target, Sequence: segments[0].Number}
	for _, segment := range segments {
		list.Entries = append(list.Entries, hls.Entry{
			Address: withToken(segment.Name()+".m4s", r), Header: withToken(segment.HeaderName()+".mp4", r),
			Date: segment.Date, Length: segment.Length(), Gap: segment.Gap(),
		})
	}
	writePlaylist(w, list.Bytes())
}

// serveSubtitlePlaylist lists the picture's segments, as far as the record has all their cues.
func serveSubtitlePlaylist(c *channel.Channel, segments []*hls.Segment, w http.ResponseWriter, r *http.Request) {
	_, until, settled := awaitRecord(r.Context(), c, settledAt(segments[0]))
	if !settled {
		unavailable(w, recordAway)
		return
	}
	list := hls.Playlist{Target: hls.Target, Sequence: segments[0].Number}
	for _, segment := range segments {
		if settledAt(segment).After(until) {
			break
		}
		list.Entries = append(list.Entries, hls.Entry{Address: withToken(segment.Name()+".vtt", r), Date: segment.Date, Length: segment.Length()})
	}
	writePlaylist(w, list.Bytes())
}

// serveLiveFile serves an initialisation section, or a segment's picture or subtitles.
func serveLiveFile(c *channel.Channel, w http.ResponseWriter, r *http.Request) {
	extension := path.Ext(r.PathValue("file"))
	name := strings.TrimSuffix(r.PathValue("file"), extension)
	var number int64
	if digits, _, numbered := strings.Cut(name, "-"); numbered {
		number, _ = strconv.ParseInt(digits, 10, 64) // What is no number matches no segment.
	}
	ctx, cancel := context.WithTimeout(r.Context(), segmentWait)
	defer cancel()
	segment := c.HLS.Find(ctx, number, func(s *hls.Segment) bool {
		return extension == ".mp4" && s.HeaderName() == name || s.Name() == name && (extension == ".vtt" || extension == ".m4s" && !s.Gap())
	})
	switch {
	case segment == nil:
		noSuchSegment(w)
	case extension == ".vtt":
		serveSubtitles(c, segment, w, r)
	case extension == ".mp4":
		serveMP4(segment.Header, w, r)
	default:
		serveMP4(segment.Bytes, w, r)
	}
}

func serveMP4(file func() ([]byte, error), w http.ResponseWriter, r *http.Request) {
	data, err := file()
	if err != nil {
		http.Error(w, "the segment cannot be made: "+err.Error(), http.StatusInternalServerError)
		return
	}
	writeSegment(w, r, "video/mp4", data)
}

func serveSubtitles(c *channel.Channel, segment *hls.Segment, w http.ResponseWriter, r *http.Request) {
	cues, _, settled := awaitRecord(r.Context(), c, settledAt(segment))
	if !settled {
		unavailable(w, recordAway)
		return
	}
	// The picture's timestamps are media time, so the cues are scheduled in that.
	cues = publicCues(cues, r)
	for i, cue := range cues {
		cues[i].Zero, cues[i].At = time.Unix(0, 0), time.Unix(0, 0).Add(cue.At.Sub(cue.Zero))
	}
	stretch := subtitle.Stretch{Start: segment.Start.Round(time.Millisecond), Length: segment.Length()}
	stretch.Timestamp = subtitle.Timestamp(stretch.Start)
	writeSubtitles(w, r, stretch, subtitle.Schedule(cues, behindOf(segment)))
}

func behindOf(segment *hls.Segment) time.Duration {
	return min(segment.Delay+subtitleMargin, record.MaxBehind)
}

// settledAt is the moment after which no cue can air that falls in a segment.
func settledAt(segment *hls.Segment) time.Time {
	return segment.Date.Add(segment.Length() + behindOf(segment) + clockDoubt)
}

// awaitRecord returns the recent cues once they reach a moment, and reports false if they do not do so soon.
func awaitRecord(ctx context.Context, c *channel.Channel, moment time.Time) (cues []subtitle.Aired, until time.Time, reached bool) {
	ctx, cancel := context.WithTimeout(ctx, segmentWait)
	defer cancel()
	for {
		cues, until, _ = c.Record.Recent(ctx) // While the record is away, what was read before still serves.
		if !until.Before(moment) {
			return cues, until, true
		}
		select {
		case <-time.After(recordPoll):
		case <-ctx.Done():
			return nil, until, false
		}
	}
}

// publicCues returns a copy of the cues that a request may read.
func publicCues(cues []subtitle.Aired, r *http.Request) []subtitle.Aired {
	return slices.DeleteFunc(slices.Clone(cues), func(cue subtitle.Aired) bool { return cue.Private(privateUntil(r)) })
}

// withToken passes a request's token on to an address in a playlist, since a native player can send no header.
func withToken(address string, r *http.Request) string {
	token := r.URL.Query().Get("token")
	if token == "" {
		return address
	}
	if strings.Contains(address, "?") {
		return address + "&token=" + url.QueryEscape(token)
	}
	return address + "?token=" + url.QueryEscape(token)
}
