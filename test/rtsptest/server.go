package rtsptest

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/bluenviron/gortsplib/v4"
	"github.com/bluenviron/gortsplib/v4/pkg/auth"
	"github.com/bluenviron/gortsplib/v4/pkg/base"
	"github.com/bluenviron/gortsplib/v4/pkg/description"
	"github.com/bluenviron/gortsplib/v4/pkg/liberrors"
	"github.com/pion/rtcp"
	"github.com/stretchr/testify/require"
)

// User goes with [Options.Password].
const User = "viewer"

// UDP is how a server treats that transport.
type UDP int

const (
	// NoUDP offers TCP alone.
	NoUDP UDP = iota
	// OnlyUDP refuses TCP.
	OnlyUDP
	// BlockedUDP offers both, and nothing arrives over UDP, as behind a firewall.
	BlockedUDP
)

// Options are a server's habits.
type Options struct {
	UDP UDP
	// If set, Basic and Digest are both offered, or Basic alone.
	Password  string
	OnlyBasic bool
	// If set, it rewrites the description.
	SDP func(string) string
	// No RTCP sender reports are sent.
	NoReports bool
	// Requests of this method, such as "OPTIONS", are sent to the same path at the HOST:PORT in RedirectTo, or at this
	// server again if that is empty. With "REDIRECT" the server sends that request instead of answering PLAY.
	RedirectAt, RedirectTo string
}

// Serve plays a feed in real time to each client from its start, and then goes silent. It returns HOST:PORT.
func Serve(tb testing.TB, feed Feed, options Options) string {
	tb.Helper()
	const queue = 8192
	p := &player{feed: feed, options: options, ready: make(chan struct{})}
	server := &gortsplib.Server{Handler: p, WriteQueueSize: queue, DisableRTCPSenderReports: true, WriteTimeout: time.Minute}
	if options.OnlyBasic {
		server.AuthMethods = []auth.VerifyMethod{auth.VerifyMethodBasic}
	}
	if options.UDP != NoUDP {
		listenUDP(tb, server)
	}
	tb.Cleanup(p.playing.Wait)
	address := start(tb, server)
	p.stream = &gortsplib.ServerStream{Server: server, Desc: &description.Session{Medias: feed.medias}}
	require.NoError(tb, p.stream.Initialize())
	tb.Cleanup(p.stream.Close)
	close(p.ready)
	return address
}

func start(tb testing.TB, server *gortsplib.Server) (address string) {
	tb.Helper()
	listener, err := new(net.ListenConfig).Listen(tb.Context(), "tcp", "127.0.0.1:0")
	require.NoError(tb, err)
	server.RTSPAddress, server.Listen = listener.Addr().String(), func(string, string) (net.Listener, error) { return listener, nil }
	require.NoError(tb, server.Start())
	tb.Cleanup(server.Close)
	return server.RTSPAddress
}

// listenUDP takes a free even port and the one after it.
func listenUDP(tb testing.TB, server *gortsplib.Server) {
	tb.Helper()
	for {
		even, err := new(net.ListenConfig).ListenPacket(tb.Context(), "udp", "127.0.0.1:0")
		require.NoError(tb, err)
		if port := even.LocalAddr().(*net.UDPAddr).Port; port%2 == 0 {
			if odd, err := new(net.ListenConfig).ListenPacket(tb.Context(), "udp", "127.0.0.1:"+strconv.Itoa(port+1)); err == nil {
				server.UDPRTPAddress, server.UDPRTCPAddress = even.LocalAddr().String(), odd.LocalAddr().String()
				conns := map[string]net.PacketConn{server.UDPRTPAddress: even, server.UDPRTCPAddress: odd}
				server.ListenPacket = func(_, address string) (net.PacketConn, error) { return conns[address], nil }
				return
			}
		}
		require.NoError(tb, even.Close())
	}
}

type player struct {
	feed    Feed
	options Options
	stream  *gortsplib.ServerStream
	ready   chan struct{} // closed once stream is set
	playing sync.WaitGroup
	// The request that each connection is being answered for.
	requests sync.Map
}

func (p *player) OnRequest(conn *gortsplib.ServerConn, request *base.Request) {
	p.requests.Store(conn, request)
}

