package web

import (
	"net/http"

	"signwire/services/health"
)

// serveReadiness answers /readyz. The status code speaks of the process alone, and the body of its channels too.
// It gives causes only if detailed, since they name hosts and files.
func (s *Site) serveReadiness(w http.ResponseWriter, detailed bool) {
	body := struct {
		Ready    bool                               `json:"ready"`
		Cause    string                             `json:"cause,omitempty"`
		Channels map[string]map[string]health.Stage `json:"channels"`
	}{Ready: true, Channels: s.Health.Channels()}

	status := http.StatusOK
	if err := s.Health.Ready(); err != nil {
		body.Ready, body.Cause, status = false, err.Error(), http.StatusServiceUnavailable
	}
	if !detailed {
		body.Cause = ""
		for _, stages := range body.Channels {
			for name, full := range stages {
				stages[name] = health.Stage{State: full.State, Lost: full.Lost}
			}
		}
	}
	writeJSON(w, status, body)
}
