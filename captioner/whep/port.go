package whep

import (
	"errors"
	"net"
	"net/netip"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/pion/logging"
)

const (
	// What waits here for a slow viewer can no longer be skipped. This allows 20 Mbit/s over a round trip of 100 ms.
	tcpBuffer   = 256 << 10
	acceptRetry = 100 * time.Millisecond
)

// listenBoth opens TCP and UDP on one port. A port that is free for TCP can be taken for UDP, so port 0 has several tries.
func listenBoth(address netip.AddrPort, log logging.LeveledLogger) (tcpPort, *udpPort, error) {
	for tries := 10; ; tries-- {
		tcp, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(address))
		if err != nil {
			return tcpPort{}, nil, err
		}
		port := tcp.Addr().(*net.TCPAddr).AddrPort().Port()
		udp := &udpPort{listen: netip.AddrPortFrom(address.Addr(), port), log: log, sockets: map[netip.Addr]*udpSocket{}}
		err = udp.refresh()
		if err == nil {
			return tcpPort{tcp}, udp, nil
		}
		_ = errors.Join(tcp.Close(), udp.Close())
		if address.Port() != 0 || tries == 0 {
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

// udpPort is pion's ice.UDPMux, with a socket for each address of the machine that it serves.
//
// One wildcard socket cannot do that. pion would read it once for each candidate, so that a check and its reply reach
// different ones, and the kernel would answer from an address other than the one that the peer wrote to.
type udpPort struct {
	listen netip.AddrPort
	log    logging.LeveledLogger

	mutex sync.Mutex
	// It is nil once the port is closed.
	sockets map[netip.Addr]*udpSocket
}

// refresh opens a socket on each address that the machine has gained, and closes those on addresses that it has lost.
func (p *udpPort) refresh() error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.sockets == nil {
		return net.ErrClosed
	}
	addresses, err := p.addresses()
	if err != nil {
		return err
	}
	for address, socket := range p.sockets {
		if !slices.Contains(addresses, address) {
			_ = socket.mux.Close() // It never fails.
			delete(p.sockets, address)
		}
	}
	for _, address := range addresses {
		if p.sockets[address] == nil {
			err = errors.Join(err, p.open(address))
		}
	}
	return err
}

// addresses lists where UDP is served. Firefox pairs with no loopback candidate, so a port on loopback is also
// served on the machine's other addresses, privately.
func (p *udpPort) addresses() ([]netip.Addr, error) {
	host := p.listen.Addr()
	if !host.IsUnspecified() && !host.IsLoopback() {
		return []netip.Addr{host}, nil
	}
	addresses, err := machineAddresses()
	if host.IsLoopback() {
		addresses = append(slices.DeleteFunc(addresses, netip.Addr.IsLoopback), host)
	}
	return addresses, err
}

func (p *udpPort) open(address netip.Addr) error {
	port := p.listen.Port()
	private := p.listen.Addr().IsLoopback() && !address.IsLoopback()
	if private {
		// The port's own number is left free there, for whoever was told to listen on that address.
		port = 0
	}
	socket, err := listenUDP(netip.AddrPortFrom(address, port), private, p.log)
	if errors.Is(err, syscall.EADDRNOTAVAIL) {
		// A new IPv6 address cannot be used until the kernel has found it unique. The next refresh tries again.
		return nil
	}
	if err == nil {
		p.sockets[address] = socket
	}
	return err
}

// machineAddresses lists the addresses of the interfaces that are up, but for IPv6's link-local ones, which need a zone.
func machineAddresses() ([]netip.Addr, error) {
	interfaces, err := net.Interfaces()
	if err != nil {
		return nil, err
	}
	var addresses []netip.Addr
	for _, device := range interfaces {
		if device.Flags&net.FlagUp == 0 {
			continue
		}
		networks, err := device.Addrs()
		if err != nil {
			return nil, err
		}
		for _, network := range networks {
			address := addressOf(network.(*net.IPNet).IP)
			if address.Is4() || !address.IsLinkLocalUnicast() {
				addresses = append(addresses, address)
			}
		}
	}
	return addresses, nil
}

func addressOf(ip net.IP) netip.Addr {
	address, _ := netip.AddrFromSlice(ip)
	return address.Unmap()
}

// GetListenAddresses gives a new session its UDP candidates.
func (p *udpPort) GetListenAddresses() []net.Addr {
	_ = p.refresh() // An address that cannot be opened is not offered, and the others still are.
	p.mutex.Lock()
	defer p.mutex.Unlock()
	var addresses []net.Addr
	for _, socket := range p.sockets {
		addresses = append(addresses, socket.conn.LocalAddr())
	}
	return addresses
}

// GetConn gives the session with an ICE username its share of the socket on an address.
func (p *udpPort) GetConn(ufrag string, local net.Addr) (net.PacketConn, error) {
	conn, _, err := p.share(ufrag, local)
	return conn, err
}

func (p *udpPort) share(ufrag string, local net.Addr) (net.PacketConn, *udpSocket, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	socket := p.sockets[addressOf(local.(*net.UDPAddr).IP)]
	if socket == nil {
		return nil, nil, net.ErrClosed
	}
	conn, err := socket.mux.GetConn(ufrag, local)
	return conn, socket, err
}

// RemoveConnByUfrag forgets a session.
func (p *udpPort) RemoveConnByUfrag(ufrag string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, socket := range p.sockets {
		socket.mux.RemoveConnByUfrag(ufrag)
	}
}

// Close closes every socket. It can be called twice.
func (p *udpPort) Close() (err error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, socket := range p.sockets {
		err = errors.Join(err, socket.mux.Close())
	}
	p.sockets = nil
	return err
}
