package hls

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"time"

	"github.com/bluenviron/gohlslib/v2/pkg/playlist"

	"signwire/ingest"
	"signwire/internal/endpoint"
)

const (
	// Enough for a day of segments of 1 s, and for 10 s at 50 Mbit/s.
	maxPlaylistSize = 8 << 20
	maxSegmentSize  = 64 << 20
	maxRedirects    = 10
	answerTimeout   = 5 * time.Second
	loadTimeout     = 20 * time.Second
)

var (
	errNotHTTP     = errors.New("the server names something that is not an http:// or https:// address, which is never read")
	errRedirect    = errors.New("the server redirected too often, or out of TLS: give the last address yourself")
	errNotPlaylist = errors.New("the address does not give an HLS playlist: give that of a .m3u8")
)

// fetcher loads over HTTP and in no other way, so no playlist can name a file. Its errors quote neither an address nor
// an answer, since those can hold keys.
type fetcher struct{ client http.Client }

// resource is all of what is at an address, or with a length that many bytes from a start.
type resource struct {
	address       string
	start, length uint64
}

func newFetcher(authorities *x509.CertPool) *fetcher {
	jar, _ := cookiejar.New(nil) // It fails only for its options.
	return &fetcher{http.Client{
		Jar: jar, Timeout: loadTimeout,
		Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, TLSClientConfig: &tls.Config{RootCAs: authorities},
			TLSHandshakeTimeout: answerTimeout, ResponseHeaderTimeout: ingest.FirstFrameLimit,
		},
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			next.Header.Del("Referer")
			if _, err := resolve(next.URL, ""); err != nil {
				return err
			}
			if len(via) > maxRedirects || via[0].URL.Scheme == "https" && next.URL.Scheme != "https" {
				return errRedirect
			}
			return nil
		},
	}}
}

func (f *fetcher) close() { f.client.CloseIdleConnections() }

// resolve reads an address in a playlist.
func resolve(base *url.URL, reference string) (*url.URL, error) {
	address, err := base.Parse(reference)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errNotHTTP
	}
	return address, nil
}

// load returns the bytes, and the address that gave them after any redirects.
func (f *fetcher) load(ctx context.Context, wanted resource, limit int64) ([]byte, *url.URL, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, wanted.address, nil)
	if err != nil {
		return nil, nil, errNotHTTP
	}
	request.Header.Set("User-Agent", "signwire")
	status := http.StatusOK
	if wanted.length > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-%d", wanted.start, wanted.start+wanted.length-1))
		status = http.StatusPartialContent
	}
	response, err := f.client.Do(request)
	if err != nil {
		return nil, nil, explain(err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != status {
		return nil, nil, explainStatus(response.StatusCode)
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, limit+1))
	switch {
	case err != nil:
		return nil, nil, ingest.ErrLost
	case int64(len(data)) > limit:
		return nil, nil, fmt.Errorf("the server's answer is over the limit of %d MiB: give the address of a .m3u8 with shorter segments", limit>>20)
	}
	return data, response.Request.URL, nil
}

// playlist loads one of either kind, and returns it with its text and the address that its own are relative to.
func (f *fetcher) playlist(ctx context.Context, address *url.URL) (parsed playlist.Playlist, text []byte, base *url.URL, err error) {
	text, base, err = f.load(ctx, resource{address: address.String()}, maxPlaylistSize)
	if err != nil {
		return nil, nil, nil, err
	}
	text = bytes.TrimLeft(text, "\ufeff \r\n")
	// ffmpeg writes this for segments under 0.5 s, and gohlslib takes it for none.
	text = bytes.Replace(text, []byte("#EXT-X-TARGETDURATION:0"), []byte("#EXT-X-TARGETDURATION:1"), 1)
	parsed, err = playlist.Unmarshal(text)
	switch {
	case err == nil:
		return parsed, text, base, nil
	case !bytes.HasPrefix(text, []byte("#EXTM3U")):
		return nil, nil, nil, errNotPlaylist
	}
	return nil, nil, nil, errors.New("the playlist has no segments yet, or is not valid HLS")
}

func explain(err error) error {
	failure, _ := errors.AsType[*url.Error](err)
	explained := endpoint.Explain(err)
	switch {
	case errors.Is(err, errRedirect):
		return errRedirect
	case errors.Is(err, errNotHTTP):
		return errNotHTTP
	case errors.Is(err, http.ErrSchemeMismatch):
		return errors.New("the server does not speak TLS on that port: write http://, or give its port for TLS")
	case !errors.Is(explained, err):
		return explained
	case failure != nil && failure.Timeout():
		return errors.New("the server took the connection and did not answer: check the port")
	}
	return errors.New("the server hung up, or its answer is not HTTP: check the port, and whether it wants http:// or https://")
}

func explainStatus(code int) error {
	switch code {
	case http.StatusUnauthorized, http.StatusForbidden:
		return fmt.Errorf("the server refused, with HTTP status %d: check the user name and password, or the address's token", code)
	case http.StatusNotFound:
		return errors.New("the server has no feed at that path")
	}
	return fmt.Errorf("the server answered with HTTP status %d: check the path, and the server's log", code)
}
