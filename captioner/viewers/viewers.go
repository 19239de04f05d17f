// Package viewers is the output that browsers watch over WebRTC: picture and sound by way of package whep, and the
// JSON of messages.go on two data channels.
package viewers

import (
	"context"
	"time"

	"signwire/captioner"
	"signwire/captioner/internal/push"
	"signwire/captioner/subtitle"
	"signwire/captioner/whep"
)

// The labels of the data channels.
const (
	captionsLabel = "captions"
	trackingLabel = "tracking"
)

// Meter is told how the viewers are served. Its methods must not block, and the first three are [whep.Audience]'s.
type Meter interface {
	Viewers(change int)
	Sent(latency time.Duration)
	Dropped(kind, reason string)
	// Reports returns what is to be given one viewer's reports of the cues that it has shown, or nil.
	Reports() func(message []byte)
}

// Output is a [captioner.Output]. Its stream serves the WHEP routes.
type Output struct {
	*whep.Stream
	Meter

	programme          *captioner.Programme
	origin             subtitle.Origin
	captions, tracking push.Listeners
}

// New returns the output for a channel's programme. newStream is one of [whep.Server]'s.
func New(programme *captioner.Programme, channel string, newStream func(whep.Audience) *whep.Stream, meter Meter) *Output {
	o := &Output{Meter: meter, programme: programme, origin: subtitle.Origin{Channel: channel}}
	o.captions.Dropped = func() { meter.Dropped(captionsLabel, "slow_viewer") }
	o.tracking.Dropped = func() { meter.Dropped(trackingLabel, "slow_viewer") }
	o.Stream = newStream(o)
	return o
}

// Air queues an item for every viewer.
func (o *Output) Air(item captioner.Item) {
	switch {
	case item.Video != nil:
		o.Write(item.Video)
	case item.Audio != nil:
		o.WriteAudio(item.Audio)
	case item.Cue != nil, item.Status != nil:
		o.captions.Send(item, func() []byte { return o.captionsMessage(item) })
	case item.Pose != nil:
		o.tracking.Send(item, func() []byte { return poseMessageOf(item.Pose) })
	case item.Letters != nil:
		o.tracking.Send(item, func() []byte { return lettersMessageOf(item.Letters) })
	}
}

// Live reports whether there is a picture to watch.
func (o *Output) Live() bool { return o.programme.Status().Notice != captioner.FeedDown }

// Messages queues a data channel's messages until ctx is done, starting with what is on screen. It returns nil for an
// unknown label.
func (o *Output) Messages(ctx context.Context, label string) (messages <-chan []byte) {
	current := func(item captioner.Item) bool { return !item.History }
	switch label {
	case trackingLabel:
		messages = o.tracking.Add(ctx, nil, current)
	case captionsLabel:
		o.programme.Join(func(items []captioner.Item) {
			var first [][]byte
			for _, item := range items {
				if current(item) {
					first = append(first, o.captionsMessage(item))
				}
			}
			messages = o.captions.Add(ctx, first, current)
		})
	}
	return messages
}

// Hear returns what takes the messages that a viewer sends on a data channel, or nil.
func (o *Output) Hear(label string) func([]byte) {
	if label != captionsLabel {
		return nil
	}
	return o.Reports()
}

func (o *Output) captionsMessage(item captioner.Item) []byte {
	if status := item.Status; status != nil {
		return subtitle.Encode(statusMessage{Type: "status", Notice: status.Notice, TestSignal: status.TestSignal, Degraded: status.Degraded})
	}
	return push.Cue(o.origin, item.Cue)
}
