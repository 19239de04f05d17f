package udp

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"time"

	"golang.org/x/net/ipv4"

	"signwire/internal/endpoint"
)

const (
	// A keyframe comes in one burst. The system grants as much of this as it allows.
	socketBuffer    = 8 << 20
	largestDatagram = 1 << 16
)

// socket gives the datagrams that are meant for one address.
type socket struct {
	conn *net.UDPConn
	// Nil unless the address is a group's.
	group   net.IP
	sources []netip.Addr

	datagram, control []byte
}

func listen(ctx context.Context, address endpoint.UDP) (*socket, error) {
	network := "udp"
	if address.Multicast() {
		network = "udp4"
	}
	conn, err := new(net.ListenConfig).ListenPacket(ctx, network, address.Host)
	if err != nil {
		return nil, endpoint.Explain(err)
	}
	udp, _ := conn.(*net.UDPConn) // That is the network's type.
	_ = udp.SetReadBuffer(socketBuffer)
	s := &socket{conn: udp, sources: address.Sources, datagram: make([]byte, largestDatagram), control: ipv4.NewControlMessage(ipv4.FlagDst)}
	if !address.Multicast() {
		return s, nil
	}
	if err := s.join(address); err != nil {
		s.close()
		return nil, fmt.Errorf("the group cannot be joined (%w): give this machine's address on its network as localaddr", err)
	}
	return s, nil
}

func (s *socket) join(address endpoint.UDP) error {
	network, err := address.Interface()
	if err != nil {
		return err
	}
	group, conn := net.UDPAddrFromAddrPort(netip.MustParseAddrPort(address.Host)), ipv4.NewPacketConn(s.conn)
	s.group = group.IP
	// The socket gets every group that this machine has joined on its port, and stations use one port for many.
	if err := conn.SetControlMessage(ipv4.FlagDst, true); err != nil {
		return err
	}
	if len(s.sources) == 0 {
		return conn.JoinGroup(network, group)
	}
	for _, source := range s.sources {
		if err := conn.JoinSourceSpecificGroup(network, group, &net.UDPAddr{IP: source.AsSlice()}); err != nil {
			return err
		}
	}
	return nil
}

// read returns the next datagram, which the next call overwrites. A zero deadline is none.
func (s *socket) read(deadline time.Time) ([]byte, error) {
	if err := s.conn.SetReadDeadline(deadline); err != nil {
		return nil, err
	}
	for {
		size, controlSize, _, from, err := s.conn.ReadMsgUDPAddrPort(s.datagram, s.control)
		if err != nil {
			return nil, err
		}
		var to ipv4.ControlMessage
		ours := s.group == nil || to.Parse(s.control[:controlSize]) == nil && to.Dst.Equal(s.group)
		if ours && (len(s.sources) == 0 || slices.Contains(s.sources, from.Addr().Unmap())) {
			return s.datagram[:size], nil
		}
	}
}

func (s *socket) close() { _ = s.conn.Close() }
