package whep

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/pion/rtp/codecs"
	"github.com/pion/webrtc/v3"

	pb "signwire/proto/signwire/v1"
)

const (
	// payloadSize leaves room for the headers of IPv6, SRTP and a tunnel.
	payloadSize = 1180
	// What fits in a datagram on Ethernet. Opus at its highest rate needs 1276 bytes for 20 ms.
	largestOpus = 1400
	// With keyframes this close, a viewer who has lost the picture waits for the next.
	shortKeyframeInterval = 3 * time.Second
	// The frames kept for a newcomer: ten seconds at 20 Mbit/s and 60 frames a second.
	maxRecentBytes  = 30 << 20
	maxRecentFrames = 1000

	kindVideo  = "video"
	kindAudio  = "audio"
	reasonSlow = "slow_viewer"
	reasonLost = "lost_on_network"
)

// RTPTime is the RTP timestamp of the frame at a media time. It is the same for every viewer, and wraps every 13 hours.
func RTPTime(media time.Duration) uint32 { return ticks(media, videoClock) }

func ticks(media time.Duration, clock int64) uint32 {
	return uint32((media.Microseconds()*(clock/1000) + 500) / 1000)
}

// Audience is what a stream needs from its channel. Its methods must not block.
type Audience interface {
	// Live reports whether there is a picture to watch.
	Live() bool
	// Messages returns the text for a data channel of that label until ctx is done, or nil for an unknown label.
	// Closing it ends that viewer's session.
	Messages(ctx context.Context, label string) <-chan []byte
	// Viewers is told of each viewer who comes (+1) or goes (-1).
	Viewers(change int)
	// Sent is told how long a frame took from its capture to a viewer's socket.
	Sent(latency time.Duration)
	// Dropped is told of each thing that a viewer misses: "video", "audio" or a data channel's label, because of a
	// "slow_viewer"; or a packet of "video" that the viewer reports as "lost_on_network".
	Dropped(kind, reason string)
}

// Stream sends one channel to its viewers.
type Stream struct {
	server   *Server
	role     role
	audience Audience
	life     context.Context
	end      context.CancelFunc
	// Want, if it is set before the stream is served, is called for each session. The stream must then be written to
	// until ctx is done, and what Want returns is closed once it has been.
	Want func(ctx context.Context) <-chan struct{}

	mutex sync.Mutex
	// The last keyframe and the frames since, or nothing.
	recent      []*sample
	recentBytes int
	// The time between the last two keyframes, or zero.
	keyframeInterval time.Duration
	viewers          map[*viewer]struct{}
}

// sample is a frame or a packet of sound, which all viewers share.
type sample struct {
	audio, keyframe bool
	at              time.Duration
	captured        time.Time
	size            int
	// A frame is cut up when the first viewer needs it.
	payloads func() [][]byte
}

// NewStream adds a channel.
func (s *Server) NewStream(audience Audience) *Stream { return s.newStream(audience, roleViewer) }

// NewOperatorStream is NewStream for a console, whose viewers have places apart from the public's.
func (s *Server) NewOperatorStream(audience Audience) *Stream {
	return s.newStream(audience, roleOperator)
}

func (s *Server) newStream(audience Audience, role role) *Stream {
	stream := &Stream{server: s, role: role, audience: audience, viewers: map[*viewer]struct{}{}}
	stream.life, stream.end = context.WithCancel(s.life)
	return stream
}

// Close ends the stream's sessions and waits for them. It can be called twice.
func (s *Stream) Close() {
	s.end()
	s.server.awaitEnded(s)
}

