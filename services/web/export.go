package web

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"signwire/captioner/subtitle"
)

const (
	defaultPeriod = time.Hour
	// An export that fails within this much gets a status that says so.
	exportBuffer = 32 << 10
)

// addRecord adds the routes that are served from the record.
func (s *Site) addRecord(routes *http.ServeMux) {
	export := atMost(mostExports, s.viewer((*Channel).serveExport))
	for _, format := range subtitle.Formats() {
		routes.Handle("GET /channels/{name}/captions."+format.Name, export)
	}
	routes.Handle("GET /channels/{name}/captions.m3u8", s.viewer((*Channel).servePlaylist))
	routes.Handle("GET /channels/{name}/captions/{segment}", s.viewer((*Channel).serveSegment))
}

// serveExport sends the final cues of a period as a finished file, while it reads them.
func (c *Channel) serveExport(w http.ResponseWriter, r *http.Request) {
	response := &download{response: w}
	out := bufio.NewWriterSize(response, exportBuffer)
	file := exportFile{out: out, channel: c.bus.Name()}
	_ = file.format.UnmarshalText([]byte(r.URL.Path[strings.LastIndexByte(r.URL.Path, '.')+1:])) // Only a format has a route.
	from, to, err := period(r.URL.Query(), time.Now())
	if err == nil {
		file.from, err = periodZero(r.URL.Query(), from)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", file.format.MediaType+"; charset=utf-8")
	marker := gapMarker{gaps: gapsIn(w.Header(), c.bus.Gaps(), from, to), from: from, to: to, write: file.add}
	if len(marker.gaps) > 0 {
		marker.zero, _ = c.bus.Origin(r.Context()) // Without it, a file that has no cue counts from its gap.
	}
	err = finalCues(r.Context(), c.bus, from, to, func(cue subtitle.Aired) error {
		if isPrivate(cue, privateUntil(r)) {
			return nil
		}
		return marker.add(cue)
	})
	if err == nil {
		err = errors.Join(marker.finish(), file.finish(), out.Flush())
	}
	if err != nil && response.begun {
		// Breaking the connection is the only way left to say that the file is not whole.
		panic(http.ErrAbortHandler)
	}
	if err != nil {
		recordAway(w)
	}
}

func recordAway(w http.ResponseWriter) {
	w.Header().Set("Retry-After", "5")
	http.Error(w, "the record of captions is out of reach", http.StatusServiceUnavailable)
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
	if to, err = moment(query, "to", now); err != nil {
		return from, to, err
	}
	if from, err = moment(query, "from", to.Add(-defaultPeriod)); err != nil {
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
	switch times := query.Get("times"); {
	case times == "" || times == "media":
		return time.Time{}, nil
	case times != "period":
		return time.Time{}, errors.New("times must be media or period")
	case from.Unix() < 0:
		return time.Time{}, errors.New("times=period needs a from in 1970 or later")
	}
	return from, nil
}

// exportFile writes one export. It begins at the first cue, because its head gives the UTC of that cue's clock.
type exportFile struct {
	format  subtitle.Format
	out     io.Writer
	channel string
	// If it is set, times count from here and are not media time.
	from time.Time

	writer *subtitle.Writer
	last   subtitle.Aired
	// Where the last cue ended in the file.
	lastEnd time.Duration
}

func (f *exportFile) add(aired subtitle.Aired) error {
	cue, zero := aired.Cue, aired.Zero
	if !f.from.IsZero() {
		// Each cue has its own reading of the clock, which follows a source's drift. Its jitter must make no overlap.
		start, end := aired.Period()
		if cue.Start, cue.End, zero = start.Sub(f.from), end.Sub(f.from), f.from; aired.Start >= f.last.End {
			cue.Start = max(cue.Start, f.lastEnd)
		}
		f.last, f.lastEnd = aired, cue.End
	}
	if err := f.begin(zero); err != nil {
		return err
	}
	cue.Origin, cue.AiredAt = subtitle.Origin{Channel: f.channel}, aired.At
	cue.UTC, _ = aired.Period()
	return f.writer.Write(cue)
}

func (f *exportFile) finish() error {
	if err := f.begin(time.Time{}); err != nil {
		return err
	}
	return f.writer.Close()
}

// begin writes the file's head, unless that has been done.
func (f *exportFile) begin(zero time.Time) (err error) {
	if f.writer != nil {
		return nil
	}
	var description string
	if !zero.IsZero() {
		description = "Automatic captions. 00:00:00.000 is " + zero.UTC().Format(subtitle.UTCLayout)
	}
	f.writer, err = f.format.NewWriter(f.out, description)
	return err
}
