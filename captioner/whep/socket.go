package whep

import (
	"encoding/binary"
	"errors"
	"net"
	"net/netip"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/pion/ice/v2"
	"github.com/pion/logging"
	"golang.org/x/sys/unix"
)

// Sending to hundreds of viewers at once needs more than the system's default.
const udpBuffer = 4 << 20

// udpSocket is the media port on one address, which all sessions share.
type udpSocket struct {
	conn *net.UDPConn
	mux  *ice.UDPMuxDefault
	// The kernel can cut one write into datagrams (UDP_SEGMENT in udp(7)), so that they pass through it together.
	segments atomic.Bool
}

// listenUDP opens a socket. A private one hears only the programs of this machine.
func listenUDP(address netip.AddrPort, private bool, log logging.LeveledLogger) (*udpSocket, error) {
	conn, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(address))
	if err != nil {
		return nil, err
	}
	// Small buffers only cost retransmissions.
	_ = conn.SetWriteBuffer(udpBuffer)
	_ = conn.SetReadBuffer(udpBuffer)
	params := ice.UDPMuxParams{Logger: log, UDPConn: conn}
	if private {
		params.UDPConn = privateConn{conn, address.Addr()}
	}
	s := &udpSocket{conn: conn, mux: ice.NewUDPMuxDefault(params)}
	if raw, err := conn.SyscallConn(); err == nil {
		// A kernel before 4.18 would ignore the option on a write, and send one huge datagram.
		_ = raw.Control(func(socket uintptr) {
			_, err := unix.GetsockoptInt(int(socket), unix.SOL_UDP, unix.UDP_SEGMENT)
			s.segments.Store(err == nil)
		})
	}
	return s, nil
}

// privateConn drops every datagram that does not come from the socket's own address. Media goes only to where
// a session's checks came from, so none leaves the machine, even if another host forges that address.
type privateConn struct {
	*net.UDPConn
	own netip.Addr
}

func (c privateConn) ReadFrom(datagram []byte) (int, net.Addr, error) {
	for {
		size, from, err := c.ReadFromUDPAddrPort(datagram)
		if err != nil || from.Addr() == c.own {
			return size, net.UDPAddrFromAddrPort(from), err
		}
	}
}

// send cuts data into datagrams of a size, of which the last may be shorter.
// One that cannot be written is a lost packet: the viewer asks for it again, or ICE gives up on them.
func (s *udpSocket) send(data []byte, size int, to netip.AddrPort) {
	if len(data) > size && s.segments.Load() {
		_, _, err := s.conn.WriteMsgUDPAddrPort(data, segmentOption(size), to)
		if err == nil {
			return
		}
		// The network card cannot add the checksums. Other errors, such as a small MTU, concern one route.
		if errors.Is(err, unix.EIO) {
			s.segments.Store(false)
		}
	}
	for datagram := range slices.Chunk(data, size) {
		_, _ = s.conn.WriteToUDPAddrPort(datagram, to)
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
