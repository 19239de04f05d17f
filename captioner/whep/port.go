package whep

import (
	"encoding/binary"
	"errors"
	"net"
	"net/netip"
	"slices"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// Sending to hundreds of viewers at once needs more than the system's default.
	udpBuffer = 4 << 20
	// What waits here for a slow viewer can no longer be skipped. This allows 20 Mbit/s over a round trip of 100 ms.
	tcpBuffer   = 256 << 10
	acceptRetry = 100 * time.Millisecond
)

// listenBoth opens TCP and UDP on one port. A port that is free for TCP can be taken for UDP, so port 0 has several tries.
func listenBoth(address netip.AddrPort) (tcpPort, *udpPort, error) {
	for tries := 10; ; tries-- {
		tcp, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(address))
		if err != nil {
			return tcpPort{}, nil, err
		}
		udp, err := net.ListenUDP("udp", &net.UDPAddr{IP: address.Addr().AsSlice(), Port: tcp.Addr().(*net.TCPAddr).Port})
		if err == nil {
			return tcpPort{tcp}, newUDPPort(udp), nil
		}
		if _ = tcp.Close(); address.Port() != 0 || tries == 0 {
			return tcpPort{}, nil, err
		}
	}
}

type tcpPort struct{ *net.TCPListener }

// Accept fails only once the port is closed, because pion stops accepting for good at any error.
func (p tcpPort) Accept() (net.Conn, error) {
	for {
		conn, err := p.AcceptTCP()
		if err == nil {
			_ = conn.SetWriteBuffer(tcpBuffer) // A larger one only lets a slow viewer fall further behind.
			return conn, nil
		}
		if errors.Is(err, net.ErrClosed) {
			return nil, err
		}
		time.Sleep(acceptRetry)
	}
}

type udpPort struct {
	conn *net.UDPConn
	// The kernel can cut one write into datagrams (UDP_SEGMENT in udp(7)), so that they pass through it together.
	segments atomic.Bool
}

func newUDPPort(conn *net.UDPConn) *udpPort {
	// Small buffers only cost retransmissions.
	_, _ = conn.SetWriteBuffer(udpBuffer), conn.SetReadBuffer(udpBuffer)
	p := &udpPort{conn: conn}
	if raw, err := conn.SyscallConn(); err == nil {
		// A kernel before 4.18 would ignore the option on a write, and send one huge datagram.
		_ = raw.Control(func(socket uintptr) {
			_, err := unix.GetsockoptInt(int(socket), unix.SOL_UDP, unix.UDP_SEGMENT)
			p.segments.Store(err == nil)
		})
	}
	return p
}

// send cuts data into datagrams of a size, of which the last may be shorter.
// One that cannot be written is a lost packet: the viewer asks for it again, or ICE gives up on them.
func (p *udpPort) send(data []byte, size int, to netip.AddrPort) {
	if len(data) > size && p.segments.Load() {
		_, _, err := p.conn.WriteMsgUDPAddrPort(data, segmentOption(size), to)
		if err == nil {
			return
		}
		// The network card cannot add the checksums. Other errors, such as a small MTU, concern one route.
		if errors.Is(err, unix.EIO) {
			p.segments.Store(false)
		}
	}
	for datagram := range slices.Chunk(data, size) {
		_, _ = p.conn.WriteToUDPAddrPort(datagram, to)
	}
}

func segmentOption(size int) []byte {
	const sizeBytes = 2
	header := unix.Cmsghdr{Level: unix.SOL_UDP, Type: unix.UDP_SEGMENT}
	header.SetLen(unix.CmsgLen(sizeBytes))
	option := make([]byte, unix.CmsgSpace(sizeBytes))
	*(*unix.Cmsghdr)(unsafe.Pointer(&option[0])) = header
	binary.NativeEndian.PutUint16(option[unix.CmsgLen(0):], uint16(size))
	return option
}
