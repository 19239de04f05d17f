package rtsp

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/bluenviron/gortsplib/v4"
	"github.com/bluenviron/gortsplib/v4/pkg/base"
	"github.com/bluenviron/gortsplib/v4/pkg/description"
	"github.com/bluenviron/gortsplib/v4/pkg/format"
	"github.com/bluenviron/gortsplib/v4/pkg/liberrors"
	"github.com/pion/rtcp"
	"github.com/pion/rtp"
)

const (
	// How long a connection may carry no video before it counts as dead.
	silenceLimit = 5 * time.Second
	// The same for its first frame. Some servers send nothing until the next keyframe, which can be 10 s away.
	firstFrameLimit = 15 * time.Second
	dialTimeout     = 5 * time.Second
	// A keyframe comes in one burst. The system grants as much of this as it allows.
	udpBuffer = 4 << 20
)

// Pull reads a feed until the connection fails or ctx is done, and always returns an error. It calls connected once
// the server plays, and deliver from one goroutine at a time; deliver must not block. For rtsps:// the server's
// certificate must come from one of the authorities, or from the system's if they are nil. Of several
// video streams it reads the one numbered stream, counted from 1, or with 0 the first.
//
// It asks for TCP, which loses nothing and crosses firewalls, and for UDP only if the server refuses. It follows
// redirects, and calls connected again if one comes while it plays.
func Pull(ctx context.Context, address Address, stream int, authorities *x509.CertPool, connected func(), deliver func(Frame)) error {
	p := puller{address: address, stream: stream, authorities: authorities, connected: connected, deliver: deliver}
	for range maxRedirects + 1 {
		connection, hangUp := context.WithCancel(ctx)
		p.redirection = &redirection{hangUp: hangUp}
		err := p.pullAnyhow(connection)
		hangUp()
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case p.redirection.location == "":
			return explain(err, p.address)
		}
		if p.address, err = p.redirection.target(p.address); err != nil {
			return err
		}
		p.moved = true
	}
	return errRedirectLoop
}

// pullAnyhow tries each transport in turn.
func (p puller) pullAnyhow(ctx context.Context) error {
	err := p.pull(ctx, gortsplib.TransportTCP)
	p.srtp = p.address.url.Scheme == "rtsps"
	if p.srtp && refusedTransport(err) {
		err = p.pull(ctx, gortsplib.TransportTCP)
	}
	if refusedTransport(err) {
		if err = p.pull(ctx, gortsplib.TransportUDP); errors.Is(err, errSilent) {
			err = fmt.Errorf("%w over UDP, and the server refuses TCP: allow TCP there, or let UDP through the firewall", err)
		}
	}
	return err
}

func refusedTransport(err error) bool {
	return hasStatus(err, base.StatusUnsupportedTransport) || errors.Is(err, liberrors.ErrClientServerRequestedUDP{})
}

type puller struct {
	address     Address
	stream      int
	authorities *x509.CertPool
	connected   func()
	deliver     func(Frame)
	redirection *redirection
	// The feed has been redirected, so its first picture does not follow on from any that was delivered.
	moved bool
	// Whether to take SRTP where it is offered. Inside TLS it adds nothing, and this gortsplib rejects the keys that
	// newer servers send, so it is only for a server that insists.
	srtp bool
}

func (p puller) client(ctx context.Context, transport gortsplib.Transport) *gortsplib.Client {
	// gortsplib would wait for ever in a TLS handshake, so a connection has a deadline until its first answer.
	var conn net.Conn
	return &gortsplib.Client{
		Scheme: p.address.url.Scheme, Host: p.address.url.Host, Transport: &transport, UserAgent: "signwire",
		ReadTimeout: firstFrameLimit + silenceLimit, WriteTimeout: silenceLimit,
		TLSConfig: &tls.Config{RootCAs: p.authorities},
		DialContext: func(ctx context.Context, network, address string) (_ net.Conn, err error) {
			if conn, err = (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, network, address); err == nil {
				_ = conn.SetReadDeadline(time.Now().Add(dialTimeout))
			}
			return conn, err
		},
		ListenPacket: func(network, address string) (net.PacketConn, error) {
			conn, err := new(net.ListenConfig).ListenPacket(ctx, network, address)
			if udp, ok := conn.(*net.UDPConn); ok {
				_ = udp.SetReadBuffer(udpBuffer)
			}
			return conn, err
		},
		OnResponse: func(response *base.Response) {
			_ = conn.SetReadDeadline(time.Time{})
			mendDescription(response)
			p.redirection.onResponse(response)
		},
		OnRequest:       p.redirection.onRequest,
		OnServerRequest: p.redirection.onServerRequest,
		// The defaults of these three print to the standard logger.
		OnPacketsLost:     func(uint64) {},
		OnDecodeError:     func(error) {},
		OnTransportSwitch: func(error) {},
	}
}

