package web

import "net/http"

// addWHEP serves the picture on air to viewers, and the undelayed one to the console.
func (s *Site) addWHEP(routes *http.ServeMux) {
	routes.Handle("/channels/{name}/whep", s.viewer(func(c *Channel, w http.ResponseWriter, r *http.Request) {
		c.stream.ServeEndpoint(w, r)
	}))
	routes.Handle("/channels/{name}/whep/{session}", s.viewer(func(c *Channel, w http.ResponseWriter, r *http.Request) {
		c.stream.ServeSession(w, r, r.PathValue("session"))
	}))
	routes.Handle("/api/channels/{name}/whep", s.operator(func(c *Channel, w http.ResponseWriter, r *http.Request) {
		c.console.ServeEndpoint(w, r)
	}))
	routes.Handle("/api/channels/{name}/whep/{session}", s.operator(func(c *Channel, w http.ResponseWriter, r *http.Request) {
		c.console.ServeSession(w, r, r.PathValue("session"))
	}))
}
