package endpoint

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/bluenviron/gortmplib"
)

// A server answers a request to play or publish within this time, or never.
const rtmpTimeout = 10 * time.Second

// statusPattern finds a server's code for a refusal, such as NetStream.Play.StreamNotFound.
var statusPattern = regexp.MustCompile(`Net(Stream|Connection)\.[A-Z][a-z]+\.[A-Z][A-Za-z]+`)

// RTMP is an rtmp:// or rtmps:// address.
type RTMP struct {
	// As gortmplib takes it, with the stream's key in the fragment.
	url  *url.URL
	name string
}

// ParseRTMP reads rtmp://USER:PASSWORD@HOST:PORT/APP/KEY. As with ffmpeg, the application is the first part of the
// path, or the first two if there are more than two, and a query belongs to the key.
func ParseRTMP(address string) (RTMP, error) {
	u, err := url.Parse(address)
	// An @ after the host is the sign of a password with a bare / or ?, part of which would be taken for the host.
	if err != nil || u.Hostname() == "" || strings.Trim(u.Path, "/") == "" || strings.Contains(address, "#") ||
		strings.Contains(u.EscapedPath()+u.RawQuery, "@") {
		return RTMP{}, errors.New("the address is not valid: write rtmp://HOST:PORT/APP/KEY, " +
			"and in a password or key write @ as %40, # as %23, % as %25, / as %2F and ? as %3F")
	}
	name := u.Scheme + "://" + u.Host
	u.Host = net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), map[string]string{"rtmp": "1935", "rtmps": "443"}[u.Scheme]))
	parts := strings.SplitN(strings.TrimPrefix(u.EscapedPath(), "/"), "/", 3)
	if last := len(parts) - 1; last > 0 {
		// Both come from a path that was parsed.
		u.Fragment, _ = url.PathUnescape(parts[last])
		u.Path, _ = url.PathUnescape("/" + strings.Join(parts[:last], "/"))
		if u.RawQuery != "" {
			u.Fragment += "?" + u.RawQuery
		}
		u.RawPath, u.RawQuery = "", ""
	}
	return RTMP{url: u, name: name}, nil
}

func (a RTMP) String() string { return a.name }

// Connect returns a client that publishes or plays, which the caller must close. Nil authorities mean the system's.
func (a RTMP) Connect(ctx context.Context, publish bool, authorities *x509.CertPool) (*gortmplib.Client, error) {
	attempt, cancel := context.WithTimeout(ctx, rtmpTimeout)
	defer cancel()
	client := &gortmplib.Client{URL: a.url, Publish: publish, TLSConfig: &tls.Config{RootCAs: authorities}}
	err := initialize(attempt, client)
	switch {
	case err == nil:
		return client, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case attempt.Err() != nil && client.NetConn() != nil:
		return nil, errors.New("the server took the connection and did not answer: check the port, and that it has that stream")
	case strings.HasPrefix(err.Error(), "bad result"):
		// The server's own words are left out, since they can quote the key.
		code := cmp.Or(statusPattern.FindString(err.Error()), "no reason")
		return nil, fmt.Errorf("the server refused, and gave %s: check the path, the key and the password", code)
	case HungUp(err):
		return nil, errors.New("the server hung up: check the path and the key, and whether it wants rtmp:// or rtmps://")
	}
	return nil, Explain(err)
}