func (p puller) pull(ctx context.Context, transport gortsplib.Transport) error {
	client := p.client(ctx, transport)
	if err := client.Start2(); err != nil {
		return err
	}
	defer client.Close()
	defer context.AfterFunc(ctx, client.Close)()

	session, _, err := client.Describe(p.address.url)
	if err != nil {
		return err
	}
	for _, media := range session.Medias {
		media.Secure = media.Secure && p.srtp
	}
	video, programme, err := chooseVideo(session, p.stream)
	if err != nil {
		return err
	}
	heard := make(chan struct{}, 1)
	receiver := &Receiver{video: newDepacketizer(video.payload), deliver: func(frame Frame) {
		if !frame.Sound && len(heard) == 0 {
			heard <- struct{}{}
		}
		if !frame.Sound && p.moved {
			frame.Damaged, p.moved = true, false
		}
		p.deliver(frame)
	}}
	receiver.transport.multiplex.wanted = programme
	if err := video.setUp(client, session, receiver); err != nil {
		return err
	}
	if video.payload.frame.Codec != transportStream {
		p.addSound(client, session, receiver)
	}
	if _, err := client.Play(nil); err != nil {
		return err
	}
	p.connected()
	err = watch(client, heard)
	if errors.Is(err, errSilent) {
		return cmp.Or(receiver.refusal(), err)
	}
	return err
}

// addSound never fails the feed, because the picture matters more.
func (p puller) addSound(client *gortsplib.Client, session *description.Session, receiver *Receiver) {
	unread := ""
	for _, media := range session.Medias {
		if media.Type != description.MediaTypeAudio || media.IsBackChannel {
			continue
		}
		for _, offered := range media.Formats {
			if sound, readable := soundPayload(offered); readable {
				receiver.sound = newDepacketizer(sound)
				if (track{media, offered, sound}).setUp(client, session, receiver) == nil {
					return
				}
			}
			unread = nameOf(offered)
		}
	}
	if unread != "" {
		p.deliver(Frame{Sound: true, Codec: Codec(unread), Arrived: time.Now()})
	}
}

// track is one format of one of a feed's media.
type track struct {
	media   *description.Media
	format  format.Format
	payload payload
}

func (t track) setUp(client *gortsplib.Client, session *description.Session, receiver *Receiver) error {
	if _, err := client.Setup(session.BaseURL, t.media, 0, 0); err != nil {
		return err
	}
	take := receiver.Video
	if t.payload.frame.Sound {
		take = receiver.Sound
	}
	client.OnPacketRTP(t.media, t.format, func(packet *rtp.Packet) { take(packet, time.Now()) })
	client.OnPacketRTCP(t.media, func(packet rtcp.Packet) {
		if report, ok := packet.(*rtcp.SenderReport); ok {
			receiver.Report(t.payload.frame.Sound, report.NTPTime, report.RTPTime)
		}
	})
	return nil
}

// chooseVideo takes one of the tracks that can be read. If the only one is MPEG-TS, wanted counts its programmes instead.
func chooseVideo(session *description.Session, wanted int) (chosen track, programme int, err error) {
	var tracks []track
	refusal := errNoVideo
	for _, media := range session.Medias {
		for _, offered := range media.Formats {
			video, err := videoPayload(offered)
			if err == nil {
				tracks = append(tracks, track{media, offered, video})
				break
			}
			if media.Type == description.MediaTypeVideo {
				refusal = err
			}
		}
	}
	if len(tracks) == 0 {
		return track{}, 0, refusal
	}
	if len(tracks) == 1 && tracks[0].payload.frame.Codec == transportStream {
		return tracks[0], wanted, nil
	}
	index, name, err := chooseStream(wanted, len(tracks))
	tracks[index].payload.frame.Stream = name
	return tracks[index], 0, err
}

// watch waits for the connection to fail. The client's own timeout is not enough, since sound or RTCP resets it.
func watch(client *gortsplib.Client, heard <-chan struct{}) error {
	ended := make(chan error, 1)
	go func() { ended <- client.Wait() }()
	for limit := firstFrameLimit; ; limit = silenceLimit {
		select {
		case err := <-ended:
			return fmt.Errorf("%w: %w", errLost, err)
		case <-heard:
		case <-time.After(limit):
			return fmt.Errorf("%w for %v", errSilent, limit)
		}
	}
}
