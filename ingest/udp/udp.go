// Package udp is the source that listens for MPEG-TS in UDP: plain or in RTP, at an address of this machine or of a
// multicast group. socket.go opens the port, and udp.go reads what comes.
package udp

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/pion/rtp"

	"signwire/ingest"
	"signwire/ingest/media"
	"signwire/ingest/mpegts"
	"signwire/ingest/rtpmedia"
	"signwire/internal/endpoint"
)

type feed struct {
	address endpoint.UDP
	// The programme, as in [mpegts.NewReader].
	stream int
}

// Open checks a udp:// or rtp:// address, and does not listen. Its errors never quote the address.
func Open(text string, options ingest.Options) (ingest.Source, error) {
	address, err := endpoint.ParseUDP(text)
	if err != nil {
		return nil, err
	}
	if address.Multicast() && strings.HasPrefix(address.Host, "[") {
		return nil, errors.New("a multicast group must have an IPv4 address")
	}
	return feed{address: address, stream: options.Stream}, nil
}

func (f feed) String() string { return f.address.String() }

func (f feed) Shared() bool { return f.address.Multicast() }

func (f feed) Play(ctx context.Context, out *ingest.Output) error {
	return out.Relay(ctx, func(ctx context.Context, connected func(), deliver func(media.Frame)) error {
		socket, err := listen(ctx, f.address)
		if err != nil {
			return err
		}
		defer socket.close()
		defer context.AfterFunc(ctx, socket.close)()
		out.Waiting("listening, and nothing has come")
		datagram, err := socket.read(time.Now().Add(ingest.FirstFrameLimit))
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return fmt.Errorf("nothing came for %v: check the sender's address and port, and the firewall", ingest.FirstFrameLimit)
		} else if err != nil {
			return err
		}
		connected()
		ctx, watchdog := ingest.Watch(ctx, deliver)
		defer watchdog.Stop()
		defer context.AfterFunc(ctx, socket.close)()

		// The first datagram decides, since one of a plain stream may look like RTP by chance.
		var stream reader = mpegts.NewReader(f.stream, watchdog.Deliver)
		if transportInRTP(datagram) != nil {
			payload := rtpmedia.Payload{Frame: media.Frame{Codec: rtpmedia.TransportStream}, ClockRate: 90000, Start: rtpmedia.Whole}
			stream = &rtpReader{Receiver: rtpmedia.NewReceiver(payload, f.stream, watchdog.Deliver)}
		}
		for err == nil {
			stream.Add(datagram, time.Now())
			datagram, err = socket.read(time.Time{})
		}
		return cmp.Or(stream.Refusal(), context.Cause(ctx), err)
	})
}

// reader takes datagrams, and does not keep them.
type reader interface {
	Add(datagram []byte, arrived time.Time)
	Refusal() error
}

// rtpReader puts the packets back in order, which plain MPEG-TS has no numbers for.
type rtpReader struct {
	*rtpmedia.Receiver
	order  rtpmedia.Reorderer
	sender uint32
}

func (r *rtpReader) Add(datagram []byte, arrived time.Time) {
	packet := transportInRTP(datagram)
	if packet == nil {
		return
	}
	// A sender that has started again counts its packets afresh.
	if packet.SSRC != r.sender {
		r.order, r.sender = rtpmedia.Reorderer{}, packet.SSRC
	}
	for _, ready := range r.order.Add(packet, arrived) {
		r.Video(ready.Packet, ready.Arrived)
	}
}

// transportInRTP returns nil unless a datagram is RTP that holds whole transport packets (RFC 2250, 2).
func transportInRTP(datagram []byte) *rtp.Packet {
	var packet rtp.Packet
	if packet.Unmarshal(bytes.Clone(datagram)) != nil || packet.Version != 2 || !mpegts.IsWhole(packet.Payload) {
		return nil
	}
	return &packet
}
