package web

import (
	"net/http"

	"signwire/captioner/whep"
	"signwire/ingest/webcam"
	pb "signwire/proto/signwire/v1"
)

// addWHIP makes a camera a channel for as long as its session lasts.
func (s *Site) addWHIP(routes *http.ServeMux) {
	routes.Handle("/channels/{name}/whip", s.operatorOnly(func(w http.ResponseWriter, r *http.Request) {
		name := r.PathValue("name")
		s.Media.ServePublisherEndpoint(w, r, name, func(publisher *whep.Publisher) (whep.Receiver, <-chan struct{}) {
			camera := webcam.New(publisher.RequestKeyframe)
			ended, err := s.Registry.Temporary(publisher.Life(), name, camera)
			if err != nil {
				refuse(w, err)
				return nil, nil
			}
			return camera, ended
		})
	}))
	routes.Handle("/channels/{name}/whip/{session}", s.operatorOnly(func(w http.ResponseWriter, r *http.Request) {
		s.serveSession(pb.SessionKind_SESSION_KIND_PUBLISHER, w, r)
	}))
}
