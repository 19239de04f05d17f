package whep

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/pion/interceptor"
	"github.com/pion/interceptor/pkg/nack"
	"github.com/pion/interceptor/pkg/report"
	"github.com/pion/rtcp"
	"github.com/pion/rtp"
	"github.com/pion/webrtc/v3"
)

const (
	// A lost packet is asked for a few times while the receiver still waits for it. After that it needs a keyframe.
	nackInterval = 40 * time.Millisecond
	maxNacks     = 5
	// A repeated packet can be this far behind the newest. pion's own 64 would refuse most repeats within a keyframe.
	repeatWindow = 1024
	// A burst of losses needs only one keyframe.
	keyframeRequestInterval = 250 * time.Millisecond
)

// Receiver takes what a publisher sends, from several goroutines. Its methods must not block.
type Receiver interface {
	// WriteRTP takes packets as they arrive: late, repeated or not at all. It may keep them.
	WriteRTP(mimeType string, packet *rtp.Packet)
	// WriteSenderReport takes the two times of a report, which put the tracks in step.
	WriteSenderReport(mimeType string, ntpTime uint64, rtpTime uint32)
}

// Publisher is the session of a camera or an encoder that sends over WHIP.
type Publisher struct {
	session *session
	// The session's video track, once a packet of it has come.
	video     atomic.Pointer[webrtc.TrackRemote]
	keyframes chan struct{}
}

// Life is done when the session ends.
func (p *Publisher) Life() context.Context { return p.session.life }

// RequestKeyframe asks the publisher for a keyframe. It does not block.
func (p *Publisher) RequestKeyframe() {
	select {
	case p.keyframes <- struct{}{}:
	default:
	}
}

// Air starts whatever takes a publisher's packets. That must stop when the publisher's life is done, and close
// ended once it has stopped for any reason. If it cannot start, Air answers the request and returns nil.
type Air func(*Publisher) (receiver Receiver, ended <-chan struct{})

// ServePublisherEndpoint answers requests to the WHIP address for a name. It calls air only for a good offer.
// A session's address is the endpoint's followed by its id.
func (s *Server) ServePublisherEndpoint(w http.ResponseWriter, r *http.Request, name string, air Air) {
	offer, given := readOffer(w, r, sendOnly)
	if !given {
		return
	}
	session, answer, err := s.openPublisher(r.Context(), name, offer)
	if err != nil {
		refuse(w, err)
		return
	}
	p := &Publisher{session: session, keyframes: make(chan struct{}, 1)}
	receiver, ended := air(p)
	if receiver == nil {
		session.close()
		return
	}
	session.peer.OnTrack(func(track *webrtc.TrackRemote, control *webrtc.RTPReceiver) {
		go p.readReports(track, control, receiver)
		p.readPackets(track, receiver)
	})
	go func() {
		defer session.close()
		if session.awaitConnection() {
			p.requestKeyframes()
		}
		// The name is free again by the time that DELETE is answered.
		<-ended
	}()
	go func() {
		<-ended
		session.end()
	}()
	session.accept(w, r, answer)
}

// ServePublisherSession answers requests to the address of the WHIP session with that name and id.
func (s *Server) ServePublisherSession(w http.ResponseWriter, r *http.Request, name, id string) {
	s.serveSession(w, r, name, id)
}

func (s *Server) openPublisher(request context.Context, name string, offer offer) (_ *session, answer string, err error) {
	videoType, err := publishedVideo(offer)
	if err != nil {
		return nil, "", fmt.Errorf("%w: %w", errBadOffer, err)
	}
	api, err := s.publisherAPI(videoType)
	if err != nil {
		return nil, "", err
	}
	session, err := s.newSession(s.life, rolePublisher, name, offer)
	if err != nil {
		return nil, "", err
	}
	err = session.takeOffer(api)
	if err == nil {
		answer, err = session.answer(request)
	}
	if err != nil {
		session.close()
		return nil, "", err
	}
	return session, answer, nil
}

