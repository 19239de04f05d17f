package ingest

import (
	"sync"
	"time"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/opus"
	"google.golang.org/protobuf/types/known/durationpb"

	"signwire/ingest/rtsp"
	pb "signwire/proto/signwire/v1"
)

const (
	// Sound goes out this much ahead of its picture, which covers the wait for the next frame.
	soundLead = 100 * time.Millisecond
	// Five minutes. A feed's sound waits a moment, but ffmpeg can be far ahead in a file whose picture is still.
	mostWaitingSounds = 15000
)

// output takes what a source makes during one connection, from any goroutine, and passes it to the sink. Sound waits
// for its picture, which may be in a transcoder. The picture waits for nothing.
type output struct {
	// If set, it sees a feed's frames as they came.
	tap func(rtsp.Frame)

	mutex sync.Mutex
	clock *Clock
	sink  Sink
	// The last picture's time on the source's clock, and when it went out.
	shown      time.Duration
	shownAt    time.Time
	keyframeAt time.Time
	sounds     []sound
	treatments map[string]string
}

func newOutput(clock *Clock, sink Sink) *output {
	return &output{clock: clock, sink: sink, treatments: map[string]string{}}
}

func (o *output) picture(p picture) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	header := &pb.Header{MediaTime: durationpb.New(o.clock.Time(p.time, p.arrived))}
	o.sink.Video(&pb.Video{Header: header, Data: p.annexB, Keyframe: p.keyframe}, p.arrived)
	o.shown, o.shownAt = p.time, time.Now()
	if p.keyframe {
		o.keyframeAt = o.shownAt
	}
	o.release()
}

// sound replaces any that waits for a later time, as when a file starts over or a clock has jumped.
func (o *output) sound(s sound) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for len(o.sounds) > 0 && o.sounds[len(o.sounds)-1].time >= s.time {
		o.sounds = o.sounds[:len(o.sounds)-1]
	}
	if len(o.sounds) == mostWaitingSounds {
		o.sink.AudioDropped()
	} else {
		o.sounds = append(o.sounds, s)
	}
	o.release()
}

func (o *output) release() {
	if o.shownAt.IsZero() {
		return
	}
	for due := o.shown + time.Since(o.shownAt) + soundLead; len(o.sounds) > 0 && o.sounds[0].time <= due; o.sounds = o.sounds[1:] {
		s := o.sounds[0]
		if length := lengthOf(s.opus); length > 0 {
			if at, ok := o.clock.soundTime(s.time, length); ok {
				o.sink.Audio(&pb.Audio{Header: &pb.Header{MediaTime: durationpb.New(at)}, Data: s.opus})
			}
		}
	}
}

func lengthOf(packet []byte) time.Duration { return samples(opus.PacketDuration2(packet)) }

// samples is how long a number of them lasts at Opus's 48 kHz.
func samples(count int64) time.Duration {
	const rate = 48000
	return time.Duration(count/rate)*time.Second + time.Duration(count%rate)*time.Second/rate
}

// last says when the last picture and the last keyframe went out.
func (o *output) last() (picture, keyframe time.Time) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.shownAt, o.keyframeAt
}

func (o *output) soundDropped() {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.sink.AudioDropped()
}

func (o *output) waiting(reason string) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.sink.Waiting(reason)
}

func (o *output) treating(track, treatment string) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.treatments[track] != treatment {
		o.treatments[track] = treatment
		o.sink.Treating(track, treatment)
	}
}
