package rtsp

import (
	"cmp"
	"context"
	"crypto/tls"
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

	"signwire/ingest"
	"signwire/ingest/media"
	"signwire/ingest/rtpmedia"
)

const (
	dialTimeout = 5 * time.Second
	// A keyframe comes in one burst. The system grants as much of this as it allows.
	udpBuffer = 4 << 20
)

// receive is the feed's [ingest.Receive]. It asks for TCP, which loses nothing and crosses firewalls, and for UDP only if
// the server refuses. It follows redirects, and calls connected again if one comes while it plays.
func (f feed) receive(ctx context.Context, connected func(), deliver func(media.Frame)) error {
	p := puller{feed: f, connected: connected, deliver: deliver}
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
		p.address, err = p.redirection.target(p.address)
		if err != nil {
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
		err = p.pull(ctx, gortsplib.TransportUDP)
		if errors.Is(err, ingest.ErrSilent) {
			err = fmt.Errorf("%w over UDP, and the server refuses TCP: allow TCP there, or let UDP through the firewall", err)
		}
	}
	return err
}

func refusedTransport(err error) bool {
	return hasStatus(err, base.StatusUnsupportedTransport) || errors.Is(err, liberrors.ErrClientServerRequestedUDP{})
}

type puller struct {
	feed
	connected   func()
	deliver     func(media.Frame)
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
		ReadTimeout: ingest.FirstFrameLimit + ingest.SilenceLimit, WriteTimeout: ingest.SilenceLimit,
		TLSConfig: &tls.Config{RootCAs: p.options.Authorities},
		DialContext: func(ctx context.Context, network, address string) (_ net.Conn, err error) {
			conn, err = (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, network, address)
			if err == nil {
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
	for _, section := range session.Medias {
		section.Secure = section.Secure && p.srtp
	}
	video, programme, err := chooseVideo(session, p.options.Stream)
	if err != nil {
		return err
	}
	watched, watchdog := ingest.Watch(ctx, p.deliver)
	defer watchdog.Stop()
	receiver := rtpmedia.NewReceiver(video.payload, programme, func(frame media.Frame) {
		if frame.IsPicture() && p.moved {
			frame.Damaged, p.moved = true, false
		}
		watchdog.Deliver(frame)
	})
	if err := video.setUp(client, session, receiver); err != nil {
		return err
	}
	if video.payload.Frame.Codec != rtpmedia.TransportStream {
		p.addSound(client, session, receiver)
	}
	if _, err := client.Play(nil); err != nil {
		return err
	}
	p.connected()
	defer context.AfterFunc(watched, client.Close)()
	err = client.Wait()
	if silence := context.Cause(watched); errors.Is(silence, ingest.ErrSilent) {
		return cmp.Or(receiver.Refusal(), silence)
	}
	return fmt.Errorf("%w: %w", ingest.ErrLost, err)
}

// addSound never fails the feed, because the picture matters more.
func (p puller) addSound(client *gortsplib.Client, session *description.Session, receiver *rtpmedia.Receiver) {
	unread := ""
	for _, section := range session.Medias {
		if section.Type != description.MediaTypeAudio || section.IsBackChannel {
			continue
		}
		for _, offered := range section.Formats {
			if sound, readable := soundPayload(offered); readable {
				receiver.SetSound(sound)
				if (track{section, offered, sound}).setUp(client, session, receiver) == nil {
					return
				}
			}
			unread = nameOf(offered)
		}
	}
	if unread != "" {
		p.deliver(media.Frame{Sound: true, Codec: media.Codec(unread), Arrived: time.Now()})
	}
}

// track is one format of one of a feed's media.
type track struct {
	section *description.Media
	format  format.Format
	payload rtpmedia.Payload
}

func (t track) setUp(client *gortsplib.Client, session *description.Session, receiver *rtpmedia.Receiver) error {
	if _, err := client.Setup(session.BaseURL, t.section, 0, 0); err != nil {
		return err
	}
	take := receiver.Video
	if t.payload.Frame.Sound {
		take = receiver.Sound
	}
	client.OnPacketRTP(t.section, t.format, func(packet *rtp.Packet) { take(packet, time.Now()) })
	client.OnPacketRTCP(t.section, func(packet rtcp.Packet) {
		if report, ok := packet.(*rtcp.SenderReport); ok {
			receiver.Report(t.payload.Frame.Sound, report.NTPTime, report.RTPTime)
		}
	})
	return nil
}

// chooseVideo takes one of the tracks that can be read. If the only one is MPEG-TS, wanted counts its programmes instead.
func chooseVideo(session *description.Session, wanted int) (chosen track, programme int, err error) {
	var tracks []track
	refusal := media.ErrNoVideo
	for _, section := range session.Medias {
		for _, offered := range section.Formats {
			video, err := videoPayload(offered)
			if err == nil {
				tracks = append(tracks, track{section, offered, video})
				break
			}
			if section.Type == description.MediaTypeVideo {
				refusal = err
			}
		}
	}
	if len(tracks) == 0 {
		return track{}, 0, refusal
	}
	if len(tracks) == 1 && tracks[0].payload.Frame.Codec == rtpmedia.TransportStream {
		return tracks[0], wanted, nil
	}
	index, name, err := media.ChooseStream(wanted, len(tracks))
	tracks[index].payload.Frame.Stream = name
	return tracks[index], 0, err
}
