package broadcast

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"sync/atomic"
	"syscall"

	srt "github.com/datarhei/gosrt"
	"golang.org/x/net/ipv4"
	"golang.org/x/net/ipv6"
	"golang.org/x/time/rate"

	"signwire/captioner/internal/mpegts"
	"signwire/internal/endpoint"
)

// Datagrams leave at 100 Mbit/s at most, so that a keyframe does not overflow a receiver's socket.
const (
	maxByteRate = 100_000_000 / 8
	maxBurst    = 64 << 10
)

// datagrams cuts a transport stream into whole packets for UDP or SRT.
type datagrams struct {
	net.Conn
	life context.Context
	size int
	pace *rate.Limiter
	// The bytes that were sent, and how often UDP has been refused.
	sent, refusals atomic.Uint64
}

func newDatagrams(ctx context.Context, conn net.Conn, size int) *datagrams {
	return &datagrams{Conn: conn, life: ctx, size: size / mpegts.PacketSize * mpegts.PacketSize, pace: rate.NewLimiter(maxByteRate, maxBurst)}
}

func (d *datagrams) Write(stream []byte) (int, error) {
	for burst := range slices.Chunk(stream, max(maxBurst/2/d.size, 1)*d.size) {
		if err := d.pace.WaitN(d.life, len(burst)); err != nil {
			return 0, err
		}
		for datagram := range slices.Chunk(burst, d.size) {
			_, err := d.Conn.Write(datagram)
			// The refusal is of an earlier datagram, and the receiver may be there by now.
			for errors.Is(err, syscall.ECONNREFUSED) {
				d.refusals.Add(1)
				_, err = d.Conn.Write(datagram)
			}
			if err != nil {
				return 0, err
			}
		}
	}
	d.sent.Add(uint64(len(stream)))
	return len(stream), nil
}

// losses counts what is known not to have arrived, and says why.
func (d *datagrams) losses() (count uint64, cause string) {
	if conn, isSRT := d.Conn.(srt.Conn); isSRT {
		var statistics srt.Statistics
		conn.Stats(&statistics)
		return statistics.Accumulated.PktSendDrop, "packets are too late to be sent again: raise the latency, or lower the source's bit rate"
	}
	return d.refusals.Load(), "nothing listens at that port: check it, and that the receiver is running"
}

func dialUDP(ctx context.Context, address endpoint.UDP) (net.Conn, error) {
	dialer := net.Dialer{LocalAddr: net.UDPAddrFromAddrPort(netip.AddrPortFrom(address.Local, uint16(address.LocalPort)))}
	conn, err := dialer.DialContext(ctx, "udp", address.Host)
	if err != nil {
		return nil, endpoint.Explain(err)
	}
	if address.Multicast() {
		err = aimAtGroup(conn.(*net.UDPConn), address)
	}
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

// aimAtGroup sets how far multicast goes, and by which network.
func aimAtGroup(conn *net.UDPConn, address endpoint.UDP) error {
	network, err := address.Interface()
	if err != nil {
		return err
	}
	if conn.RemoteAddr().(*net.UDPAddr).IP.To4() != nil {
		// The local address that the socket is bound to chooses the network.
		return ipv4.NewPacketConn(conn).SetMulticastTTL(address.TTL)
	}
	options := ipv6.NewPacketConn(conn)
	return errors.Join(options.SetMulticastHopLimit(address.TTL), options.SetMulticastInterface(network))
}
