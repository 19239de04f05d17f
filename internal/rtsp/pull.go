package rtsp

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/bluenviron/gortsplib/v4"
	"github.com/bluenviron/gortsplib/v4/pkg/base"
	"github.com/bluenviron/gortsplib/v4/pkg/description"
	"github.com/bluenviron/gortsplib/v4/pkg/format"
	"github.com/bluenviron/gortsplib/v4/pkg/liberrors"
	"github.com/pion/rtp"
)

// silenceLimit is how long a connection may carry no video before it counts as dead.
const silenceLimit = 5 * time.Second

// Frame is one compressed picture, or for [MPEGTS] a run of transport packets. Frames come in decoding order.
type Frame struct {
	Codec Codec
	// NAL units for H.264 and H.265, where those from the SDP open the first frame. One piece for the rest.
	Units [][]byte
	// The time of display, from an arbitrary start. It is unwrapped, and may jump if the source does.
	Time    time.Duration
	Arrived time.Time
	// Packets were lost since the frame before.
	Damaged bool
}

// Pull reads a feed's video until the connection fails or ctx is done, and always returns an error.
// It calls deliver from one goroutine at a time; deliver must not block.
//
// It asks for TCP, which loses nothing and crosses firewalls, and for UDP only if the server refuses.
func Pull(ctx context.Context, address Address, deliver func(Frame)) error {
	err := pull(ctx, address, gortsplib.TransportTCP, deliver)
	if hasStatus(err, base.StatusUnsupportedTransport) {
		err = pull(ctx, address, gortsplib.TransportUDP, deliver)
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case hasStatus(err, base.StatusUnauthorized), hasStatus(err, base.StatusForbidden):
		return errors.New("the server refused the user name or password")
	case hasStatus(err, base.StatusNotFound):
		return errors.New("the server has no feed at that path")
	}
	return err
}

func hasStatus(err error, code base.StatusCode) bool {
	status, ok := errors.AsType[liberrors.ErrClientBadStatusCode](err)
	return ok && status.Code == code
}

func pull(ctx context.Context, address Address, transport gortsplib.Transport, deliver func(Frame)) error {
	var damaged, heard atomic.Bool
	client := &gortsplib.Client{
		Scheme: address.url.Scheme, Host: address.url.Host, Transport: &transport,
		ReadTimeout: 2 * silenceLimit, WriteTimeout: silenceLimit, UserAgent: "signwire",
		// The defaults of these three print to the standard logger.
		OnPacketsLost:     func(uint64) { damaged.Store(true) },
		OnDecodeError:     func(error) {},
		OnTransportSwitch: func(error) {},
	}
	if err := client.Start2(); err != nil {
		return err
	}
	defer client.Close()
	defer context.AfterFunc(ctx, client.Close)()

	session, _, err := client.Describe(address.url)
	if err != nil {
		return err
	}
	media, videoFormat, joiner, err := chooseVideo(session)
	if err != nil {
		return err
	}
	if _, err := client.Setup(session.BaseURL, media, 0, 0); err != nil {
		return err
	}
	client.OnPacketRTP(media, videoFormat, func(packet *rtp.Packet) {
		heard.Store(true)
		if frame, complete := joiner.add(packet); complete {
			frame.Arrived, frame.Damaged = time.Now(), damaged.Swap(false)
			deliver(frame)
		}
	})
	if _, err := client.Play(nil); err != nil {
		return err
	}
	return watch(client, &heard)
}

// watch waits for the connection to fail. The client's own timeout is not enough, since RTCP alone resets it.
func watch(client *gortsplib.Client, heard *atomic.Bool) error {
	ended := make(chan error, 1)
	go func() { ended <- client.Wait() }()
	ticker := time.NewTicker(silenceLimit)
	defer ticker.Stop()
	for {
		select {
		case err := <-ended:
			return fmt.Errorf("the connection was lost: %w", err)
		case <-ticker.C:
			if !heard.Swap(false) {
				return fmt.Errorf("the feed sent no video for %v", silenceLimit)
			}
		}
	}
}

func chooseVideo(session *description.Session) (*description.Media, format.Format, *depacketizer, error) {
	refusal := errors.New("the feed has no video")
	for _, media := range session.Medias {
		for _, offered := range media.Formats {
			joiner, err := newDepacketizer(offered)
			if err == nil {
				return media, offered, joiner, nil
			}
			if media.Type == description.MediaTypeVideo {
				refusal = err
			}
		}
	}
	return nil, nil, nil, refusal
}
