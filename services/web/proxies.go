package web

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// sender is the address that a request came from, before any trusted proxies. Each proxy adds to the end of
// X-Forwarded-For, so what lies before the last stranger's address is only that stranger's word.
func (a Access) sender(r *http.Request) netip.Addr {
	sender := addressOf(r.RemoteAddr)
	hops := strings.Join(r.Header.Values("X-Forwarded-For"), ",")
	for hops != "" && a.trustedProxy(sender) {
		comma := strings.LastIndexByte(hops, ',')
		hop := addressOf(strings.TrimSpace(hops[comma+1:]))
		if !hop.IsValid() {
			break
		}
		sender, hops = hop, hops[:max(comma, 0)]
	}
	return sender
}

func (a Access) trustedProxy(address netip.Addr) bool {
	return slices.ContainsFunc(a.Proxies, func(proxy netip.Prefix) bool { return proxy.Contains(address) })
}

// addressOf takes an address with or without a port. It returns the zero address for anything else.
func addressOf(text string) netip.Addr {
	address, err := netip.ParseAddr(text)
	if err != nil {
		withPort, _ := netip.ParseAddrPort(text)
		address = withPort.Addr()
	}
	return address.Unmap().WithZone("")
}
