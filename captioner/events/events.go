// Package events is the output that gives programs a channel's JSON objects: its cues, signs, spellings, scene words
// and signer. They are sent as server-sent events.
package events

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"signwire/captioner"
	"signwire/captioner/internal/push"
	"signwire/captioner/subtitle"
)

// Output is a [captioner.Output].
type Output struct {
	programme *captioner.Programme
	origin    subtitle.Origin
	listeners push.Listeners
	// The programme's lock guards these.
	signers subtitle.SignerSampler
	scenes  subtitle.SceneSampler
}

// New returns the output for a channel's programme. dropped is told of each message that a slow listener misses.
func New(programme *captioner.Programme, channel string, dropped func(kind, reason string)) *Output {
	origin := subtitle.Origin{Channel: channel}
	return &Output{
		programme: programme, origin: origin, listeners: push.Listeners{Dropped: func() { dropped("events", "slow_viewer") }},
		signers: subtitle.SignerSampler{Origin: origin}, scenes: subtitle.SceneSampler{Origin: origin},
	}
}

// Air sends an item's object, if it has one.
func (o *Output) Air(item captioner.Item) {
	var object any
	var due bool
	switch {
	case item.Cue != nil:
		o.listeners.Send(item, func() []byte { return o.cueEvent(item) })
	case item.Word != nil:
		object, due = o.origin.Word(item.Word), true
	case item.Pose != nil:
		object, due = o.signers.Sample(item.Pose)
	case item.Scene != nil:
		object, due = o.scenes.Sample(item.Scene)
	}
	if due {
		o.listeners.Send(item, func() []byte { return subtitle.Encode(object) })
	}
}

// Close has nothing to end, since each listener ends with its request.
func (*Output) Close() {}

// Listen queues the data of each event until ctx is done, starting with what is on screen. A listener that comes back,
// to any replica, gives the id of the last event that it had, and gets the final cues that it has missed and none that
// it has had. A newcomer gives 0. Listen returns the id to come back with until an event brings another.
func (o *Output) Listen(ctx context.Context, had uint64) (events <-chan []byte, id uint64) {
	wants := func(item captioner.Item) bool {
		// A withdrawal that this replica has made has no serial.
		final, serial := item.Cue.GetFinal(), item.Cue.GetSerial()
		repeated := final && serial != 0 && serial <= had
		return !repeated && (!item.History || final && had != 0)
	}
	lastFinal := uint64(1)
	o.programme.Join(func(current []captioner.Item) {
		var first [][]byte
		if scene, found := o.scenes.Current(); found {
			first = append(first, subtitle.Encode(scene))
		}
		for _, item := range current {
			if item.Cue.GetFinal() {
				lastFinal = max(lastFinal, item.Cue.GetSerial())
			}
			if item.Cue != nil && wants(item) {
				first = append(first, o.cueEvent(item))
			}
		}
		events = o.listeners.Add(ctx, first, wants)
	})
	return events, cmp.Or(had, lastFinal)
}

// cueEvent gives a final cue the field that a client sends back as Last-Event-ID.
func (o *Output) cueEvent(item captioner.Item) []byte {
	data := push.Cue(o.origin, item.Cue)
	if !item.Cue.GetFinal() || item.Cue.GetSerial() == 0 {
		return data
	}
	return fmt.Appendf(slices.Clip(data), "\nid: %d", item.Cue.GetSerial())
}
