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

// outlet stands between one viewer's ICE agent and the port. pion writes a packet at a time, and the system call
// costs several times more than the rest. So the outlet holds RTP and RTCP until flush, and sends them together.
// Only the viewer's goroutine may write those. STUN and DTLS pass straight through.
type outlet struct {
	port    *udpPort
	batches *sync.Pool
	life    context.Context
	held    *batch
}

// batch is encrypted packets, end to end, and the route that ICE has chosen for them.
type batch struct {
	data  []byte
	sizes []int
	conn  net.PacketConn
	to    net.Addr
}

func (o *outlet) hold(packet []byte, conn net.PacketConn, to net.Addr) {
	if o.held != nil && len(o.held.sizes) == burstPackets {
		o.flush()
		time.Sleep(burstPause)
	}
	if o.held == nil {
		o.held = o.batches.Get().(*batch)
	}
	b := o.held
	b.data, b.sizes, b.conn, b.to = append(b.data, packet...), append(b.sizes, len(packet)), conn, to
}

// flush sends what is held. Over TCP it waits for a viewer who is slow to read.
func (o *outlet) flush() {
	b := o.held
	if b == nil {
		return
	}
	if to, isUDP := b.to.(*net.UDPAddr); isUDP {
		o.sendUDP(b.data, b.sizes, netip.AddrPortFrom(to.AddrPort().Addr().Unmap(), to.AddrPort().Port()))
	} else {
		o.sendTCP(b)
	}
	*b, o.held = batch{data: b.data[:0], sizes: b.sizes[:0]}, nil
	o.batches.Put(b)
}

// sendUDP makes one write of each run of packets of one size, with the shorter one that ends it.
func (o *outlet) sendUDP(data []byte, sizes []int, to netip.AddrPort) {
	for len(sizes) > 0 {
		count, length := 1, sizes[0]
		for count < len(sizes) && sizes[count-1] == sizes[0] && sizes[count] <= sizes[0] {
			count, length = count+1, length+sizes[count]
		}
		o.port.send(data[:length], sizes[0], to)
		data, sizes = data[length:], sizes[count:]
	}
}

// sendTCP waits for room, where pion would drop packets from the middle of frames and tell nobody.
func (o *outlet) sendTCP(b *batch) {
	data := b.data
	for _, size := range b.sizes {
		for o.life.Err() == nil {
			if _, err := b.conn.WriteTo(data[:size], b.to); !errors.Is(err, packetio.ErrFull) {
				break
			}
			time.Sleep(stalledRetry)
		}
		data = data[size:]
	}
}

type outletConn struct {
	net.PacketConn
	outlet *outlet
}

func (c outletConn) WriteTo(packet []byte, to net.Addr) (int, error) {
	// RFC 7983 tells the protocols on a port apart by their first byte.
	if len(packet) == 0 || packet[0] < 128 || packet[0] > 191 {
		return c.PacketConn.WriteTo(packet, to)
	}
	c.outlet.hold(packet, c.PacketConn, to)
	return len(packet), nil
}

type outletUDPMux struct {
	ice.UDPMux
	outlet *outlet
}

func (m outletUDPMux) GetConn(ufrag string, local net.Addr) (net.PacketConn, error) {
	conn, err := m.UDPMux.GetConn(ufrag, local)
	return outletConn{conn, m.outlet}, err
}

type outletTCPMux struct {
	ice.TCPMux
	outlet *outlet
}

func (m outletTCPMux) GetConnByUfrag(ufrag string, isIPv6 bool, local net.IP) (net.PacketConn, error) {
	conn, err := m.TCPMux.GetConnByUfrag(ufrag, isIPv6, local)
	return outletConn{conn, m.outlet}, err
}
