package wheptest

import (
	"encoding/binary"
	"io"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pion/logging"
	"github.com/pion/rtcp"
	"github.com/pion/webrtc/v3"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/ipv4"
)

// Counter is a viewer that is cheap enough to run by the hundred beside the server. It connects as any other,
// with the captions' data channel, and sends a receiver report each second. But it counts RTP without decrypting it.
type Counter struct {
	Peer
	// Frames counts the last packets of pictures. Gaps counts the packets that are missing from either track.
	Frames, Gaps, Bytes, Messages atomic.Int64
}

// NewCounter watches a WHEP address, which must accept it.
func NewCounter(tb testing.TB, endpoint string) *Counter {
	tb.Helper()
	conn, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(tb, err)
	require.NoError(tb, conn.SetReadBuffer(4<<20))
	c := &Counter{}
	socket := &countingSocket{PacketConn: conn, batches: ipv4.NewPacketConn(conn), counter: c, next: map[uint32]uint16{}}
	for range 32 {
		socket.space = append(socket.space, ipv4.Message{Buffers: [][]byte{make([]byte, 1500)}})
	}
	quiet := &logging.DefaultLoggerFactory{Writer: io.Discard}
	mux := webrtc.NewICEUDPMux(quiet.NewLogger("ice"), socket)
	tb.Cleanup(func() { _ = mux.Close() })
	settings := loopbackSettings(tb, "udp")
	settings.SetICEUDPMux(mux)
	c.open(tb, settings)
	c.askForMedia(tb)
	captions, err := c.connection.CreateDataChannel("captions", nil)
	require.NoError(tb, err)
	captions.OnMessage(func(webrtc.DataChannelMessage) { c.Messages.Add(1) })
	c.makeOffer(tb)
	c.join(tb, endpoint)
	return c
}

// countingSocket gives pion everything but RTP and RTCP.
type countingSocket struct {
	net.PacketConn
	batches       *ipv4.PacketConn
	counter       *Counter
	space, unread []ipv4.Message
	next          map[uint32]uint16
	reported      time.Time
}

func (s *countingSocket) ReadFrom(buffer []byte) (int, net.Addr, error) {
	for {
		if len(s.unread) == 0 {
			count, err := s.batches.ReadBatch(s.space, 0)
			if err != nil {
				return 0, nil, err
			}
			s.unread = s.space[:count]
		}
		message := s.unread[0]
		s.unread = s.unread[1:]
		packet := message.Buffers[0][:message.N]
		// RFC 7983 and RFC 5761 tell the protocols apart. SRTP leaves the header in the clear.
		if len(packet) < 12 || packet[0]>>6 != 2 {
			return copy(buffer, packet), message.Addr, nil
		}
		if isRTCP := packet[1] >= 192 && packet[1] <= 223; !isRTCP {
			s.count(packet)
		}
	}
}

func (s *countingSocket) count(packet []byte) {
	const opusType = 111
	sequence, ssrc := binary.BigEndian.Uint16(packet[2:]), binary.BigEndian.Uint32(packet[8:])
	if expected, known := s.next[ssrc]; known {
		s.counter.Gaps.Add(int64(int16(sequence - expected)))
	}
	s.next[ssrc] = sequence + 1
	s.counter.Bytes.Add(int64(len(packet)))
	if marker, payloadType := packet[1]>>7, packet[1]&0x7f; marker == 1 && payloadType != opusType {
		s.counter.Frames.Add(1)
		if time.Since(s.reported) >= time.Second {
			s.reported = time.Now()
			report := &rtcp.ReceiverReport{SSRC: 1, Reports: []rtcp.ReceptionReport{{SSRC: ssrc, LastSequenceNumber: uint32(sequence)}}}
			_ = s.counter.connection.WriteRTCP([]rtcp.Packet{report}) // It fails only before the handshake and after the end.
		}
	}
}
