package ingest

import (
	"sync"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"signwire/ingest/media"
	"signwire/internal/video"
	pb "signwire/proto/signwire/v1"
)

const (
	// Sound goes out this much ahead of its picture, which covers the wait for the next frame.
	soundLead = 100 * time.Millisecond
	// MaxWaitingSounds is five minutes of packets. A feed's sound waits a moment, but ffmpeg can be far ahead in a file whose picture is still.
	MaxWaitingSounds = 15000
)

// Output takes what a source makes during one connection, from any goroutine, and passes it to the sink. Sound waits
// for its picture, which may be in a transcoder. The picture waits for nothing.
type Output struct {
	source Source
	// If set, it sees a feed's frames as they came.
	tap func(media.Frame)

	mutex sync.Mutex
	clock *Clock
	sink  Sink
	// The last picture's time on the source's clock, and when it went out.
	shown      time.Duration
	shownAt    time.Time
	keyframeAt time.Time
	// What the source has found out about its picture, if it can by itself.
	inspected  video.Stream
	sounds     []media.Sound
	originals  originals
	treatments map[string]string
}

func newOutput(source Source, clock *Clock, sink Sink) *Output {
	return &Output{source: source, clock: clock, sink: sink, treatments: map[string]string{}}
}

// Picture sends the next picture, in display order.
func (o *Output) Picture(p media.Picture) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	header := &pb.Header{MediaTime: durationpb.New(o.clock.Time(p.Time, p.Arrived))}
	o.sink.Video(&pb.Video{Header: header, Data: p.AnnexB, Keyframe: p.Keyframe, OriginalCodec: string(p.Original)}, p.Arrived)
	o.shown, o.shownAt = p.Time, time.Now()
	if p.Keyframe {
		o.keyframeAt = o.shownAt
	}
	o.release()
}

// Sound queues the next sound. It replaces any that waits for a later time, as when a file starts over or a clock has jumped.
func (o *Output) Sound(s media.Sound) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for len(o.sounds) > 0 && o.sounds[len(o.sounds)-1].Time >= s.Time {
		o.sounds = o.sounds[:len(o.sounds)-1]
	}
	if len(o.sounds) == MaxWaitingSounds {
		o.sink.AudioDropped()
	} else {
		o.sounds = append(o.sounds, s)
	}
	o.release()
}

// Original queues a frame of one of the source's own streams, timed as the pictures are. Give a picture only if it is
// transcoded. A source that uses Relay need not call it.
func (o *Output) Original(frame media.Frame) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.originals.add(frame)
	o.release()
}

func (o *Output) release() {
	if o.shownAt.IsZero() {
		return
	}
	due := o.shown + time.Since(o.shownAt) + soundLead
	o.originals.release(due, o.clock, o.sink.Original)
	for ; len(o.sounds) > 0 && o.sounds[0].Time <= due; o.sounds = o.sounds[1:] {
		s := o.sounds[0]
		if length := media.OpusLength(s.Opus); length > 0 {
			if at, ok := o.clock.soundTime(s.Time, length); ok {
				o.sink.Audio(&pb.Audio{Header: &pb.Header{MediaTime: durationpb.New(at)}, Data: s.Opus})
			}
		}
	}
}

// Last says when the last picture and the last keyframe went out.
func (o *Output) Last() (picture, keyframe time.Time) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.shownAt, o.keyframeAt
}

func (o *Output) soundDropped() {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.sink.AudioDropped()
}

// Waiting says why there is no picture yet.
func (o *Output) Waiting(reason string) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.sink.Waiting(o.source.String() + ": " + reason)
}

// Treating says what is done to a track. Only a change reaches the sink.
func (o *Output) Treating(track, treatment string) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.treatments[track] != treatment {
		o.treatments[track] = treatment
		o.sink.Treating(track, treatment)
	}
}

// Inspected describes the picture for [Probe]. A source that uses Relay need not, since its frames are sampled.
func (o *Output) Inspected(picture video.Stream) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.inspected = picture
}
