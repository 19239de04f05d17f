package whep

import (
	"context"
	"io"
	"net"
	"net/netip"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/test/wheptest"
)

const (
	publicIP = "127.0.0.2"
	// Less than pion's viewer can buffer, so that it never drops a packet itself.
	window = 256 << 10
)

// router is a NAT that forwards the media port from the public address, for one UDP peer and any over TCP.
type router struct {
	// While it is losing, the server's RTP over UDP is counted and dropped.
	losing atomic.Bool
	lost   atomic.Int64
	// It passes no more than this many bytes from the server over TCP, and then stops reading.
	allowed atomic.Int64
}

func serveBehindRouter(t *testing.T, viewers int) (*station, *router) {
	t.Helper()
	server := listen(t, Config{MaxViewers: viewers, PublicIP: netip.MustParseAddr(publicIP)})
	private := server.udp.listen
	public := netip.AddrPortFrom(netip.MustParseAddr(publicIP), private.Port())
	tcp, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(public))
	require.NoError(t, err)
	udp, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(public))
	require.NoError(t, err)
	t.Cleanup(func() { _, _ = tcp.Close(), udp.Close() })
	r := &router{}
	r.allowed.Store(window)
	go r.forwardUDP(udp, private)
	go r.forwardTCP(t.Context(), tcp, private)
	return serve(t, server.NewStream), r
}

func (r *router) viewer(t *testing.T, network string) *wheptest.Viewer {
	t.Helper()
	viewer := wheptest.New(t, network)
	viewer.Reaches = publicIP
	return viewer
}

func (r *router) forwardUDP(conn *net.UDPConn, server netip.AddrPort) {
	var peer netip.AddrPort
	for buffer := make([]byte, 1500); ; {
		size, from, err := conn.ReadFromUDPAddrPort(buffer)
		isRTP := buffer[0]>>6 == 2 && (buffer[1] < 192 || buffer[1] > 223)
		switch {
		case err != nil:
			return
		case from != server:
			peer = from
			_, _ = conn.WriteToUDPAddrPort(buffer[:size], server)
		case isRTP && r.losing.Load():
			r.lost.Add(1)
		default:
			_, _ = conn.WriteToUDPAddrPort(buffer[:size], peer)
		}
	}
}

func (r *router) forwardTCP(ctx context.Context, listener net.Listener, server netip.AddrPort) {
	for {
		outside, err := listener.Accept()
		if err != nil {
			return
		}
		inside, err := net.DialTCP("tcp", nil, net.TCPAddrFromAddrPort(server))
		if err != nil {
			_ = outside.Close()
			return
		}
		_ = inside.SetReadBuffer(tcpBuffer)
		go func() {
			_, _ = io.Copy(inside, outside)
			_ = inside.Close()
		}()
		go func() {
			defer outside.Close()
			for passed, tick := int64(0), time.Tick(time.Millisecond); ctx.Err() == nil; <-tick {
				count, err := io.CopyN(outside, inside, r.allowed.Load()-passed)
				passed += count
				if err != nil {
					return
				}
			}
		}()
	}
}

func TestViewersReachAServerBehindNATOnOnePort(t *testing.T) {
	t.Parallel()
	s, router := serveBehindRouter(t, 2)
	byUDP, byTCP := s.watch(t, router.viewer(t, "udp")), s.watch(t, router.viewer(t, "tcp"))
	s.WriteAudio(audio(0))
	s.Write(video(0, 3000, true))
	for _, viewer := range []*wheptest.Viewer{byUDP, byTCP} {
		eventually(t, func() bool { return len(viewer.Frames()) == 1 && len(viewer.Audio()) == 1 })
		require.Equal(t, video(0, 3000, true).Data, viewer.Frames()[0].AnnexB)
	}
}

func TestOnlyTheSlowViewerLosesWholeFramesAndTheyAreCounted(t *testing.T) {
	t.Parallel()
	s, router := serveBehindRouter(t, 2)
	slow, quick := s.watch(t, router.viewer(t, "tcp")), s.watch(t, wheptest.New(t, "udp"))
	// The sound fills the queue in fewer rounds than the frames would.
	const size, soundsEach = 30_000, 10
	written := 0
	write := func(keyframe bool) {
		for range soundsEach {
			s.WriteAudio(audio(0))
		}
		s.Write(video(written, size, keyframe))
		eventually(t, func() bool { return hasReached(quick, written) })
		written++
	}
	for s.dropped("video slow_viewer") == 0 {
		require.Less(t, written, 1000, "the slow viewer's buffers have no bound")
		write(written == 0)
	}
	readUpTo := func(number int) {
		eventually(t, func() bool {
			const largestPacket = payloadSize + 50
			router.allowed.Store(window + int64(len(slow.Video()))*largestPacket)
			return hasReached(slow, number)
		})
	}
	readUpTo(written - 2)
	write(false)
	write(true)
	readUpTo(written - 1)

	require.Equal(t, 2, s.dropped("video slow_viewer"), "the frame that found no room, and the rest up to a keyframe")
	require.Equal(t, written-2, len(slow.Frames()))
	for _, frame := range slow.Frames() {
		require.Equal(t, video(int(frame.Timestamp/RTPTime(frameTime)), size, false).Data, frame.AnnexB)
	}
	require.Equal(t, written, len(quick.Frames()))
	eventually(t, func() bool {
		return len(quick.Audio()) == soundsEach*written && len(slow.Audio()) == soundsEach*written-s.dropped("audio slow_viewer")
	})
}
