package rtsp

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/bluenviron/gortsplib/v4/pkg/base"
)

// maxRedirects is the limit of Go's HTTP client.
const maxRedirects = 10

var errRedirectLoop = fmt.Errorf("the server redirected more than %d times: check its rules for a loop", maxRedirects)

// redirection notes where a server sends one connection. gortsplib itself follows only an answer to DESCRIBE, and
// without limit. Its hooks run on the client's goroutine, so read location only once the client is closed.
type redirection struct {
	// hangUp ends the connection.
	hangUp func()
	// The address of the last request.
	asked    string
	location string
}

func (r *redirection) onRequest(request *base.Request) {
	if request.URL != nil && r.location == "" {
		r.asked = request.URL.CloneWithoutCredentials().String()
	}
}

// onResponse takes the location out of a response, so that gortsplib does not follow it too.
func (r *redirection) onResponse(response *base.Response) {
	if response.StatusCode/100 == 3 {
		r.take(response.Header)
	}
}

// onServerRequest takes REDIRECT (RFC 2326, 10.10), by which a server moves a session that is under way.
func (r *redirection) onServerRequest(request *base.Request) {
	if request.Method == "REDIRECT" {
		r.take(request.Header)
	}
}

func (r *redirection) take(header base.Header) {
	locations := header["Location"]
	delete(header, "Location")
	if len(locations) > 0 && locations[0] != "" && r.location == "" {
		r.location = locations[0]
		r.hangUp()
	}
}

// target is the feed's new address. Its errors never quote the location, which can hold a key.
func (r *redirection) target(from Address) (Address, error) {
	feed, location := from.url.CloneWithoutCredentials().String(), r.location
	if reference, err := url.Parse(location); err == nil && !reference.IsAbs() {
		location = (*url.URL)(from.url.CloneWithoutCredentials()).ResolveReference(reference).String()
	}
	// An answer to SETUP may name the track's new address, which ends as its old one did.
	if track, found := strings.CutPrefix(r.asked, feed); found {
		location = strings.TrimSuffix(location, track)
	}
	next, err := base.ParseURL(location)
	switch {
	case err != nil || next.Hostname() == "":
		return from, errors.New("the server redirected to something that is not an RTSP address")
	case from.url.Scheme == "rtsps" && next.Scheme != "rtsps":
		return from, errors.New("the server redirected from rtsps:// to rtsp://, which is not encrypted: give that address yourself if you trust it")
	}
	// The first server could have had the password itself by asking for Basic, so it may pass the login on.
	if next.User == nil {
		next.User = from.url.User
	}
	return Address{url: next}, nil
}
