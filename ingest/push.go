package ingest

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pion/rtp"

	"signwire/ingest/rtsp"
)

const (
	// A browser makes keyframes only when asked, and a viewer who joins or loses packets needs one.
	keyframeInterval = 2 * time.Second
	// The most often that one is asked for.
	askInterval = 500 * time.Millisecond
)

// Push is a source to which a WebRTC sender's packets are handed: H.264 or VP8, and Opus. It is safe for
// concurrent use, and drops what comes while no [Run] plays it.
type Push struct {
	wantKeyframe func()
	damaged      atomic.Bool

	mutex sync.Mutex
	// Set while it plays.
	deliver func(rtsp.Frame)
	fail    func(error)
	// Set by the first packet of video, which says the codec.
	receiver     *rtsp.Receiver
	codec        rtsp.Codec
	video, sound reorderer
}

// NewPush calls wantKeyframe, which must not block, at the start, after a loss, and when none has come for 2 s.
func NewPush(wantKeyframe func()) *Push { return &Push{wantKeyframe: wantKeyframe} }

func (p *Push) String() string { return "WHIP" }

// WriteRTP takes a packet of "video/H264", "video/VP8" or "audio/opus", in any order, and keeps it. It does not block.
func (p *Push) WriteRTP(mimeType string, packet *rtp.Packet) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	switch kind, codec, _ := strings.Cut(strings.ToLower(mimeType), "/"); {
	case p.deliver == nil:
	case kind == "video" && p.receive(rtsp.Codec(codec)):
		for _, ready := range p.video.add(packet, time.Now()) {
			p.receiver.Video(ready.Packet, ready.arrived)
		}
	case rtsp.Codec(codec) == rtsp.Opus && p.receiver != nil:
		for _, ready := range p.sound.add(packet, time.Now()) {
			p.receiver.Sound(ready.Packet, ready.arrived)
		}
	}
}

// receive reports whether there is a receiver for the codec.
func (p *Push) receive(codec rtsp.Codec) bool {
	if p.receiver == nil || codec != p.codec {
		var err error
		p.codec, p.video = codec, reorderer{}
		if p.receiver, err = rtsp.NewWebRTCReceiver(codec, p.deliver); err != nil {
			p.fail(err)
		}
	}
	return p.receiver != nil
}

// WriteSenderReport takes the times in a track's RTCP sender report, which keep the sound in step with the picture.
func (p *Push) WriteSenderReport(mimeType string, ntpTime uint64, rtpTime uint32) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.receiver != nil {
		p.receiver.Report(strings.HasPrefix(strings.ToLower(mimeType), "audio/"), ntpTime, rtpTime)
	}
}

func (p *Push) play(ctx context.Context, out *output) error {
	return relay(ctx, p, out, func(ctx context.Context, connected func(), deliver func(rtsp.Frame)) error {
		ctx, fail := context.WithCancelCause(ctx)
		defer fail(nil)
		p.attach(fail, func(frame rtsp.Frame) {
			if frame.Damaged && !frame.Sound {
				p.damaged.Store(true)
			}
			deliver(frame)
		})
		defer p.attach(nil, nil)
		connected()
		for playing := true; playing; playing = sleep(ctx, askInterval) {
			if _, keyframe := out.last(); p.damaged.Swap(false) || time.Since(keyframe) > keyframeInterval {
				p.wantKeyframe()
			}
		}
		return context.Cause(ctx)
	})
}

func (p *Push) attach(fail func(error), deliver func(rtsp.Frame)) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.fail, p.deliver, p.receiver, p.sound = fail, deliver, nil, reorderer{}
}
