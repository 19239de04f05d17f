package web

import (
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"signwire/captioner/subtitle"
	pb "signwire/proto/signwire/v1"
)

// recentCues is how many an outlet remembers. It must be more than a recap holds, or one of those would air again.
const recentCues = 64

// recentCue is the last version of a cue that has aired.
type recentCue struct {
	cue *pb.Cue
	// It has left the screen, whatever this replica's own picture says.
	past bool
}

// Cue airs a cue.
func (o *Outlet) Cue(cue *pb.Cue) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.air(recentCue{cue: cue}, false)
}

// Recap makes the screen agree with the gate, whose picture is at a media time: it airs the cues that this replica has
// missed, and withdraws those that the gate does not know. The first recap is history, and airs only what is on screen.
func (o *Outlet) Recap(recap *pb.Recap, picture time.Duration) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for _, recent := range slices.Clone(o.recent) {
		cue := recent.cue
		if o.onScreen(recent) && !slices.ContainsFunc(recap.GetCues(), func(known *pb.Cue) bool { return known.GetId() == cue.GetId() }) {
			at := cue.GetStart()
			o.air(recentCue{cue: &pb.Cue{Header: cue.GetHeader(), Id: cue.GetId(), Start: at, End: at, Show: at, Clear: at, Final: cue.GetFinal()}}, false)
		}
	}
	had := slices.Clone(o.recent)
	for _, cue := range recap.GetCues() {
		if !slices.ContainsFunc(had, func(recent recentCue) bool { return recent.cue.GetSerial() == cue.GetSerial() }) {
			past := cue.GetText() == "" || cue.GetClear().AsDuration() <= picture
			o.air(recentCue{cue: cue, past: past}, past && !o.recapped)
		}
	}
	if o.recapped = true; !recap.GetSceneOnAir() {
		o.scene(&pb.Scene{Header: &pb.Header{MediaTime: durationpb.New(picture)}})
	}
}

// air remembers a cue and sends it. The caller holds the mutex.
func (o *Outlet) air(next recentCue, history bool) {
	if next.cue.GetText() != "" && isPrivate(subtitle.AiredOf(next.cue, time.Now()), o.privateUntil) {
		return
	}
	o.recent = slices.DeleteFunc(o.recent, func(old recentCue) bool { return old.cue.GetId() == next.cue.GetId() })
	o.recent = append(o.recent[max(0, len(o.recent)+1-recentCues):], next)
	var data []byte
	for queue, to := range o.listeners {
		if !to.wants(next.cue, history) {
			continue
		}
		if data == nil {
			data = encode(cueMessageOf(o.origin, next.cue))
		}
		o.offer(queue, to.topic, to.message(data, next.cue))
	}
}

func (o *Outlet) onScreen(recent recentCue) bool {
	return !recent.past && recent.cue.GetText() != "" && recent.cue.GetClear().AsDuration() > o.now
}

// lastFinal returns a serial, above 0, that no final cue to come will be at or under.
func (o *Outlet) lastFinal() uint64 {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	last := uint64(1)
	for _, recent := range o.recent {
		if recent.cue.GetFinal() {
			last = max(last, recent.cue.GetSerial())
		}
	}
	return last
}

// wants keeps a cue that is history for the listener that has come back and missed it.
func (l listener) wants(cue *pb.Cue, history bool) bool {
	// A withdrawal that this replica has made has no serial.
	had := cue.GetSerial() != 0 && cue.GetSerial() <= l.had && cue.GetFinal()
	return l.topic != trackingTopic && !had && (!history || l.had != 0 && cue.GetFinal())
}

func (l listener) message(data []byte, cue *pb.Cue) []byte {
	if l.topic == eventsTopic && cue.GetFinal() && cue.GetSerial() != 0 {
		return withEventID(data, cue.GetSerial())
	}
	return data
}
