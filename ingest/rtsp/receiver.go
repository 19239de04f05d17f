package rtsp

import (
	"fmt"
	"sync"
	"time"

	"github.com/bluenviron/gortsplib/v4/pkg/format"
	"github.com/pion/rtp"
)

// Receiver turns the RTP packets of one picture and one sound into frames on one clock. Each track's packets must
// come in order. It is safe for concurrent use, and calls deliver from one goroutine at a time.
type Receiver struct {
	deliver func(Frame)

	mutex        sync.Mutex
	video, sound *depacketizer
	transport    transportReader
	aligner      aligner
}

// NewWebRTCReceiver is for H.264 or VP8, with Opus.
func NewWebRTCReceiver(video Codec, deliver func(Frame)) (*Receiver, error) {
	offered := map[Codec]format.Format{H264: &format.H264{PacketizationMode: 1}, VP8: &format.VP8{}}[video]
	if offered == nil {
		return nil, fmt.Errorf("the video is %q: send H.264 or VP8", video)
	}
	picture, err := videoPayload(offered)
	if err != nil {
		return nil, err
	}
	sound, _ := soundPayload(&format.Opus{ChannelCount: 2})
	receiver := &Receiver{deliver: deliver, video: newDepacketizer(picture), sound: newDepacketizer(sound)}
	// WebRTC's own receivers end a frame at its marker, so its senders have to set it rightly.
	receiver.video.assembler.markerProved = true
	return receiver, nil
}

// Video takes a packet of the picture.
func (r *Receiver) Video(packet *rtp.Packet, arrived time.Time) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, frame := range r.video.add(packet, arrived) {
		if frame.Codec == transportStream {
			r.transport.add(frame, r.deliver)
			continue
		}
		r.aligner.video.observe(frame)
		r.deliver(frame)
	}
}

// Sound takes a packet of the sound.
func (r *Receiver) Sound(packet *rtp.Packet, arrived time.Time) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, frame := range r.sound.add(packet, arrived) {
		var placed bool
		if frame.Time, placed = r.aligner.place(frame); placed {
			r.deliver(frame)
		}
	}
}

// Report takes the two times in an RTCP sender report of the sound, or of the picture.
func (r *Receiver) Report(sound bool, ntpTime uint64, rtpTime uint32) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if sound {
		r.aligner.sound.report(ntpTime, r.sound.clock.at(uint64(rtpTime)))
	} else {
		r.aligner.video.report(ntpTime, r.video.clock.at(uint64(rtpTime)))
	}
}

// refusal says why no programme of an MPEG-TS is read, if that is known.
func (r *Receiver) refusal() error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.transport.multiplex.refusal
}
