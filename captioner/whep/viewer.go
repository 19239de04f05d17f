package whep

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/pion/rtcp"
	"github.com/pion/webrtc/v3"
)

const (
	// Five seconds at 25 frames and 50 packets of sound a second.
	viewerQueue   = 384
	feedbackQueue = 64
	// After this long, a viewer gets the sound without waiting for the picture.
	longestFetch = 3 * time.Second

	// A browser needs two sender reports of each track before it puts them in step, so the first few come sooner.
	reportInterval      = time.Second
	earlyReportInterval = 200 * time.Millisecond
	earlyReports        = 5
)

// viewer is a session that watches a stream.
type viewer struct {
	*session
	stream   *Stream
	queue    chan *sample
	feedback chan rtcp.Packet
	// audio is nil for a viewer who takes no Opus.
	video, audio *track

	// Guarded by the stream's mutex: whether no frame is missing since a keyframe, and the keyframe last replayed.
	decoding bool
	replayed *sample

	// Owned by the goroutine that plays.
	sender       packetSender
	stamp        uint32
	caughtUp     time.Time
	wantsPicture bool
	lost         uint32
	origin       time.Time
	reported     time.Duration
	reports      int

	dataChannels, messages atomic.Int32
}

// open starts a session and returns the answer.
func (s *Stream) open(request context.Context, offer offer) (*viewer, string, error) {
	session, err := s.server.newSession(s.life, s.role, s, offer)
	if err != nil {
		return nil, "", err
	}
	v := &viewer{
		session: session, stream: s, queue: make(chan *sample, viewerQueue), feedback: make(chan rtcp.Packet, feedbackQueue),
		sender: packetSender{batches: &s.server.batches, life: session.life},
	}
	// The picture is fetched while the viewer connects.
	var flowing <-chan struct{}
	if s.Want != nil {
		flowing = s.Want(session.life)
	}
	answer, err := v.negotiate(request)
	if err != nil {
		v.close()
		return nil, "", err
	}
	go func() {
		defer v.close()
		if v.awaitConnection() && v.awaitPicture(flowing) {
			v.play()
		}
	}()
	return v, answer, nil
}

// awaitPicture keeps a first viewer from getting the frames since the last keyframe as though they were live.
func (v *viewer) awaitPicture(flowing <-chan struct{}) bool {
	if flowing != nil {
		select {
		case <-flowing:
		case <-time.After(longestFetch):
		case <-v.life.Done():
		}
	}
	return v.life.Err() == nil
}

func (v *viewer) negotiate(request context.Context) (string, error) {
	media, err := mediaEngine(webrtc.MimeTypeH264)
	if err != nil {
		return "", err
	}
	settings := v.server.settings
	settings.SetICEUDPMux(senderUDPMux{v.server.udp, &v.sender})
	settings.SetICETCPMux(senderTCPMux{v.server.tcp, &v.sender})
	if err := v.takeOffer(webrtc.NewAPI(webrtc.WithSettingEngine(settings), webrtc.WithMediaEngine(media))); err != nil {
		return "", err
	}
	v.peer.OnDataChannel(v.takeDataChannel)
	v.video, err = addTrack(v.peer, h264("42e01f"), kindVideo)
	if err != nil {
		return "", err
	}
	go v.readFeedback(v.video)
	if holds(v.offer.audio, webrtc.MimeTypeOpus) {
		v.audio, err = addTrack(v.peer, opus(), kindAudio)
		if err != nil {
			return "", err
		}
		go v.readFeedback(v.audio)
	}
	return v.answer(request)
}

// readFeedback runs until the session closes. Only what concerns the picture is acted on.
func (v *viewer) readFeedback(from *track) {
	for {
		packets, _, err := from.sender.ReadRTCP()
		if v.life.Err() != nil || isClosed(err) {
			return
		}
		for _, packet := range packets {
			if from == v.video && len(v.feedback) < cap(v.feedback) {
				v.feedback <- packet
			}
		}
	}
}

// play sends until the session ends.
func (v *viewer) play() {
	earlier := v.stream.join(v)
	defer v.stream.leave(v)
	v.catchUp(earlier)
	for {
		select {
		case next := <-v.queue:
			if next.audio {
				v.sendAudio(next)
			} else {
				v.sendLive(next)
			}
		case packet := <-v.feedback:
			v.heed(packet)
		case <-v.life.Done():
			return
		}
	}
}

func (v *viewer) sendAudio(packet *sample) {
	v.audio.send(packet, ticks(packet.at, audioClock))
	v.sender.flush()
}

func (v *viewer) sendLive(frame *sample) {
	// A replay needs room for its timestamps, which there is between the last frame and this one.
	v.wantsPicture = v.wantsPicture && !frame.keyframe
	if v.wantsPicture {
		if frames := v.stream.replay(v); len(frames) > 0 {
			v.catchUp(frames)
			return
		}
	}
	v.sendFrame(frame, RTPTime(frame.at))
	v.stream.audience.Sent(time.Since(frame.captured))
}

func (v *viewer) sendFrame(frame *sample, timestamp uint32) {
	v.stamp = timestamp
	v.video.send(frame, timestamp)
	if timestamp == RTPTime(frame.at) {
		v.report(frame.at)
	}
	v.sender.flush()
}

// report sends both tracks' sender reports when they are due. They tie timestamps to media time and not to the
// moment of sending, so sound and picture stay in step whichever is sent first, and through a change of delay.
func (v *viewer) report(media time.Duration) {
	interval := reportInterval
	if v.reports < earlyReports {
		interval = earlyReportInterval
	}
	if v.reports == 0 || media < v.reported {
		v.origin = time.Now().Add(-media)
	} else if media-v.reported < interval {
		return
	}
	v.reported, v.reports = media, v.reports+1
	for _, t := range []*track{v.video, v.audio} {
		if t != nil && t.begun {
			_ = v.peer.WriteRTCP(t.report(v.origin, media)) // It fails only as the session ends.
		}
	}
}

func (v *viewer) heed(feedback rtcp.Packet) {
	switch feedback := feedback.(type) {
	case *rtcp.TransportLayerNack:
		for _, pair := range feedback.Nacks {
			for _, sequence := range pair.PacketList() {
				v.video.resend(sequence)
			}
		}
		v.sender.flush()
	case *rtcp.PictureLossIndication, *rtcp.FullIntraRequest:
		v.wantsPicture = time.Since(v.caughtUp) > replayGrace
	case *rtcp.ReceiverReport:
		for _, report := range feedback.Reports {
			// The total is signed, in 24 bits. It is the viewer's word, so it cannot count for more than was sent.
			if report.SSRC == v.video.ssrc && report.TotalLost < 1<<23 {
				for ; v.lost < min(report.TotalLost, v.video.packets); v.lost++ {
					v.stream.audience.Dropped(kindVideo, reasonLost)
				}
			}
		}
	}
}
