package web

import (
	"net/http"

	pb "signwire/proto/signwire/v1"
)

// addWHEP serves the picture on air to viewers, and the undelayed one to the console.
func (s *Site) addWHEP(routes *http.ServeMux) {
	routes.Handle("/channels/{name}/whep", s.viewer(func(c *Channel, w http.ResponseWriter, r *http.Request) {
		c.stream.ServeEndpoint(w, r)
	}))
	routes.Handle("/channels/{name}/whep/{session}", s.viewer(func(_ *Channel, w http.ResponseWriter, r *http.Request) {
		s.serveSession(pb.SessionKind_SESSION_KIND_VIEWER, w, r)
	}))
	routes.Handle("/api/channels/{name}/whep", s.operator(func(c *Channel, w http.ResponseWriter, r *http.Request) {
		c.console.ServeEndpoint(w, r)
	}))
	routes.Handle("/api/channels/{name}/whep/{session}", s.operator(func(_ *Channel, w http.ResponseWriter, r *http.Request) {
		s.serveSession(pb.SessionKind_SESSION_KIND_CONSOLE, w, r)
	}))
}
