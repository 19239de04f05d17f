package settings

import (
	"errors"
	"net/url"
	"strings"

	"golang.org/x/net/idna"
)

// AnyOrigin lets every site's pages watch.
const AnyOrigin = "*"

var errOrigin = errors.New("an origin is a scheme and a host, such as https://station.example, or * for any")

// ParseOrigins writes each origin as a browser sends it: in lower case and ASCII, with no default port and no slash.
func ParseOrigins(list []string) (origins []string, err error) {
	for _, origin := range list {
		if origin != AnyOrigin {
			origin, err = parseOrigin(origin)
		}
		if err != nil {
			return nil, err
		}
		origins = append(origins, origin)
	}
	return origins, nil
}

func parseOrigin(text string) (string, error) {
	site, err := url.Parse(strings.ToLower(strings.TrimSpace(text)))
	if err != nil || site.Scheme == "" || site.Hostname() == "" || strings.Contains(site.Host, "*") {
		return "", errOrigin
	}
	if site.User != nil || site.RawQuery != "" || strings.Trim(site.Path, "/") != "" {
		return "", errOrigin
	}
	name, err := idna.ToASCII(site.Hostname())
	if err != nil {
		return "", errOrigin
	}
	host := strings.Replace(site.Host, site.Hostname(), name, 1)
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[site.Scheme]
	return site.Scheme + "://" + strings.TrimSuffix(host, defaultPort), nil
}
