package web

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"signwire/captioner"
	"signwire/internal/visible"
	pb "signwire/proto/signwire/v1"
	"signwire/services/captioner/channel"
)

const (
	largestCommand = 4 << 10
	maxConsoles    = 64
	longestName    = 40
)

func (s *Site) addDesk(routes *http.ServeMux) {
	routes.Handle("POST /api/channels/{name}/control", s.operator(s.serveControl))
	routes.Handle("GET /api/channels/{name}/desk", s.operatorAtMost(maxConsoles, s.operator(serveDesk)))
	routes.Handle("GET /api/channels/{name}/log", s.operatorAtMost(maxExports, s.operator(serveLog)))
}

func serveDesk(c *channel.Channel, w http.ResponseWriter, r *http.Request) {
	streamEvents(w, r, "", c.Desk.Listen(r.Context()))
}

// serveControl stores a command, and answers once the holder of the lease has carried it out or refused it.
func (s *Site) serveControl(c *channel.Channel, w http.ResponseWriter, r *http.Request) {
	control := s.readControl(w, r, parseControl)
	if control == nil {
		return
	}
	switch action, err := c.Desk.Command(r.Context(), control); {
	case err != nil:
		unavailable(w, "the command was not confirmed, because the record is out of reach or no captioner has the channel")
	case action.GetRefused() != "":
		http.Error(w, action.GetRefused(), statusOfRefusal(action.GetRefusal()))
	default:
		w.WriteHeader(http.StatusNoContent)
	}
}

// readControl gives the command in a request's body, or refuses the request and gives nil.
func (s *Site) readControl(w http.ResponseWriter, r *http.Request, parse func([]byte) (*pb.Control, error)) *pb.Control {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, largestCommand))
	if err != nil {
		http.Error(w, "a command is at most 4 KiB", http.StatusRequestEntityTooLarge)
		return nil
	}
	control, err := parse(body)
	if err == nil {
		err = s.attribute(control, r)
	}
	if err != nil {
		http.Error(w, fmt.Sprintf("%v: %v", captioner.ErrInvalid, err), http.StatusBadRequest)
		return nil
	}
	return control
}

// attribute checks the name that a command gives in By, and adds the address that it came from.
func (s *Site) attribute(control *pb.Control, r *http.Request) error {
	control.By = strings.Join(strings.Fields(visible.Text(control.GetBy())), " ")
	if utf8.RuneCountInString(control.By) > longestName {
		return fmt.Errorf("by is longer than %d characters", longestName)
	}
	if sender := s.Access.sender(r); sender.IsValid() {
		control.From = sender.String()
	}
	return nil
}

func statusOfRefusal(refusal pb.Refusal) int {
	switch refusal {
	case pb.Refusal_REFUSAL_INVALID:
		return http.StatusBadRequest
	case pb.Refusal_REFUSAL_NO_SUCH_SENTENCE:
		return http.StatusNotFound
	case pb.Refusal_REFUSAL_SWEARS:
		return http.StatusUnprocessableEntity
	}
	return http.StatusConflict
}

// parseControl refuses a field that its command does not take, and one that it needs and lacks.
func parseControl(body []byte) (*pb.Control, error) {
	var given struct {
		Type     string
		ID       *string
		Text     *string
		Word     *uint16
		Box      []float32
		Remove   *bool
		Revision *uint32
		By       string
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&given); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
			return nil, fmt.Errorf("%s cannot be %s", strings.ToLower(wrong.Field), wrong.Value)
		}
		return nil, fmt.Errorf(`send one JSON object such as {"type":"hold"} (%s)`, strings.TrimPrefix(err.Error(), "json: "))
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("send one command at a time")
	}
	fields, known := map[string]struct{ needs, takes []string }{
		"hold": {}, "release": {}, "approve": {needs: []string{"id"}}, "drop": {needs: []string{"id"}},
		"open": {needs: []string{"id"}}, "close": {needs: []string{"id"}}, "type": {needs: []string{"text"}},
		"edit": {needs: []string{"id", "text"}, takes: []string{"revision"}},
		"pick": {needs: []string{"id", "word", "text"}, takes: []string{"revision"}},
		"pin":  {takes: []string{"box"}}, "glossary": {needs: []string{"text"}, takes: []string{"remove"}},
	}[given.Type]
	if !known {
		return nil, fmt.Errorf("type is %.40q, not hold, release, approve, drop, open, close, edit, pick, type, pin or glossary", given.Type)
	}
	present := []bool{given.ID != nil, given.Text != nil, given.Word != nil, given.Box != nil, given.Remove != nil, given.Revision != nil}
	for i, name := range []string{"id", "text", "word", "box", "remove", "revision"} {
		if needed := slices.Contains(fields.needs, name); needed && !present[i] {
			return nil, fmt.Errorf("%s needs %s", given.Type, name)
		} else if present[i] && !needed && !slices.Contains(fields.takes, name) {
			return nil, fmt.Errorf("%s takes no %s", given.Type, name)
		}
	}

	control := &pb.Control{
		Command:  pb.Command(pb.Command_value["COMMAND_"+strings.ToUpper(given.Type)]),
		Sentence: orZero(given.ID), Text: orZero(given.Text), Word: uint32(orZero(given.Word)), Remove: orZero(given.Remove),
		Revision: given.Revision, By: given.By,
	}
	if box := given.Box; box != nil {
		if len(box) == 4 {
			control.Box = &pb.Box{Left: box[0], Top: box[1], Right: box[2], Bottom: box[3]}
		}
		if !captioner.InPicture(control.Box) {
			return nil, errors.New("box must be [left, top, right, bottom], in fractions of the picture from 0 to 1")
		}
	}
	return control, nil
}

func orZero[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}

// serveLog sends the commands of a period as JSON Lines.
func serveLog(c *channel.Channel, w http.ResponseWriter, r *http.Request) {
	from, to, err := period(r.URL.Query(), time.Now())
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/jsonl; charset=utf-8")
	begun := false
	nameGaps(w.Header(), c.Record.Gaps(from, to))
	err = c.Desk.Log(r.Context(), from, to, func(line []byte) bool {
		_, err := w.Write(append(line, '\n'))
		begun = true
		return err == nil
	})
	if err != nil && begun {
		// A broken connection tells the client that the log is not whole.
		panic(http.ErrAbortHandler)
	}
	if err != nil {
		unavailable(w, "the record is out of reach")
	}
}
