package rtpmedia

import (
	"cmp"
	"sync"
	"time"

	"github.com/pion/rtp"

	"signwire/ingest/media"
	"signwire/ingest/mpegts"
)

// Receiver turns the RTP packets of one picture and one sound into frames on one clock. Each track's packets must
// come in order. It is safe for concurrent use, and calls deliver from one goroutine at a time.
type Receiver struct {
	deliver func(media.Frame)

	mutex        sync.Mutex
	video, sound *depacketizer
	transport    *mpegts.Reader
	aligner      aligner
}

// NewReceiver takes the picture's format. If that is MPEG-TS, programme chooses as in [mpegts.NewReader].
func NewReceiver(video Payload, programme int, deliver func(media.Frame)) *Receiver {
	return &Receiver{deliver: deliver, video: newDepacketizer(video), transport: mpegts.NewReader(programme, func(frame media.Frame) {
		frame.Stream = cmp.Or(frame.Stream, video.Frame.Stream)
		deliver(frame)
	})}
}

// SetSound takes the sound's format. Call it before giving any packet or report of the sound.
func (r *Receiver) SetSound(sound Payload) { r.sound = newDepacketizer(sound) }

// Video takes a packet of the picture.
func (r *Receiver) Video(packet *rtp.Packet, arrived time.Time) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, frame := range r.video.add(packet, arrived) {
		if frame.Codec == TransportStream {
			if frame.Damaged {
				r.transport.Lose()
			}
			r.transport.Add(frame.Units[0], frame.Arrived)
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
		if at, placed := r.aligner.place(frame); placed {
			frame.Time = at
			r.deliver(frame)
		}
	}
}

// Report takes the two times in an RTCP sender report of the sound, or of the picture.
func (r *Receiver) Report(sound bool, ntpTime uint64, rtpTime uint32) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if sound {
		r.aligner.sound.report(ntpTime, r.sound.clock.At(uint64(rtpTime)))
	} else {
		r.aligner.video.report(ntpTime, r.video.clock.At(uint64(rtpTime)))
	}
}

// Refusal says why no programme of an MPEG-TS is read, if that is known.
func (r *Receiver) Refusal() error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.transport.Refusal()
}
