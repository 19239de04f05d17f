package web

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"signwire/services/internal/lineup"
)

// Access says who may do what.
type Access struct {
	// Empty lets nobody operate.
	OperatorToken string
	// The process listens on loopback alone, where a request by a foreign name is a page that has rebound its DNS.
	Loopback bool
	// Strangers can reach the process, directly or through a proxy.
	Exposed bool
	// The names by which a proxy in front is reached.
	Hosts []string
	// The proxies whose X-Forwarded-For is believed.
	Proxies []netip.Prefix
}

type channelHandler = func(*Channel, http.ResponseWriter, *http.Request)

// viewer serves a route of the channel named in the path, to players on any site.
func (s *Site) viewer(serve channelHandler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		found := s.lookUp(r.PathValue("name"))
		if found == nil {
			s.noSuchChannel(w)
			return
		}
		settings := found.settings()
		if settings.Protected() {
			w.Header().Set("Cache-Control", "private, no-cache")
			if !s.Access.mayWatch(r, settings.ViewerToken) {
				unauthorised(w, "this channel needs its viewer token")
				return
			}
		}
		found.serve(serve, w, r)
	})
}

// forAnySite reports whether a path is one of the viewers', which a station's own pages may call.
func forAnySite(path string) bool {
	parts := append(strings.Split(path, "/"), "", "", "")
	return parts[1] == "channels" && parts[3] != "whip"
}

func allowAnySite(header http.Header) {
	header.Set("Access-Control-Allow-Origin", "*")
	header.Set("Access-Control-Expose-Headers", "Accept-Post, Location, Retry-After")
}

// serveOptions answers for every route, because a browser sends no token with OPTIONS, and so no handler may see it.
func serveOptions(w http.ResponseWriter, r *http.Request) {
	if strings.HasSuffix(r.URL.Path, "/whep") || strings.HasSuffix(r.URL.Path, "/whip") {
		w.Header().Set("Accept-Post", "application/sdp")
	}
	if forAnySite(r.URL.Path) {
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

// noSuchChannel tells the client to try again if this process has yet to learn which channels there are.
func (s *Site) noSuchChannel(w http.ResponseWriter) {
	if s.List != nil && s.List.Err() != nil {
		refuse(w, errors.New("the channel list is out of reach"))
	} else {
		refuse(w, lineup.ErrNotFound)
	}
}

func unauthorised(w http.ResponseWriter, reason string) {
	w.Header().Set("WWW-Authenticate", `Bearer realm="signwire"`)
	http.Error(w, reason, http.StatusUnauthorized)
}

func (a Access) isOperator(r *http.Request) bool { return sameToken(bearer(r), a.OperatorToken) }

// mayWatch takes the operator's token only in the header, because addresses end up in logs and playlists.
func (a Access) mayWatch(r *http.Request, token string) bool {
	// A + in a query is read as a space, which no token holds.
	inQuery := strings.ReplaceAll(r.URL.Query().Get("token"), " ", "+")
	return sameToken(bearer(r), token) || sameToken(inQuery, token) || a.isOperator(r)
}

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

// foreignOrigin reports whether a browser sent the request for a page that is not one of ours.
func (a Access) foreignOrigin(r *http.Request) bool {
	if site := r.Header.Get("Sec-Fetch-Site"); site != "" && site != "same-origin" && site != "none" {
		return true
	}
	origin := r.Header.Get("Origin")
	if origin == "" {
		return false
	}
	page, err := url.Parse(origin)
	return err != nil || !strings.EqualFold(page.Host, r.Host) && !a.named(page.Hostname())
}

// foreignHost reports whether the request reached loopback by a name that someone else's DNS could point there.
func (a Access) foreignHost(r *http.Request) bool {
	name := strings.TrimSuffix(strings.ToLower((&url.URL{Host: r.Host}).Hostname()), ".")
	_, notAddress := netip.ParseAddr(name)
	return a.Loopback && notAddress != nil && name != "" && name != "localhost" && !strings.HasSuffix(name, ".localhost") && !a.named(name)
}

func (a Access) named(host string) bool {
	return slices.ContainsFunc(a.Hosts, func(own string) bool { return strings.EqualFold(own, host) })
}
