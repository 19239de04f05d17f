package web

import (
	"net/http"
	"strings"
	"sync"
	"time"

	pb "signwire/proto/signwire/v1"
)

// A stage reports once a second. One not heard for this long is gone.
const longestSilence = 5 * time.Second

// Health answers /readyz. The status code speaks of the process alone, and the body of its channels too.
type Health struct {
	ready func() error

	mutex   sync.Mutex
	reports map[[2]string]report
}

type report struct {
	State  string   `json:"state"`
	Detail string   `json:"detail,omitempty"`
	Lost   []string `json:"lost,omitempty"`
	heard  time.Time
}

// NewHealth takes a function that says why the process cannot do its work, or returns nil.
func NewHealth(ready func() error) *Health {
	return &Health{ready: ready, reports: map[[2]string]report{}}
}

// Report notes the status of a stage, in this process or another.
func (h *Health) Report(channel string, status *pb.Status) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	state := strings.ToLower(strings.TrimPrefix(status.GetState().String(), "STATE_"))
	h.reports[[2]string{channel, status.GetStage()}] = report{State: state, Detail: status.GetDetail(), Lost: abilityNames(status.GetLost()), heard: time.Now()}
}

func (h *Health) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	body := struct {
		Ready    bool                         `json:"ready"`
		Cause    string                       `json:"cause,omitempty"`
		Channels map[string]map[string]report `json:"channels"`
	}{Ready: true, Channels: h.channels()}

	w.Header().Set("Content-Type", "application/json")
	if err := h.ready(); err != nil {
		body.Ready, body.Cause = false, err.Error()
		w.WriteHeader(http.StatusServiceUnavailable)
	}
	_, _ = w.Write(append(encode(body), '\n'))
}

func (h *Health) channels() map[string]map[string]report {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	channels := map[string]map[string]report{}
	for key, last := range h.reports {
		channel, stage := key[0], key[1]
		if channels[channel] == nil {
			channels[channel] = map[string]report{}
		}
		if time.Since(last.heard) > longestSilence {
			last = report{State: "down", Detail: "not heard from since " + last.heard.UTC().Format(time.RFC3339)}
		}
		channels[channel][stage] = last
	}
	return channels
}
