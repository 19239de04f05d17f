package web

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"signwire/captioner/subtitle"
	pb "signwire/proto/signwire/v1"
	"signwire/services/captioner/channel"
	"signwire/services/captioner/record"
)

// longestReview bounds the list, which is held in memory.
const longestReview = 24 * time.Hour

// reviewRow is one caption of a past programme. docs/api.md describes the fields.
type reviewRow struct {
	ID       string         `json:"id"`
	UTC      string         `json:"utc"`
	Seconds  float64        `json:"seconds"`
	Text     string         `json:"text"`
	Aired    string         `json:"aired"`
	State    subtitle.State `json:"state"`
	Revision int            `json:"revision"`
}

func reviewRowOf(caption subtitle.Caption) reviewRow {
	start, end := caption.Period()
	return reviewRow{
		ID: caption.Key(), UTC: start.UTC().Format(subtitle.UTCLayout), Seconds: float64(end.Sub(start).Milliseconds()) / 1000,
		Text: caption.Clean, Aired: caption.First, State: caption.State, Revision: caption.Revision,
	}
}

// serveReview lists the captions of a period.
func serveReview(c *channel.Channel, w http.ResponseWriter, r *http.Request) {
	from, to, err := period(r.URL.Query(), time.Now())
	if err == nil && to.Sub(from) > longestReview {
		err = errors.New("at most 24 hours can be reviewed at a time")
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	rows := []reviewRow{}
	err = c.Record.Captions(r.Context(), from, to, func(caption subtitle.Caption) error {
		rows = append(rows, reviewRowOf(caption))
		return nil
	})
	if err != nil {
		unavailable(w, recordAway)
		return
	}
	nameGaps(w.Header(), c.Record.Gaps(from, to))
	writeJSON(w, http.StatusOK, map[string]any{"captions": rows})
}

// serveMend has the holder of the lease check a mend and log it, and answers with the caption as it then is.
func (s *Site) serveMend(c *channel.Channel, w http.ResponseWriter, r *http.Request) {
	control := s.readControl(w, r, parseMend)
	if control == nil {
		return
	}
	var action *pb.Action
	caption, err := c.Record.Mend(r.Context(), control.GetSentence(), int(control.GetRevision()), func() (err error) {
		action, err = c.Desk.Command(r.Context(), control)
		return err
	})
	switch {
	case errors.Is(err, record.ErrNoSuchCaption):
		http.Error(w, err.Error(), http.StatusNotFound)
	case errors.Is(err, record.ErrStale):
		http.Error(w, err.Error(), http.StatusConflict)
	case err != nil:
		unavailable(w, "the mend was not confirmed, because the record is out of reach or no captioner has the channel")
	case action.GetRefused() != "":
		http.Error(w, action.GetRefused(), statusOfRefusal(action.GetRefusal()))
	default:
		writeJSON(w, http.StatusOK, reviewRowOf(caption))
	}
}

func parseMend(body []byte) (*pb.Control, error) {
	var given struct {
		ID, By          string
		Revision        *uint32
		Text            *string
		Remove, Restore bool
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&given); err != nil {
		return nil, fmt.Errorf("send one JSON object with id, revision and text (%s)", strings.TrimPrefix(err.Error(), "json: "))
	}
	switch typed := given.Text != nil; {
	case !json.Valid(body):
		return nil, errors.New("send one mend at a time")
	case given.ID == "" || given.Revision == nil:
		return nil, errors.New("a mend needs the id and the revision that the list gave")
	case typed == (given.Remove || given.Restore), given.Remove && given.Restore:
		return nil, errors.New("a mend needs just one of text, remove and restore")
	case typed && *given.Text == "":
		return nil, errors.New("the text is empty: send remove to leave the caption out")
	}
	return &pb.Control{
		Command: pb.Command_COMMAND_REVISE, Sentence: given.ID, Revision: given.Revision, By: given.By, Text: orZero(given.Text), Remove: given.Remove,
	}, nil
}
