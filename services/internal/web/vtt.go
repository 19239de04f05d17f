package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"signwire/internal/bus"
	"signwire/internal/subtitle"
	pb "signwire/proto/signwire/v1"
)

const (
	defaultPeriod = time.Hour
	// The record is searched by when a cue was stored. That is within this of when it was on screen,
	// whatever the skew between hosts, unless the captioner was away.
	searchMargin = time.Minute
)

// serveVTT sends the final cues of a period as a finished WebVTT file.
func (c *Channel) serveVTT(w http.ResponseWriter, r *http.Request) {
	from, to, err := period(r.URL.Query(), time.Now())
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	cues, err := c.finalCues(r.Context(), from, to)
	if err != nil {
		w.Header().Set("Retry-After", "5")
		http.Error(w, "the record of captions is out of reach", http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "text/vtt; charset=utf-8")
	_ = writeVTT(w, cues) // It fails only when the client has gone.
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

// finalCues returns the cues that overlap a period, in order.
func (c *Channel) finalCues(ctx context.Context, from, to time.Time) ([]*pb.Cue, error) {
	var cues []*pb.Cue
	places := map[string]int{}
	err := bus.Replay(ctx, c.bus, bus.Cue, from.Add(-searchMargin), func(cue *pb.Cue) bool {
		zero := mediaZero(cue)
		start, end := zero.Add(cue.GetStart().AsDuration()), zero.Add(cue.GetEnd().AsDuration())
		if cue.GetFinal() && cue.GetText() != "" && end.After(from) && !start.After(to) {
			if place, replaces := places[cue.GetId()]; replaces {
				cues[place] = cue
			} else {
				places[cue.GetId()], cues = len(cues), append(cues, cue)
			}
		}
		return start.Before(to.Add(searchMargin))
	})
	slices.SortStableFunc(cues, func(a, b *pb.Cue) int { return cmp.Compare(a.GetStart().AsDuration(), b.GetStart().AsDuration()) })
	return cues, err
}

// mediaZero is when the channel's media time was zero, judged by the frame that led to a cue.
func mediaZero(cue *pb.Cue) time.Time {
	return cue.GetHeader().GetCaptureTime().AsTime().Add(-cue.GetHeader().GetMediaTime().AsDuration())
}

func writeVTT(out io.Writer, cues []*pb.Cue) error {
	file, err := subtitle.NewVTTWriter(out)
	if err != nil || len(cues) == 0 {
		return err
	}
	if err := file.Note("Automatic captions. 00:00:00.000 is " + mediaZero(cues[0]).Format("2006-01-02T15:04:05.000Z")); err != nil {
		return err
	}
	for _, cue := range cues {
		if err := file.Write(subtitle.CueOf(cue)); err != nil {
			return err
		}
	}
	return nil
}
