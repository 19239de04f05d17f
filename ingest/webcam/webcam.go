// Package webcam is the source to which a browser's WebRTC packets are handed. reorder.go puts them in sequence.
package webcam

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pion/rtp"

	"signwire/ingest"
	"signwire/ingest/media"
	"signwire/ingest/rtpmedia"
)

const (
	// A browser makes keyframes only when asked, and a viewer who joins or loses packets needs one.
	keyframeInterval = 2 * time.Second
	// The most often that one is asked for.
	askInterval = 500 * time.Millisecond
)

// Source takes H.264 or VP8, and Opus. It is safe for
// concurrent use, and drops what comes while no [ingest.Run] plays it.
type Source struct {
	wantKeyframe func()
	damaged      atomic.Bool

	mutex sync.Mutex
	// Set while it plays.
	deliver func(media.Frame)
	fail    func(error)
	// Set by the first packet of video, which says the codec.
	receiver     *rtpmedia.Receiver
	codec        media.Codec
	video, sound rtpmedia.Reorderer
}

// New calls wantKeyframe, which must not block, at the start, after a loss, and when none has come for 2 s.
func New(wantKeyframe func()) *Source { return &Source{wantKeyframe: wantKeyframe} }

func (s *Source) String() string { return "WHIP" }

// Shared is false, since a browser sends to one replica.
func (s *Source) Shared() bool { return false }

// WriteRTP takes a packet of "video/H264", "video/VP8" or "audio/opus", in any order, and keeps it. It does not block.
func (s *Source) WriteRTP(mimeType string, packet *rtp.Packet) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch kind, codec, _ := strings.Cut(strings.ToLower(mimeType), "/"); {
	case s.deliver == nil:
	case kind == "video" && s.receive(media.Codec(codec)):
		for _, ready := range s.video.Add(packet, time.Now()) {
			s.receiver.Video(ready.Packet, ready.Arrived)
		}
	case media.Codec(codec) == media.Opus && s.receiver != nil:
		for _, ready := range s.sound.Add(packet, time.Now()) {
			s.receiver.Sound(ready.Packet, ready.Arrived)
		}
	}
}

// receive reports whether there is a receiver for the codec.
func (s *Source) receive(codec media.Codec) bool {
	if s.receiver != nil && codec == s.codec {
		return true
	}
	s.codec, s.video, s.receiver = codec, rtpmedia.Reorderer{}, nil
	if codec != media.H264 && codec != media.VP8 {
		s.fail(fmt.Errorf("the video is %q: send H.264 or VP8", codec))
		return false
	}
	// WebRTC's own receivers end a frame at its marker, so its senders have to set it rightly.
	picture := rtpmedia.Payload{Frame: media.Frame{Codec: codec}, ClockRate: 90000, TrustMarker: true}
	if codec == media.VP8 {
		picture.Start = rtpmedia.VP8
	}
	s.receiver = rtpmedia.NewReceiver(picture, 0, s.deliver)
	s.receiver.SetSound(rtpmedia.Payload{Frame: media.Frame{Codec: media.Opus, Sound: true}, ClockRate: 48000, Start: rtpmedia.Whole})
	return true
}

// WriteSenderReport takes the times in a track's RTCP sender report, which keep the sound in step with the picture.
func (s *Source) WriteSenderReport(mimeType string, ntpTime uint64, rtpTime uint32) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.receiver != nil {
		s.receiver.Report(strings.HasPrefix(strings.ToLower(mimeType), "audio/"), ntpTime, rtpTime)
	}
}

// Play takes packets until ctx is done, and asks for a keyframe whenever one is needed.
func (s *Source) Play(ctx context.Context, out *ingest.Output) error {
	return out.Relay(ctx, func(ctx context.Context, connected func(), deliver func(media.Frame)) error {
		ctx, fail := context.WithCancelCause(ctx)
		defer fail(nil)
		s.attach(fail, func(frame media.Frame) {
			if frame.Damaged && !frame.Sound {
				s.damaged.Store(true)
			}
			deliver(frame)
		})
		defer s.attach(nil, nil)
		connected()
		for playing := true; playing; playing = ingest.Sleep(ctx, askInterval) {
			if _, keyframe := out.Last(); s.damaged.Swap(false) || time.Since(keyframe) > keyframeInterval {
				s.wantKeyframe()
			}
		}
		return context.Cause(ctx)
	})
}

func (s *Source) attach(fail func(error), deliver func(media.Frame)) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.fail, s.deliver, s.receiver, s.sound = fail, deliver, nil, rtpmedia.Reorderer{}
}