// publishedVideo chooses H.264 where it can, which needs no transcoding. RFC 9725 has an offer refused whole, not in part.
func publishedVideo(offer offer) (mimeType string, err error) {
	switch {
	case len(offer.video) != 1 || len(offer.audio) > 1:
		return "", errors.New("it must send one video track, and at most one audio track")
	case len(offer.audio) == 1 && !holds(offer.audio, webrtc.MimeTypeOpus):
		return "", errors.New("its audio is not Opus")
	}
	if _, layered := offer.video[0].Attribute("simulcast"); layered {
		return "", errors.New("simulcast is not supported: send one layer")
	}
	for _, mimeType := range []string{webrtc.MimeTypeH264, webrtc.MimeTypeVP8} {
		if holds(offer.video, mimeType) {
			return mimeType, nil
		}
	}
	return "", errors.New("its video is neither H.264 nor VP8")
}

// publisherAPI asks for lost packets, and gives the feedback without which a browser stays at its lowest bit rate.
func (s *Server) publisherAPI(videoType string) (*webrtc.API, error) {
	media, err := mediaEngine(videoType)
	if err != nil {
		return nil, err
	}
	log := s.settings.LoggerFactory.NewLogger("feedback")
	nacks, err := nack.NewGeneratorInterceptor(nack.GeneratorInterval(nackInterval), nack.GeneratorMaxNacksPerPacket(maxNacks), nack.GeneratorLog(log))
	if err != nil {
		return nil, err
	}
	reports, err := report.NewReceiverInterceptor(report.ReceiverLog(log))
	if err != nil {
		return nil, err
	}
	var interceptors interceptor.Registry
	interceptors.Add(nacks)
	interceptors.Add(reports)
	if err := webrtc.ConfigureTWCCSender(media, &interceptors); err != nil {
		return nil, err
	}
	settings := s.settings
	settings.SetSRTPReplayProtectionWindow(repeatWindow)
	return webrtc.NewAPI(webrtc.WithSettingEngine(settings), webrtc.WithMediaEngine(media), webrtc.WithInterceptorRegistry(&interceptors)), nil
}

func (p *Publisher) readPackets(track *webrtc.TrackRemote, receiver Receiver) {
	if track.Kind() == webrtc.RTPCodecTypeVideo {
		p.video.Store(track)
	}
	for p.Life().Err() == nil {
		packet, _, err := track.ReadRTP()
		if isClosed(err) {
			return
		}
		if err == nil {
			receiver.WriteRTP(track.Codec().MimeType, packet)
		}
	}
}

func (p *Publisher) readReports(track *webrtc.TrackRemote, control *webrtc.RTPReceiver, receiver Receiver) {
	for p.Life().Err() == nil {
		packets, _, err := control.ReadRTCP()
		if isClosed(err) {
			return
		}
		for _, packet := range packets {
			if report, found := packet.(*rtcp.SenderReport); found && report.SSRC == uint32(track.SSRC()) {
				receiver.WriteSenderReport(track.Codec().MimeType, report.NTPTime, report.RTPTime)
			}
		}
	}
}

// requestKeyframes runs until the session ends. A request before any video needs no answer: a publisher starts with a keyframe.
func (p *Publisher) requestKeyframes() {
	for {
		select {
		case <-p.keyframes:
		case <-p.Life().Done():
			return
		}
		if track := p.video.Load(); track != nil {
			// A lost request is made again by whoever still lacks the keyframe.
			_ = p.session.peer.WriteRTCP([]rtcp.Packet{&rtcp.PictureLossIndication{MediaSSRC: uint32(track.SSRC())}})
			select {
			case <-time.After(keyframeRequestInterval):
			case <-p.Life().Done():
			}
		}
	}
}

// isClosed tells the end of a track from one bad packet.
func isClosed(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, io.ErrClosedPipe) }
