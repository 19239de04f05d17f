package settings

import (
	"errors"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/net/idna"
)

// AnyOrigin lets every site's pages watch.
const AnyOrigin = "*"

var errOrigin = errors.New("an origin is a scheme and a host, such as https://station.example, or * for any")

// parseOrigin writes an origin as a browser sends it: in lower case and ASCII, with no default port and no slash.
func parseOrigin(text string) (string, error) {
	if text == AnyOrigin {
		return text, nil
	}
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

var hostName = regexp.MustCompile(`^[A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?$`)

// parseHost refuses what is more than a host's name, since it would never match one.
func parseHost(text string) (string, error) {
	if !hostName.MatchString(text) {
		return "", errors.New("a host is a name alone, such as captions.example.org, with no scheme, port or *")
	}
	return text, nil
}

// parseProxy reads an address, or a network in CIDR form.
func parseProxy(text string) (netip.Prefix, error) {
	if address, err := netip.ParseAddr(text); err == nil {
		return address.Unmap().Prefix(address.Unmap().BitLen())
	}
	network, err := netip.ParsePrefix(text)
	if err != nil || network.Addr().Is4In6() {
		return network, errors.New("a trusted proxy is an IP address, or a network such as 10.0.0.0/8")
	}
	return network.Masked(), nil
}

// parseIP takes an empty text, which a template writes for no address.
func parseIP(text string) (address netip.Addr, err error) {
	if address.UnmarshalText([]byte(text)) != nil {
		return address, errors.New("it must be an IP address")
	}
	return address, nil
}

func parsePort(text string) (uint16, error) {
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil {
		return 0, errors.New("it must be a port from 0 to 65535")
	}
	return uint16(port), nil
}

func checkListen(address string) error {
	_, port, err := net.SplitHostPort(address)
	if _, badPort := parsePort(port); err != nil || badPort != nil {
		return errors.New("it must be HOST:PORT, such as 127.0.0.1:8080")
	}
	return nil
}
