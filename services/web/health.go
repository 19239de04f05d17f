package web

import (
	"maps"
	"net/http"
	"slices"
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
	owner  string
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
	next := report{State: state, Detail: status.GetDetail(), Lost: abilityNames(status.GetLost()), heard: time.Now()}
	// Any replica may say that a stage is down for want of an owner.
	if status.GetHeader().GetLease() != 0 || status.GetState() != pb.State_STATE_DOWN {
		next.owner = status.GetReplica()
	}
	h.reports[[2]string{channel, status.GetStage()}] = next
}

// Forget drops what is known of a channel's stages: of those named, or else of all.
func (h *Health) Forget(channel string, stages ...string) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	maps.DeleteFunc(h.reports, func(key [2]string, _ report) bool {
		return key[0] == channel && (len(stages) == 0 || slices.Contains(stages, key[1]))
	})
}

// serve gives causes only if detailed, since they name hosts and files.
func (h *Health) serve(w http.ResponseWriter, detailed bool) {
	body := struct {
		Ready    bool                         `json:"ready"`
		Cause    string                       `json:"cause,omitempty"`
		Channels map[string]map[string]report `json:"channels"`
	}{Ready: true, Channels: h.channels()}

	status := http.StatusOK
	if err := h.ready(); err != nil {
		body.Ready, body.Cause, status = false, err.Error(), http.StatusServiceUnavailable
	}
	if !detailed {
		body.Cause = ""
		for _, stages := range body.Channels {
			for name, full := range stages {
				stages[name] = report{State: full.State, Lost: full.Lost}
			}
		}
	}
	writeJSON(w, status, body)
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
			last = report{State: "down", Detail: "not heard from since " + last.heard.UTC().Format(time.RFC3339), owner: last.owner}
		}
		channels[channel][stage] = last
	}
	return channels
}
