package whep

import (
	"errors"
	"io"
	"mime"
	"net/http"
	"path"
	"strings"
)

const (
	// A browser's offer is under 10 KiB.
	largestOffer = 64 << 10

	typeSDP     = "application/sdp"
	typeTrickle = "application/trickle-ice-sdpfrag"
)

// ServeEndpoint answers requests to a channel's WHEP address. A session's address is that one followed by its id.
func (s *Stream) ServeEndpoint(w http.ResponseWriter, r *http.Request) {
	allow(w, "GET, HEAD, OPTIONS, POST")
	w.Header().Set("Accept-Post", typeSDP)
	switch r.Method {
	case http.MethodPost:
		s.serveOffer(w, r)
	case http.MethodOptions, http.MethodGet, http.MethodHead:
		w.WriteHeader(http.StatusNoContent)
	default:
		http.Error(w, "POST an SDP offer here", http.StatusMethodNotAllowed)
	}
}

func (s *Stream) serveOffer(w http.ResponseWriter, r *http.Request) {
	if !hasType(w, r, typeSDP) {
		return
	}
	offer, err := io.ReadAll(http.MaxBytesReader(w, r.Body, largestOffer))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		http.Error(w, "the offer is larger than 64 KiB", http.StatusRequestEntityTooLarge)
		return
	}
	if err != nil {
		http.Error(w, "the offer did not arrive whole", http.StatusBadRequest)
		return
	}

	// The offer is judged first, so that a client with a bad one is not told to try again.
	session, answer, err := s.open(r.Context(), string(offer))
	switch {
	case errors.Is(err, errFull):
		w.Header().Set("Retry-After", "10")
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
	case errors.Is(err, errBadOffer):
		http.Error(w, err.Error(), http.StatusBadRequest)
	case err != nil:
		http.Error(w, err.Error(), http.StatusInternalServerError)
	case !s.audience.Live():
		session.end()
		w.Header().Set("Retry-After", "1")
		http.Error(w, "the channel is not live", http.StatusConflict)
	default:
		w.Header().Set("Content-Type", typeSDP)
		w.Header().Set("Location", path.Join(r.URL.Path, session.id))
		w.WriteHeader(http.StatusCreated)
		_, _ = io.WriteString(w, answer)
	}
}

// ServeSession answers requests to the address of the session with that id.
func (s *Stream) ServeSession(w http.ResponseWriter, r *http.Request, id string) {
	allow(w, "DELETE, GET, HEAD, OPTIONS, PATCH")
	session := s.server.find(id)
	switch {
	case r.Method == http.MethodOptions:
	case session == nil || session.stream != s:
		http.Error(w, "there is no such session", http.StatusNotFound)
		return
	case r.Method == http.MethodDelete:
		session.end()
		<-session.done
		return
	case r.Method == http.MethodPatch:
		// A lite agent learns a viewer's addresses from the viewer's own checks, so the candidates are not needed.
		if !hasType(w, r, typeTrickle) {
			return
		}
		if fragment, _ := io.ReadAll(io.LimitReader(r.Body, largestOffer)); session.restartsICE(string(fragment)) {
			http.Error(w, "ICE restarts are not supported: open a new session", http.StatusUnprocessableEntity)
			return
		}
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		http.Error(w, "DELETE ends a session", http.StatusMethodNotAllowed)
		return
	}
	w.WriteHeader(http.StatusNoContent)
}

func allow(w http.ResponseWriter, methods string) {
	header := w.Header()
	header.Set("Allow", methods)
	header.Set("Access-Control-Allow-Origin", "*")
	header.Set("Access-Control-Allow-Methods", methods)
	header.Set("Access-Control-Allow-Headers", "Authorization, Content-Type, If-Match")
	header.Set("Access-Control-Expose-Headers", "Accept-Post, Location, Retry-After")
}

func hasType(w http.ResponseWriter, r *http.Request, want string) bool {
	if got, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); got != want {
		http.Error(w, "the Content-Type must be "+want, http.StatusUnsupportedMediaType)
		return false
	}
	return true
}

// restartsICE reports whether a trickled fragment has other ICE credentials than the offer.
func (s *session) restartsICE(fragment string) bool {
	for line := range strings.Lines(fragment) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "a=ice-ufrag:") && !strings.Contains(s.peer.RemoteDescription().SDP, line) {
			return true
		}
	}
	return false
}
