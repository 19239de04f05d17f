package endpoint

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
)

// These options of ffmpeg's tune its own sockets and buffers.
const ignoredUDP = "buffer_size fifo_size overrun_nonfatal timeout reuse reuse_socket connect bitrate burst_bits broadcast"

// UDP is a udp:// address, at which a source listens or to which an output sends.
type UDP struct {
	// HOST:PORT. The host is empty for every address of this machine.
	Host string
	// This machine's address on the network of a multicast group. It is not valid unless it was given.
	Local netip.Addr
	// The port that an output sends from, or 0 for any.
	LocalPort int
	// The most that an output puts in a datagram, and how many routers its multicast may cross.
	PacketSize, TTL int
	// The only senders that a source hears. With none, it hears all.
	Sources []netip.Addr
}

// ParseUDP reads udp://HOST:PORT?OPTIONS.
func ParseUDP(address string) (UDP, error) {
	host, query, valid := hostAndQuery(address)
	if !valid {
		return UDP{}, errors.New("the address is not valid: write udp://HOST:PORT")
	}
	a := UDP{Host: host, PacketSize: DatagramSize, TTL: 16}
	localPort := number(0, 65535, func(n int) { a.LocalPort = n })
	err := options{
		"pkt_size":   number(188, 65507, func(n int) { a.PacketSize = n }),
		"ttl":        number(0, 255, func(n int) { a.TTL = n }),
		"localport":  localPort,
		"local_port": localPort,
		"localaddr":  addresses(func(local netip.Addr) { a.Local = local }),
		"sources":    addresses(func(source netip.Addr) { a.Sources = append(a.Sources, source) }),
	}.read(query, ignoredUDP)
	return a, err
}

func addresses(add func(netip.Addr)) func(string) error {
	return func(value string) error {
		for item := range strings.SplitSeq(value, ",") {
			address, err := netip.ParseAddr(item)
			if err != nil {
				return errors.New("must be an IP address")
			}
			add(address)
		}
		return nil
	}
}

func (a UDP) String() string { return "udp://" + a.Host }

// Multicast reports whether the host is a group.
func (a UDP) Multicast() bool {
	group, err := netip.ParseAddrPort(a.Host)
	return err == nil && group.Addr().IsMulticast()
}

// Interface returns the one that has the local address. Without that address it returns nil, and the routes choose.
func (a UDP) Interface() (*net.Interface, error) {
	if !a.Local.IsValid() {
		return nil, nil
	}
	interfaces, err := net.Interfaces()
	if err != nil {
		return nil, err
	}
	for _, candidate := range interfaces {
		held, _ := candidate.Addrs() // One that cannot be read is not the one.
		if slices.ContainsFunc(held, func(h net.Addr) bool { return strings.HasPrefix(h.String(), a.Local.String()+"/") }) {
			return &candidate, nil
		}
	}
	return nil, fmt.Errorf("the localaddr %v is not an address of this machine", a.Local)
}
