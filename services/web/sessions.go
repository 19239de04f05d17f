package web

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"signwire/captioner/whep"
	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/settings"
)

const holderLimit = 5 * time.Second

// serveSession answers a request to a session's address, whichever replica holds it. The caller checks the token.
func (s *Site) serveSession(kind pb.SessionKind, w http.ResponseWriter, r *http.Request) {
	channel, id := r.PathValue("name"), r.PathValue("session")
	holder, wellFormed := whep.HolderOf(id)
	if !wellFormed || holder == s.Media.Holder() || s.Peers == nil || settings.CheckName(channel) != nil {
		s.serveHeld(kind, channel, id, w, r)
		return
	}
	body, whole := readBody(w, r)
	if !whole {
		return
	}
	// A player that hangs up as its page closes does not wait for the answer.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), holderLimit)
	defer cancel()
	answer, err := s.Peers.AskHolder(ctx, holder, &pb.SessionRequest{
		Channel: channel, Kind: kind, Session: id, Method: r.Method, ContentType: strings.ToValidUTF8(r.Header.Get("Content-Type"), "?"), Body: body,
	})
	switch status := int(answer.GetStatus()); {
	case errors.Is(err, bus.ErrNoHolder):
		noSuchSession(w)
	case err != nil || status < http.StatusOK || http.StatusText(status) == "":
		w.Header().Set("Retry-After", "1")
		http.Error(w, "the replica that holds the session does not answer", http.StatusServiceUnavailable)
	case status >= http.StatusBadRequest:
		w.Header().Set("Allow", answer.GetAllow())
		http.Error(w, answer.GetReason(), status)
	default:
		w.Header().Set("Allow", answer.GetAllow())
		w.WriteHeader(status)
	}
}

// serveHeld finds a session only by the channel and the kind that it was opened with, which are what its token allows.
func (s *Site) serveHeld(kind pb.SessionKind, name, id string, w http.ResponseWriter, r *http.Request) {
	switch served := s.find(name); {
	case kind == pb.SessionKind_SESSION_KIND_PUBLISHER:
		s.Media.ServePublisherSession(w, r, name, id)
	case kind == pb.SessionKind_SESSION_KIND_VIEWER && served != nil:
		served.Viewers.ServeSession(w, r, id)
	case kind == pb.SessionKind_SESSION_KIND_CONSOLE && served != nil:
		served.Console.ServeSession(w, r, id)
	default:
		noSuchSession(w)
	}
}

func noSuchSession(w http.ResponseWriter) {
	http.Error(w, "there is no such session", http.StatusNotFound)
}

// answerPeer serves a request that reached another replica.
func (s *Site) answerPeer(request *pb.SessionRequest) *pb.SessionAnswer {
	w := &keptResponse{header: http.Header{}}
	s.serveHeld(request.GetKind(), request.GetChannel(), request.GetSession(), w, &http.Request{
		Method: request.GetMethod(), Header: http.Header{"Content-Type": {request.GetContentType()}}, Body: io.NopCloser(bytes.NewReader(request.GetBody())),
	})
	return &pb.SessionAnswer{Status: uint32(cmp.Or(w.status, http.StatusOK)), Allow: w.header.Get("Allow"), Reason: strings.TrimSpace(w.String())}
}

type keptResponse struct {
	strings.Builder
	header http.Header
	status int
}

func (w *keptResponse) Header() http.Header    { return w.header }
func (w *keptResponse) WriteHeader(status int) { w.status = status }
