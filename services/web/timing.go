package web

import (
	"errors"
	"net/http"
	"time"

	"signwire/services/captioner/channel"
	"signwire/services/fleet/fleetstatus"
	"signwire/services/telemetry/latency"
)

// Each of these requests reads the record, or makes every process add up its figures.
const maxTimingRequests = 4

func (s *Site) addTiming(routes *http.ServeMux) {
	routes.Handle("GET /api/channels/{name}/cues", s.operatorAtMost(maxTimingRequests, s.operator(serveCues)))
	routes.Handle("GET /api/channels/{name}/cues/{id}", s.operatorAtMost(maxTimingRequests, s.operator(serveTiming)))
	if s.Fleet != nil {
		routes.Handle("GET /api/status", s.operatorAtMost(maxTimingRequests, http.HandlerFunc(s.serveStatus)))
	}
}

func serveCues(c *channel.Channel, w http.ResponseWriter, r *http.Request) {
	from, to, err := period(r.URL.Query(), time.Now())
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	if r.URL.Query().Get("to") == "" {
		// Another replica's clock may be ahead.
		to = to.Add(time.Hour)
	}
	wanted := map[string]func(latency.Summary) bool{
		"":      func(latency.Summary) bool { return true },
		"final": func(s latency.Summary) bool { return s.Final && s.Text != "" },
		"slow":  func(s latency.Summary) bool { return s.Slow },
	}[r.URL.Query().Get("only")]
	if wanted == nil {
		http.Error(w, "only must be final or slow", http.StatusBadRequest)
		return
	}
	var body struct {
		Cues  []latency.Summary `json:"cues"`
		Fault string            `json:"fault,omitempty"`
	}
	body.Cues, err = c.Latency.List(r.Context(), from, to, wanted)
	if err != nil {
		body.Fault = "the record is out of reach, so these are only the cues that this replica remembers"
	}
	writeJSON(w, http.StatusOK, body)
}

func serveTiming(c *channel.Channel, w http.ResponseWriter, r *http.Request) {
	from, to, err := period(r.URL.Query(), time.Now())
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	switch timing, err := c.Latency.Find(r.Context(), r.PathValue("id"), from, to); {
	case err == nil:
		writeJSON(w, http.StatusOK, timing)
	case errors.Is(err, latency.ErrUnknown):
		http.Error(w, "this channel has no cue with that id between "+from.UTC().Format(time.RFC3339)+" and "+to.UTC().Format(time.RFC3339), http.StatusNotFound)
	default:
		unavailable(w, "the record is out of reach")
	}
}

func (s *Site) serveStatus(w http.ResponseWriter, r *http.Request) {
	heard := map[string]map[string]fleetstatus.Stage{}
	s.mutex.Lock()
	for name := range s.aired {
		heard[name] = map[string]fleetstatus.Stage{}
	}
	s.mutex.Unlock()
	for name, stages := range s.Health.Channels() {
		for stage, last := range stages {
			if heard[name] != nil {
				heard[name][stage] = fleetstatus.Stage{Owner: last.Owner, State: last.State, Detail: last.Detail, Outputs: last.Outputs}
			}
		}
	}
	writeJSON(w, http.StatusOK, s.Fleet.Poll(r.Context(), heard))
}