// Write queues the next frame for every viewer, and never waits for one. After a loss it must be given a keyframe.
// A viewer whose queue is full misses the frames up to the next keyframe.
func (s *Stream) Write(video *pb.Video) {
	data := video.GetData()
	frame := &sample{
		keyframe: video.GetKeyframe(), size: len(data),
		at: video.GetHeader().GetMediaTime().AsDuration(), captured: video.GetHeader().GetCaptureTime().AsTime(),
		// In its STAP-A, pion keeps only the last of several PPS.
		payloads: sync.OnceValue(func() [][]byte { return (&codecs.H264Payloader{DisableStapA: true}).Payload(payloadSize, data) }),
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.keep(frame)
	for v := range s.viewers {
		v.decoding = (v.decoding || frame.keyframe) && len(v.queue) < cap(v.queue)
		if v.decoding {
			v.queue <- frame
		} else {
			s.audience.Dropped(kindVideo, reasonSlow)
		}
	}
}

func (s *Stream) keep(frame *sample) {
	if frame.keyframe {
		if len(s.recent) > 0 {
			s.keyframeInterval = frame.at - s.recent[0].at
		}
		s.recent, s.recentBytes = nil, 0
	} else if len(s.recent) == 0 {
		return
	}
	s.recent, s.recentBytes = append(s.recent, frame), s.recentBytes+frame.size
	if s.recentBytes > maxRecentBytes || len(s.recent) > maxRecentFrames {
		s.recent = nil
	}
}

// Forget drops the frames that are kept for a newcomer. Call it when no more will be written for a while.
func (s *Stream) Forget() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.recent, s.recentBytes = nil, 0
}

// WriteAudio queues the next Opus packet for every viewer who takes sound, and never waits for one.
func (s *Stream) WriteAudio(audio *pb.Audio) {
	payloads := [][]byte{audio.GetData()}
	// An Opus packet cannot be split.
	if size := len(payloads[0]); size == 0 || size > largestOpus {
		return
	}
	packet := &sample{audio: true, at: audio.GetHeader().GetMediaTime().AsDuration(), payloads: func() [][]byte { return payloads }}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for v := range s.viewers {
		switch {
		case v.audio == nil:
		case len(v.queue) < cap(v.queue):
			v.queue <- packet
		default:
			s.audience.Dropped(kindAudio, reasonSlow)
		}
	}
}

// ServeEndpoint answers requests to a channel's WHEP address. A session's address is that one followed by its id.
func (s *Stream) ServeEndpoint(w http.ResponseWriter, r *http.Request) {
	offer, given := readOffer(w, r, receiveOnly)
	switch {
	case !given:
	// The offer is judged first, so that a client with a bad one is not told to try again.
	case !holds(offer.video, webrtc.MimeTypeH264):
		refuse(w, fmt.Errorf("%w: it does not receive H.264 video", errBadOffer))
	case s.life.Err() != nil || !s.audience.Live():
		refuse(w, errNotLive)
	default:
		if v, answer, err := s.open(r.Context(), offer); err != nil {
			refuse(w, err)
		} else {
			v.accept(w, r, answer)
		}
	}
}

// ServeSession answers requests to the address of the session with that id.
func (s *Stream) ServeSession(w http.ResponseWriter, r *http.Request, id string) {
	s.server.serveSession(w, r, s, id)
}

// join adds a viewer, and returns the frames that come before those in its queue.
func (s *Stream) join(v *viewer) []*sample {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.viewers[v] = struct{}{}
	s.audience.Viewers(+1)
	v.decoding = len(s.recent) > 0
	return slices.Clone(s.recent)
}

// replay returns the frames from the last keyframe for a viewer who has lost the picture, or nothing if that viewer
// had better wait for the next one.
func (s *Stream) replay(v *viewer) []*sample {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	soon := s.keyframeInterval > 0 && s.keyframeInterval <= shortKeyframeInterval
	if soon || len(s.recent) == 0 || v.replayed == s.recent[0] || !v.decoding || len(v.queue) > 0 {
		return nil
	}
	v.replayed = s.recent[0]
	return slices.Clone(s.recent)
}

func (s *Stream) leave(v *viewer) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	delete(s.viewers, v)
	s.audience.Viewers(-1)
}
