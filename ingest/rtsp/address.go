package rtsp

import (
	"errors"
	"strings"

	"github.com/bluenviron/gortsplib/v4/pkg/base"
)

// Address is where a feed is. It prints as its scheme and host alone, because cameras take passwords
// in the path and the query too.
type Address struct {
	url *base.URL
}

// parseAddress reads an rtsp:// or rtsps:// address. Its errors never quote the text.
func parseAddress(text string) (Address, error) {
	url, err := base.ParseURL(text)
	// An @ after the host is the sign of a password with a bare / or ?, part of which would be taken for the host.
	if err != nil || url.Hostname() == "" || strings.Contains(url.RawQuery, "@") || hasBareAtInPath(text) {
		return Address{}, errors.New("the source's address is not valid: write rtsp://USER:PASSWORD@HOST:PORT/PATH, " +
			"and in the password or the path write @ as %40, # as %23, % as %25, / as %2F and ? as %3F")
	}
	return Address{url: url}, nil
}

func hasBareAtInPath(text string) bool {
	_, rest, _ := strings.Cut(text, "://")
	_, path, _ := strings.Cut(rest, "/")
	return strings.Contains(path, "@")
}

func (a Address) String() string { return a.url.Scheme + "://" + a.url.Host }
