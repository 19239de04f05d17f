package whep

import (
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"path"
	"slices"
)

const (
	// A browser's offer is under 10 KiB.
	maxBody = 64 << 10

	typeSDP     = "application/sdp"
	typeTrickle = "application/trickle-ice-sdpfrag"
)

var errNotLive = errors.New("the channel is not live")

// readOffer returns the offer in a POST to an endpoint. It answers any other request itself.
func readOffer(w http.ResponseWriter, r *http.Request, direction string) (offer, bool) {
	w.Header().Set("Allow", "GET, HEAD, OPTIONS, POST")
	w.Header().Set("Accept-Post", typeSDP)
	switch r.Method {
	case http.MethodPost:
		if text, whole := readBody(w, r, typeSDP); whole {
			parsed, err := parseOffer(text, direction)
			if err == nil {
				return parsed, true
			}
			refuse(w, err)
		}
	case http.MethodOptions, http.MethodGet, http.MethodHead:
		w.WriteHeader(http.StatusNoContent)
	default:
		http.Error(w, "POST an SDP offer here", http.StatusMethodNotAllowed)
	}
	return offer{}, false
}

func readBody(w http.ResponseWriter, r *http.Request, contentType string) (string, bool) {
	if got, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); got != contentType {
		http.Error(w, "the Content-Type must be "+contentType, http.StatusUnsupportedMediaType)
		return "", false
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		http.Error(w, "the body is larger than 64 KiB", http.StatusRequestEntityTooLarge)
	} else if err != nil {
		http.Error(w, "the body did not arrive whole", http.StatusBadRequest)
	}
	return string(body), err == nil
}

func refuse(w http.ResponseWriter, err error) {
	status := http.StatusInternalServerError
	switch {
	case errors.Is(err, errBadOffer):
		status = http.StatusBadRequest
	case errors.Is(err, errNotLive):
		status = http.StatusConflict
		w.Header().Set("Retry-After", "1")
	case errors.Is(err, errDraining):
		status = http.StatusServiceUnavailable
		w.Header().Set("Retry-After", "1")
	case errors.Is(err, errFull):
		status = http.StatusServiceUnavailable
		w.Header().Set("Retry-After", "10")
	}
	http.Error(w, err.Error(), status)
}

// accept gives the session the endpoint's address followed by its id.
func (s *session) accept(w http.ResponseWriter, r *http.Request, answer string) {
	location := url.URL{Path: path.Join(r.URL.Path, s.id)}
	// A player that has its token only as part of an address needs it again to hang up.
	if token := r.URL.Query().Get("token"); token != "" {
		location.RawQuery = url.Values{"token": {token}}.Encode()
	}
	w.Header().Set("Content-Type", typeSDP)
	w.Header().Set("Location", location.String())
	w.WriteHeader(http.StatusCreated)
	_, _ = io.WriteString(w, answer)
}

func (s *Server) serveSession(w http.ResponseWriter, r *http.Request, owner any, id string) {
	w.Header().Set("Allow", "DELETE, GET, HEAD, OPTIONS, PATCH")
	session := s.find(id)
	switch {
	case session == nil || session.owner != owner:
		http.Error(w, "there is no such session", http.StatusNotFound)
	case r.Method == http.MethodDelete:
		session.end()
		<-session.done
	case r.Method == http.MethodPatch:
		session.serveTrickle(w, r)
	case r.Method == http.MethodOptions, r.Method == http.MethodGet, r.Method == http.MethodHead:
		w.WriteHeader(http.StatusNoContent)
	default:
		http.Error(w, "DELETE ends a session", http.StatusMethodNotAllowed)
	}
}

// serveTrickle has no use for the candidates: a lite agent learns a peer's addresses from the peer's own checks.
func (s *session) serveTrickle(w http.ResponseWriter, r *http.Request) {
	fragment, whole := readBody(w, r, typeTrickle)
	switch {
	case !whole:
	case !isFragment(fragment):
		http.Error(w, "the body is not an SDP fragment", http.StatusBadRequest)
	case slices.ContainsFunc(iceCredentials(fragment), func(line string) bool { return !slices.Contains(s.offer.credentials, line) }):
		http.Error(w, "ICE restarts are not supported: open a new session", http.StatusUnprocessableEntity)
	default:
		w.WriteHeader(http.StatusNoContent)
	}
}
