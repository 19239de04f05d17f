package whep

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pion/rtp"
	"github.com/pion/webrtc/v3"
)

const (
	connectLimit = 20 * time.Second
	// A pause after each run of packets keeps a keyframe or a catch-up from overflowing the viewer's socket.
	// It allows about 300 Mbit/s.
	burstPackets = 32
	burstPause   = time.Millisecond
	// A newcomer's earlier frames are timed this far apart, so that the browser runs through them to the present.
	catchUpTicks = clockRate / 1000

	mostDataChannels = 4
	// Unsent text above which a viewer counts as stuck.
	mostBuffered = 4 << 20
	// The DTLS under pion/webrtc/v3 draws each AES-GCM nonce at random from 64 bits (GO-2026-4479), and a repeat
	// would let an observer forge data channel messages. Ending a session after 2^20 messages, of at most a few
	// records each, keeps the chance of that under one in a million. The player reconnects with new keys.
	// Video is SRTP, which is not affected.
	mostMessages = 1 << 20
)

var (
	errFull     = errors.New("there are too many viewers")
	errBadOffer = errors.New("the offer cannot be used")
)

// session is one viewer's connection.
type session struct {
	id     string
	stream *Stream
	peer   *webrtc.PeerConnection
	track  *webrtc.TrackLocalStaticRTP
	// end makes the session close. It does not wait.
	end  context.CancelFunc
	done chan struct{}

	sequence     uint16
	packets      int
	dataChannels atomic.Int32
	messages     atomic.Int32
}

// open starts a session and returns the answer, which holds all of the server's candidates.
func (s *Stream) open(request context.Context, offer string) (*session, string, error) {
	ctx, end := context.WithCancel(context.Background())
	session := &session{id: rand.Text(), stream: s, end: end, done: make(chan struct{})}
	if !s.server.admit(session) {
		end()
		return nil, "", errFull
	}
	connected := make(chan struct{})
	answer, err := session.negotiate(request, ctx, offer, sync.OnceFunc(func() { close(connected) }))
	if err != nil {
		session.close()
		return nil, "", err
	}
	go func() {
		defer session.close()
		select {
		case <-connected:
			session.play(ctx)
		case <-time.After(connectLimit):
		case <-ctx.Done():
		}
	}()
	return session, s.server.withPublicCandidates(answer), nil
}

func (s *session) negotiate(request, lifetime context.Context, offer string, connected func()) (answer string, err error) {
	if err := checkOffer(offer); err != nil {
		return "", fmt.Errorf("%w: %w", errBadOffer, err)
	}
	if s.peer, err = s.stream.server.newPeerConnection(); err != nil {
		return "", err
	}
	s.peer.OnDataChannel(func(channel *webrtc.DataChannel) {
		if s.dataChannels.Add(1) > mostDataChannels {
			s.end()
			return
		}
		channel.OnOpen(func() { s.relay(lifetime, channel) })
	})
	s.peer.OnConnectionStateChange(func(state webrtc.PeerConnectionState) {
		switch state {
		case webrtc.PeerConnectionStateConnected:
			connected()
		case webrtc.PeerConnectionStateFailed, webrtc.PeerConnectionStateClosed:
			s.end()
		default:
		}
	})

	if err := s.peer.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeOffer, SDP: offer}); err != nil {
		return "", fmt.Errorf("%w: %w", errBadOffer, err)
	}
	if s.track, err = webrtc.NewTrackLocalStaticRTP(h264("42e01f"), "video", "signwire"); err != nil {
		return "", err
	}
	sender, err := s.peer.AddTrack(s.track)
	if err != nil {
		return "", err
	}
	go readFeedback(sender)

	gathered := webrtc.GatheringCompletePromise(s.peer)
	description, err := s.peer.CreateAnswer(nil)
	if err == nil {
		err = s.peer.SetLocalDescription(description)
	}
	if err != nil {
		return "", fmt.Errorf("%w: %w", errBadOffer, err)
	}
	select {
	case <-gathered:
		return s.peer.LocalDescription().SDP, nil
	case <-request.Done():
		return "", request.Err()
	}
}

func checkOffer(text string) error {
	offer, err := (&webrtc.SessionDescription{SDP: text}).Unmarshal()
	if err != nil {
		return err
	}
	for _, media := range offer.MediaDescriptions {
		_, sendsOnly := media.Attribute("sendonly")
		_, inactive := media.Attribute("inactive")
		for _, attribute := range media.Attributes {
			if !sendsOnly && !inactive && attribute.Key == "rtpmap" && strings.Contains(strings.ToUpper(attribute.Value), " H264/") {
				return nil
			}
		}
	}
	return errors.New("it does not receive H.264 video")
}

// readFeedback runs until the session closes. Reading is what makes pion answer requests to resend.
func readFeedback(sender *webrtc.RTPSender) {
	buffer := make([]byte, 1500)
	for {
		if _, _, err := sender.Read(buffer); err != nil {
			return
		}
	}
}

// play sends video until the session ends.
func (s *session) play(ctx context.Context) {
	viewer, earlier := s.stream.join()
	defer s.stream.leave(viewer)
	for i, video := range earlier {
		next, newest := frameOf(video), earlier[len(earlier)-1].GetHeader().GetMediaTime().AsDuration()
		next.timestamp = RTPTime(newest) - uint32(len(earlier)-1-i)*catchUpTicks
		s.send(next)
	}
	for {
		select {
		case next := <-viewer.frames:
			s.packets = 0
			s.send(next)
			s.stream.audience.Sent(time.Since(next.captured))
		case <-ctx.Done():
			return
		}
	}
}

func (s *session) send(next frame) {
	for i, payload := range next.payloads {
		s.sequence++
		header := rtp.Header{Version: 2, SequenceNumber: s.sequence, Timestamp: next.timestamp, Marker: i == len(next.payloads)-1}
		// A packet that cannot be written is a lost packet: the viewer asks for it again, or ICE gives up on them.
		_ = s.track.WriteRTP(&rtp.Packet{Header: header, Payload: payload})
		if s.packets++; s.packets%burstPackets == 0 {
			time.Sleep(burstPause)
		}
	}
}

// relay sends a data channel its messages until either it or the session ends.
func (s *session) relay(ctx context.Context, channel *webrtc.DataChannel) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	channel.OnClose(func() {
		s.dataChannels.Add(-1)
		stop()
	})
	messages := s.stream.audience.Messages(ctx, channel.Label())
	for {
		select {
		case message := <-messages:
			if s.messages.Add(1) > mostMessages || channel.BufferedAmount() > mostBuffered {
				s.end()
				return
			}
			if channel.SendText(string(message)) != nil {
				return
			}
		case <-ctx.Done():
			return
		}
	}
}

func (s *session) close() {
	s.end()
	if s.peer != nil {
		_ = s.peer.Close() // Nothing can be done about a viewer who has already gone.
	}
	s.stream.server.release(s)
	close(s.done)
}
