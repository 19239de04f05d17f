package web

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"
	"time"

	"signwire/captioner/subtitle"
	"signwire/internal/bus"
	"signwire/services/captioner/channel"
	"signwire/services/captioner/record"
)

const (
	defaultPeriod = time.Hour
	// An export that fails within this much gets a status that says so.
	exportBuffer = 32 << 10
	recordAway   = "the record of captions is out of reach"
)

// addRecord adds the routes that are served from the record.
func (s *Site) addRecord(routes *http.ServeMux) {
	export := atMost(maxExports, s.viewer(serveExport))
	for _, format := range subtitle.Formats() {
		routes.Handle("GET /channels/{name}/captions."+format.Name, export)
	}
	routes.Handle("GET /api/channels/{name}/captions", s.operatorAtMost(maxExports, s.operator(serveReview)))
	routes.Handle("POST /api/channels/{name}/captions", s.operatorAtMost(maxExports, s.operator(s.serveMend)))
	routes.Handle("GET /channels/{name}/transcript", s.viewer(serveTranscript))
}

// serveExport sends the final cues of a period as a finished file, while it reads them.
func serveExport(c *channel.Channel, w http.ResponseWriter, r *http.Request) {
	asked, err := exportOf(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", asked.Format.MediaType)
	nameGaps(w.Header(), c.Record.Gaps(asked.From, asked.To))
	response := &download{response: w}
	out := bufio.NewWriterSize(response, exportBuffer)
	err = c.Record.Export(r.Context(), out, asked)
	if err == nil {
		err = out.Flush()
	}
	if err != nil && response.begun {
		// Breaking the connection is the only way left to say that the file is not whole.
		panic(http.ErrAbortHandler)
	}
	if errors.Is(err, subtitle.ErrTooManyCues) {
		http.Error(w, err.Error(), http.StatusBadRequest)
	} else if err != nil {
		unavailable(w, recordAway)
	}
}

// exportOf reads which file a request asks for.
func exportOf(r *http.Request) (asked record.Export, err error) {
	asked.PrivateUntil = privateUntil(r)
	if err := asked.Format.UnmarshalText([]byte(strings.TrimPrefix(path.Ext(r.URL.Path), "."))); err != nil {
		return asked, err
	}
	query, now := r.URL.Query(), time.Now()
	asked.Format, err = asked.Format.Stamped(query.Get("timecode"), now)
	if err != nil {
		return asked, err
	}
	asked.Clean, err = strconv.ParseBool(cmp.Or(query.Get("clean"), "false"))
	if err != nil {
		return asked, errors.New("clean must be true or false")
	}
	asked.From, asked.To, err = period(query, now)
	if err != nil {
		return asked, err
	}
	asked.Zero, err = periodZero(query, asked.From)
	return asked, err
}

// nameGaps tells a client where the record has lost something.
func nameGaps(header http.Header, gaps []bus.RecordGap) {
	for _, gap := range gaps {
		header.Add("Signwire-Record-Gap", gap.From.Format(subtitle.UTCLayout)+"/"+gap.Until.Format(subtitle.UTCLayout))
	}
}

// download is a response that can take any time, as long as the client keeps reading.
type download struct {
	response http.ResponseWriter
	begun    bool
}

func (d *download) Write(data []byte) (int, error) {
	d.begun = true
	_ = http.NewResponseController(d.response).SetWriteDeadline(time.Now().Add(writeLimit))
	return d.response.Write(data)
}

func period(query url.Values, now time.Time) (from, to time.Time, err error) {
	to, err = moment(query, "to", now)
	if err != nil {
		return from, to, err
	}
	from, err = moment(query, "from", to.Add(-defaultPeriod))
	if err != nil {
		return from, to, err
	}
	if query.Get("to") != "" && from.After(to) {
		err = errors.New("from is later than to")
	}
	return from, to, err
}

func moment(query url.Values, name string, fallback time.Time) (time.Time, error) {
	// The + of an offset that was not escaped arrives as a space.
	text := strings.ReplaceAll(query.Get(name), " ", "+")
	if text == "" {
		return fallback, nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05"} {
		if parsed, err := time.Parse(layout, text); err == nil {
			return parsed, nil
		}
	}
	return time.Time{}, fmt.Errorf("%s must be a time in UTC such as 2026-03-01T08:30:00Z", name)
}

// periodZero returns from if the request wants times that count from there, and otherwise the zero time.
func periodZero(query url.Values, from time.Time) (time.Time, error) {
	switch times, timecoded := query.Get("times"), query.Get("timecode") != ""; {
	case times != "" && times != "media" && times != "period":
		return time.Time{}, errors.New("times must be media or period")
	case times == "media" && timecoded:
		return time.Time{}, errors.New("timecode is that of from, so it cannot go with times=media")
	case times != "period" && !timecoded:
		return time.Time{}, nil
	case from.Unix() < 0:
		return time.Time{}, errors.New("times=period needs a from in 1970 or later")
	}
	return from, nil
}
