package nettest

import (
	"io"
	"net"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/require"
)

const maxDatagram = 1500

// Forward passes what comes to a public address, over UDP and TCP, on to a private one, until the test ends.
func Forward(t *testing.T, public, private netip.AddrPort) {
	t.Helper()
	tcp, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(public))
	require.NoError(t, err)
	t.Cleanup(func() { _ = tcp.Close() })
	udp, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(public))
	require.NoError(t, err)
	t.Cleanup(func() { _ = udp.Close() })
	go forwardTCP(tcp, private)
	go forwardUDP(udp, private)
}

func forwardTCP(public net.Listener, private netip.AddrPort) {
	pass := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		_ = to.Close()
	}
	for {
		outside, err := public.Accept()
		if err != nil {
			return
		}
		inside, err := net.DialTCP("tcp", nil, net.TCPAddrFromAddrPort(private))
		if err != nil {
			_ = outside.Close()
			continue
		}
		go pass(inside, outside)
		go pass(outside, inside)
	}
}

// forwardUDP gives each peer a socket of its own on the inside.
func forwardUDP(public *net.UDPConn, private netip.AddrPort) {
	insides := map[netip.AddrPort]*net.UDPConn{}
	for datagram := make([]byte, maxDatagram); ; {
		size, peer, err := public.ReadFromUDPAddrPort(datagram)
		if err != nil {
			return
		}
		if insides[peer] == nil {
			inside, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(private))
			if err != nil {
				continue
			}
			defer inside.Close()
			insides[peer] = inside
			go returnUDP(inside, public, peer)
		}
		_, _ = insides[peer].Write(datagram[:size])
	}
}

func returnUDP(inside, public *net.UDPConn, peer netip.AddrPort) {
	for datagram := make([]byte, maxDatagram); ; {
		size, err := inside.Read(datagram)
		if err != nil {
			return
		}
		_, _ = public.WriteToUDPAddrPort(datagram[:size], peer)
	}
}
