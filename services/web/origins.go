package web

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"signwire/services/settings"
)

// forViewers reports whether a path is one of the viewers', which a station's own pages may call.
func forViewers(path string) bool {
	parts := append(strings.Split(path, "/"), "", "", "")
	return parts[1] == "channels" && parts[3] != "whip"
}

// shareWithOrigin reports whether the page behind a viewer's request may have the answer, and tells the browser so.
// A request with no Origin is not a page's, or is one whose answer the browser keeps from the page.
func (a Access) shareWithOrigin(header http.Header, r *http.Request) bool {
	origin := r.Header.Get("Origin")
	if slices.Contains(a.Origins, settings.AnyOrigin) {
		origin = settings.AnyOrigin
	} else {
		header.Add("Vary", "Origin")
	}
	if origin == "" || r.Header.Get("Sec-Fetch-Site") == "same-origin" {
		return true
	}
	if !slices.Contains(a.Origins, origin) && !a.ownOrigin(r) {
		return false
	}
	header.Set("Access-Control-Allow-Origin", origin)
	header.Set("Access-Control-Expose-Headers", "Accept-Post, Location, Retry-After")
	return true
}

// foreignOrigin reports whether a browser sent the request for a page that is not one of ours.
//
// [http.CrossOriginProtection] would let through what this refuses: every GET, and a foreign Origin beside
// Sec-Fetch-Site: same-origin. It also trusts only whole origins, where --host names a host on any scheme and port.
func (a Access) foreignOrigin(r *http.Request) bool {
	if site := r.Header.Get("Sec-Fetch-Site"); site != "" && site != "same-origin" && site != "none" {
		return true
	}
	return r.Header.Get("Origin") != "" && !a.ownOrigin(r)
}

func (a Access) ownOrigin(r *http.Request) bool {
	page, err := url.Parse(r.Header.Get("Origin"))
	return err == nil && (strings.EqualFold(page.Host, r.Host) || a.named(page.Hostname()))
}

// foreignHost reports whether the request came by a name that someone else's DNS could point here, which would make
// that person's page pass for one of ours.
func (a Access) foreignHost(r *http.Request) bool {
	name := strings.TrimSuffix(strings.ToLower((&url.URL{Host: r.Host}).Hostname()), ".")
	_, notAddress := netip.ParseAddr(name)
	if notAddress == nil || name == "" || name == "localhost" || strings.HasSuffix(name, ".localhost") || a.named(name) {
		return false
	}
	if a.Loopback {
		return true
	}
	// A certificate, a proxy or a token vouches for the request in the name's place.
	vouchedFor := !a.PlainHTTP || a.trustedProxy(addressOf(r.RemoteAddr)) || a.isOperator(r)
	return forViewers(r.URL.Path) && !vouchedFor && !privateName(name) && !slices.Contains(a.Origins, settings.AnyOrigin)
}

// privateName reports whether a name is of a kind that nobody can register in the public DNS.
func privateName(name string) bool {
	under := func(domain string) bool { return strings.HasSuffix(name, domain) }
	return !strings.Contains(name, ".") || slices.ContainsFunc([]string{".local", ".internal", ".home.arpa", ".svc"}, under)
}

func (a Access) named(host string) bool {
	return slices.ContainsFunc(a.Hosts, func(own string) bool { return strings.EqualFold(own, host) })
}
