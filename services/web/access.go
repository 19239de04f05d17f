package web

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"net/http"
	"net/netip"
	"strings"

	"signwire/services/captioner/channel"
	"signwire/services/fleet/registry"
)

// Access says who may do what.
type Access struct {
	// Empty lets nobody operate.
	OperatorToken string
	// The process listens on loopback alone, where a request by a foreign name is a page that has rebound its DNS.
	Loopback bool
	// The process serves HTTP without TLS, so no certificate stops such a page beyond loopback either.
	PlainHTTP bool
	// Strangers can reach the process, directly or through a proxy.
	Exposed bool
	// The names by which the process, or a proxy in front, is reached.
	Hosts []string
	// The other sites whose pages may use the viewers' routes, written as a browser sends them.
	Origins []string
	// The proxies whose X-Forwarded-For is believed.
	Proxies []netip.Prefix
}

type channelHandler = func(*channel.Channel, http.ResponseWriter, *http.Request)

// viewer serves a route of the channel named in the path.
func (s *Site) viewer(serve channelHandler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		found := s.lookUp(r.PathValue("name"))
		if found == nil {
			s.noSuchChannel(w)
			return
		}
		settings := found.settings()
		r, admitted := s.Access.admit(r, settings)
		// A shared cache may keep only what a stranger would get.
		if settings.Protected() || !privateUntil(r).Equal(settings.Protection.PrivateUntil("")) {
			w.Header().Set("Cache-Control", "private, no-cache")
		}
		if !admitted {
			unauthorised(w, "this channel needs its viewer token")
			return
		}
		found.serve(serve, w, r)
	})
}

// serveOptions answers for every route, because a browser sends no token with OPTIONS, and so no handler may see it.
func serveOptions(w http.ResponseWriter, r *http.Request) {
	if strings.HasSuffix(r.URL.Path, "/whep") || strings.HasSuffix(r.URL.Path, "/whip") {
		w.Header().Set("Accept-Post", "application/sdp")
	}
	if forViewers(r.URL.Path) {
		w.Header().Set("Access-Control-Allow-Methods", "DELETE, GET, HEAD, OPTIONS, PATCH, POST")
		w.Header().Set("Access-Control-Allow-Headers", "Authorization, Content-Type, If-Match, Last-Event-ID")
	}
	w.WriteHeader(http.StatusNoContent)
}

// operator serves a route of the channel named in the path, to the operator alone.
func (s *Site) operator(serve channelHandler) http.Handler {
	return s.operatorOnly(func(w http.ResponseWriter, r *http.Request) {
		if found := s.lookUp(r.PathValue("name")); found != nil {
			found.serve(serve, w, r)
		} else {
			s.noSuchChannel(w)
		}
	})
}

// operatorOnly is operator for a route that has no channel, or none yet.
func (s *Site) operatorOnly(serve http.HandlerFunc) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		switch {
		case s.Access.foreignOrigin(r):
			http.Error(w, "another site's page cannot operate signwire: behind a proxy, name its host with --host", http.StatusForbidden)
		case !s.Access.isOperator(r):
			unauthorised(w, "this needs the operator's token, as Authorization: Bearer TOKEN")
		default:
			serve(w, r)
		}
	})
}

// operatorAtMost is [atMost] for the operator. The token is checked first, so that strangers cannot fill the places.
func (s *Site) operatorAtMost(count int, next http.Handler) http.Handler {
	return s.operatorOnly(atMost(count, next).ServeHTTP)
}

// noSuchChannel tells the client to try again if this process has yet to learn which channels there are.
func (s *Site) noSuchChannel(w http.ResponseWriter) {
	if s.Registry != nil && s.Registry.Err() != nil {
		refuse(w, errors.New("the channel list is out of reach"))
	} else {
		refuse(w, registry.ErrNotFound)
	}
}

func unauthorised(w http.ResponseWriter, reason string) {
	w.Header().Set("WWW-Authenticate", `Bearer realm="signwire"`)
	http.Error(w, reason, http.StatusUnauthorized)
}

func (a Access) isOperator(r *http.Request) bool { return sameToken(bearer(r), a.OperatorToken) }

func bearer(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return ""
}

// sameToken compares digests, so that its time tells nothing of the token, not even its length.
func sameToken(given, wanted string) bool {
	a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(wanted))
	return subtle.ConstantTimeCompare(a[:], b[:]) == 1 && wanted != ""
}
