package whep

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/pion/ice/v2"
	"github.com/pion/transport/v2/packetio"
)

const (
	// A pause after each run of packets keeps a keyframe from overflowing the viewer's socket. It allows about
	// 300 Mbit/s. A run must also fit in one write, which the kernel limits to 64 KiB.
	burstPackets = 32
	burstPause   = time.Millisecond
	stalledRetry = 10 * time.Millisecond
)

// packetSender stands between one viewer's ICE agent and the port. pion writes a packet at a time, and the system call
// costs several times more than the rest. So the sender holds RTP and RTCP until flush, and sends them together.
// Only the viewer's goroutine may write those. STUN and DTLS pass straight through.
type packetSender struct {
	batches *sync.Pool
	life    context.Context
	held    *batch
}

// batch is encrypted packets, end to end, and the route that ICE has chosen for them.
type batch struct {
	data  []byte
	sizes []int
	from  senderConn
	to    net.Addr
}

func (s *packetSender) hold(packet []byte, from senderConn, to net.Addr) {
	if s.held != nil && len(s.held.sizes) == burstPackets {
		s.flush()
		time.Sleep(burstPause)
	}
	if s.held == nil {
		s.held = s.batches.Get().(*batch)
	}
	b := s.held
	b.data = append(b.data, packet...)
	b.sizes = append(b.sizes, len(packet))
	b.from, b.to = from, to
}

// flush sends what is held. Over TCP it waits for a viewer who is slow to read.
func (s *packetSender) flush() {
	b := s.held
	if b == nil {
		return
	}
	if to, isUDP := b.to.(*net.UDPAddr); isUDP {
		b.sendUDP(netip.AddrPortFrom(addressOf(to.IP), uint16(to.Port)))
	} else {
		b.sendTCP(s.life)
	}
	s.held = nil
	*b = batch{data: b.data[:0], sizes: b.sizes[:0]}
	s.batches.Put(b)
}

// sendUDP makes one write of each run of packets of one size, with the shorter one that ends it.
func (b *batch) sendUDP(to netip.AddrPort) {
	data, sizes := b.data, b.sizes
	for len(sizes) > 0 {
		count, length := 1, sizes[0]
		for count < len(sizes) && sizes[count-1] == sizes[0] && sizes[count] <= sizes[0] {
			length += sizes[count]
			count++
		}
		b.from.socket.send(data[:length], sizes[0], to)
		data, sizes = data[length:], sizes[count:]
	}
}

// sendTCP waits for room, where pion would drop packets from the middle of frames and tell nobody.
func (b *batch) sendTCP(life context.Context) {
	data := b.data
	for _, size := range b.sizes {
		for life.Err() == nil {
			if _, err := b.from.PacketConn.WriteTo(data[:size], b.to); !errors.Is(err, packetio.ErrFull) {
				break
			}
			time.Sleep(stalledRetry)
		}
		data = data[size:]
	}
}

// senderConn is the connection of one of a viewer's candidates.
type senderConn struct {
	net.PacketConn
	sender *packetSender
	// It is nil over TCP.
	socket *udpSocket
}

func (c senderConn) WriteTo(packet []byte, to net.Addr) (int, error) {
	// RFC 7983 tells the protocols on a port apart by their first byte.
	if len(packet) == 0 || packet[0] < 128 || packet[0] > 191 {
		return c.PacketConn.WriteTo(packet, to)
	}
	c.sender.hold(packet, c, to)
	return len(packet), nil
}

type senderUDPMux struct {
	*udpPort
	sender *packetSender
}

func (m senderUDPMux) GetConn(ufrag string, local net.Addr) (net.PacketConn, error) {
	conn, socket, err := m.share(ufrag, local)
	return senderConn{PacketConn: conn, sender: m.sender, socket: socket}, err
}

type senderTCPMux struct {
	ice.TCPMux
	sender *packetSender
}

func (m senderTCPMux) GetConnByUfrag(ufrag string, isIPv6 bool, local net.IP) (net.PacketConn, error) {
	conn, err := m.TCPMux.GetConnByUfrag(ufrag, isIPv6, local)
	return senderConn{PacketConn: conn, sender: m.sender}, err
}
