package whep

import (
	"context"
	"sync"
	"time"

	"github.com/pion/rtp/codecs"

	"signwire/internal/gop"
	pb "signwire/proto/signwire/v1"
)

const (
	// payloadSize leaves room for the headers of IPv6, SRTP and a tunnel.
	payloadSize = 1180
	// viewerQueue is five seconds of frames, which also covers a newcomer's catching up.
	viewerQueue = 128
)

// RTPTime is the RTP timestamp of the frame at a media time. It is the same for every viewer, and wraps every 13 hours.
func RTPTime(media time.Duration) uint32 {
	return uint32((media.Microseconds()*clockRate/1000 + 500) / 1000)
}

// Audience is what a stream needs from its channel. Its methods must not block.
type Audience interface {
	// Live reports whether there is a picture to watch.
	Live() bool
	// Messages returns the text for a data channel of that label until ctx is done, or nil for an unknown label.
	Messages(ctx context.Context, label string) <-chan []byte
	// Viewers is told of each viewer who comes (+1) or goes (-1).
	Viewers(change int)
	// Sent is told how long a frame took from its capture to a viewer's socket.
	Sent(latency time.Duration)
	// Dropped is told of each frame that a slow viewer misses.
	Dropped()
}

// Stream sends one channel to its viewers.
type Stream struct {
	server   *Server
	audience Audience

	mutex   sync.Mutex
	recent  gop.Cache
	viewers map[*viewer]struct{}
}

// viewer is a session's place in the stream.
type viewer struct {
	frames chan frame
	// No frame is missing since a keyframe.
	decoding bool
}

// frame is a picture cut into RTP payloads, which all viewers share.
type frame struct {
	payloads  [][]byte
	timestamp uint32
	captured  time.Time
}

func frameOf(video *pb.Video) frame {
	return frame{
		payloads:  new(codecs.H264Payloader).Payload(payloadSize, video.GetData()),
		timestamp: RTPTime(video.GetHeader().GetMediaTime().AsDuration()),
		captured:  video.GetHeader().GetCaptureTime().AsTime(),
	}
}

// NewStream adds a channel.
func (s *Server) NewStream(audience Audience) *Stream {
	return &Stream{server: s, audience: audience, viewers: map[*viewer]struct{}{}}
}

// Write queues the next frame for every viewer, and never waits for one. After a loss it must be given a keyframe.
// A viewer whose queue is full misses the frames up to the next keyframe.
func (s *Stream) Write(video *pb.Video) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.recent.Add(video)
	if len(s.viewers) == 0 {
		return
	}
	next := frameOf(video)
	for v := range s.viewers {
		if v.decoding = (v.decoding || video.GetKeyframe()) && len(v.frames) < cap(v.frames); v.decoding {
			v.frames <- next
		} else {
			s.audience.Dropped()
		}
	}
}

// join adds a viewer, and returns the frames that come before those in its queue.
func (s *Stream) join() (*viewer, []*pb.Video) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	earlier := s.recent.Frames()
	v := &viewer{frames: make(chan frame, viewerQueue), decoding: len(earlier) > 0}
	s.viewers[v] = struct{}{}
	s.audience.Viewers(+1)
	return v, earlier
}

func (s *Stream) leave(v *viewer) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	delete(s.viewers, v)
	s.audience.Viewers(-1)
}
