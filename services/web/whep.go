package web

import (
	"net/http"

	pb "signwire/proto/signwire/v1"
	"signwire/services/captioner/channel"
)

// addWHEP serves the picture on air to viewers, and the undelayed one to the console.
func (s *Site) addWHEP(routes *http.ServeMux) {
	routes.Handle("/channels/{name}/whep", s.viewer(func(c *channel.Channel, w http.ResponseWriter, r *http.Request) {
		c.Viewers.ServeEndpoint(w, r)
	}))
	routes.Handle("/channels/{name}/whep/{session}", s.viewer(func(_ *channel.Channel, w http.ResponseWriter, r *http.Request) {
		s.serveSession(pb.SessionKind_SESSION_KIND_VIEWER, w, r)
	}))
	routes.Handle("/api/channels/{name}/whep", s.operator(func(c *channel.Channel, w http.ResponseWriter, r *http.Request) {
		c.Console.ServeEndpoint(w, r)
	}))
	routes.Handle("/api/channels/{name}/whep/{session}", s.operator(func(_ *channel.Channel, w http.ResponseWriter, r *http.Request) {
		s.serveSession(pb.SessionKind_SESSION_KIND_CONSOLE, w, r)
	}))
}