// redirect reports whether it has sent the client elsewhere.
func (p *player) redirect(conn *gortsplib.ServerConn, response *base.Response) bool {
	stored, _ := p.requests.Load(conn)
	request, _ := stored.(*base.Request)
	if p.options.RedirectAt == "" || request == nil {
		return false
	}
	location := request.URL.CloneWithoutCredentials()
	location.Host = cmp.Or(p.options.RedirectTo, location.Host)
	switch {
	case string(request.Method) == p.options.RedirectAt:
		response.StatusCode, response.Body = base.StatusFound, nil
		response.Header["Location"] = base.HeaderValue{location.String()}
	case request.Method == base.Play && p.options.RedirectAt == "REDIRECT":
		_, _ = fmt.Fprintf(conn.NetConn(), "REDIRECT %s RTSP/1.0\r\nCSeq: 1\r\nLocation: %s\r\n\r\n", request.URL, location)
	default:
		return false
	}
	return true
}

func (p *player) OnDescribe(ctx *gortsplib.ServerHandlerOnDescribeCtx) (*base.Response, *gortsplib.ServerStream, error) {
	<-p.ready
	if p.options.Password != "" && !ctx.Conn.VerifyCredentials(ctx.Request, User, p.options.Password) {
		return &base.Response{StatusCode: base.StatusUnauthorized}, nil, liberrors.ErrServerAuth{}
	}
	return &base.Response{StatusCode: base.StatusOK}, p.stream, nil
}

func (p *player) OnSetup(ctx *gortsplib.ServerHandlerOnSetupCtx) (*base.Response, *gortsplib.ServerStream, error) {
	if p.options.UDP == OnlyUDP && ctx.Transport == gortsplib.TransportTCP {
		return &base.Response{StatusCode: base.StatusUnsupportedTransport}, nil, nil
	}
	return &base.Response{StatusCode: base.StatusOK}, p.stream, nil
}

func (p *player) OnPlay(ctx *gortsplib.ServerHandlerOnPlayCtx) (*base.Response, error) {
	if p.options.UDP != BlockedUDP || *ctx.Session.SetuppedTransport() == gortsplib.TransportTCP {
		ctx.Conn.SetUserData(ctx.Session)
	}
	return &base.Response{StatusCode: base.StatusOK}, nil
}

// OnResponse starts to play as PLAY is answered, which is the first moment at which no packet is lost.
func (p *player) OnResponse(conn *gortsplib.ServerConn, response *base.Response) {
	if p.redirect(conn, response) {
		return
	}
	if len(response.Body) > 0 && p.options.SDP != nil {
		response.Body = []byte(p.options.SDP(string(response.Body)))
	}
	if session, ok := conn.UserData().(*gortsplib.ServerSession); ok {
		ctx, stop := context.WithCancel(context.Background())
		conn.SetUserData(stop)
		medias := session.SetuppedMedias()
		p.playing.Go(func() { p.play(ctx, session, medias) })
	}
}

func (p *player) OnConnClose(ctx *gortsplib.ServerHandlerOnConnCloseCtx) {
	if stop, ok := ctx.Conn.UserData().(context.CancelFunc); ok {
		stop()
	}
}

func (p *player) play(ctx context.Context, session *gortsplib.ServerSession, medias []*description.Media) {
	// A client that reads UDP opens its ports only once it has the answer.
	began, reported := time.Now().Add(100*time.Millisecond), map[int]time.Duration{}
	for _, packet := range p.feed.Packets {
		select {
		case <-time.After(time.Until(began.Add(packet.Due))):
		case <-ctx.Done():
			return
		}
		media := p.feed.medias[packet.Track]
		if !slices.Contains(medias, media) {
			continue
		}
		// A client that has left, or is too slow, loses packets.
		if last, found := reported[packet.Track]; !p.options.NoReports && (!found || packet.At-last >= time.Second) {
			reported[packet.Track] = packet.At
			_ = session.WritePacketRTCP(media, &rtcp.SenderReport{NTPTime: NTP(packet.At), RTPTime: packet.Timestamp})
		}
		_ = session.WritePacketRTP(media, &packet.Packet)
	}
}

// NTP is what the sender's wall clock reads at a time in a feed. It is nowhere near the receiver's.
func NTP(at time.Duration) uint64 { return uint64((1000 + at.Seconds()) * (1 << 32)) }
