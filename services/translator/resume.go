package translator

import (
	"cmp"
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"signwire/fsdetect"
	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/stage"
	"signwire/translator"
)

const (
	translatorState = "translator"
	// The spotter reads this much before the open sentence, so that it does not take the end of a sign for another.
	spotterLead = 2 * time.Second
)

// resume goes on from a predecessor's state, once the first live pose has come. It reads the open sentence again from
// the messages that the tracker and fsdetect have kept, so that sentence is late but whole.
func (t *translating) resume(ctx context.Context, state *pb.TranslatorState, first *pb.Pose) {
	from := state.GetOpenFrom().AsDuration()
	// A state from the future is by a clock that has been lost.
	if state == nil || from < 0 || from > stage.MediaTime(first) {
		return
	}
	var poses pb.RecentPoses
	var readings pb.RecentReadings
	stage.AskRecent(ctx, t.wiring, bus.RecentPoses, &poses)
	stage.AskRecent(ctx, t.wiring, bus.RecentReadings, &readings)
	t.replay(state, stage.Before(stage.Since(poses.GetPoses(), from-spotterLead), stage.MediaTime(first)), stage.Since(readings.GetReadings(), from))
}

func (t *translating) replay(state *pb.TranslatorState, poses []*pb.Pose, readings []*pb.Reading) {
	started := time.Now()
	t.core.Resume(state)
	t.writer.core.Resume(state)
	t.writer.scene.Store(state.GetScene())
	t.resumed, t.readUntil = state, state.GetOpenFrom().AsDuration()

	var drafts []translator.Draft
	t.replayed = &drafts
	defer func() { t.replayed = nil }()
	for len(poses)+len(readings) > 0 {
		if len(readings) == 0 || len(poses) > 0 && stage.MediaTime(poses[0]) <= stage.MediaTime(readings[0]) {
			t.pose(bus.Delivery[*pb.Pose]{Message: poses[0], Received: started})
			poses = poses[1:]
		} else {
			t.reading(bus.Delivery[*pb.Reading]{Message: readings[0], Received: started})
			readings = readings[1:]
		}
	}
	t.reread = t.lastReading.header
	// Only the last state of each sentence goes out, under the newest header, so that neither text nor time goes back.
	for i, draft := range drafts {
		if !slices.ContainsFunc(drafts[i+1:], func(later translator.Draft) bool { return later.Read().GetId() == draft.Read().GetId() }) {
			t.writer.add(draft, t.header(started))
		}
	}
}

// wasReplayed reports whether a live reading is one that was also among those read again.
func (t *translating) wasReplayed(header *pb.Header) bool {
	if t.reread != nil && header.GetLease() == t.reread.GetLease() && header.GetSequence() <= t.reread.GetSequence() &&
		header.GetMediaTime().AsDuration() <= t.reread.GetMediaTime().AsDuration() {
		return true
	}
	t.reread = nil
	return false
}

// poseStep counts a start in the middle of things as a gap, since a sentence may be under way.
func (t *translating) poseStep(header *pb.Header) bus.Step {
	step := t.poseCursor.Advance(header)
	switch {
	case step != bus.Next || t.lastPose.header != nil:
		return step
	case t.resumed != nil && header.GetMediaTime().AsDuration() > t.resumed.GetOpenFrom().AsDuration(), t.resumed == nil && header.GetSequence() > 1:
		return bus.Gap
	}
	return bus.Next
}

// readingStep counts the first reading of a new fsdetect as the next, if it has read again all that was unsettled.
// It takes out of that reading the words that the last owner has sent, and withdraws the one that it left unfinished.
func (t *translating) readingStep(reading *pb.Reading) bus.Step {
	step := t.readingCursor.Advance(reading.GetHeader())
	first := t.lastReading.header == nil && t.resumed != nil
	if reading.GetRereadFrom() != nil {
		reading.Spellings = slices.DeleteFunc(reading.GetSpellings(), func(spelling *pb.Spelling) bool {
			return spelling.GetStart().AsDuration()/2+spelling.GetEnd().AsDuration()/2 < t.readUntil
		})
		if t.unfinished != nil {
			reading.Spellings = slices.Insert(reading.Spellings, 0, fsdetect.Withdrawal(t.unfinished))
		}
	}
	if from := cmp.Or(reading.GetRereadFrom(), reading.GetHeader().GetMediaTime()); step != bus.Rewind && (first || reading.GetRereadFrom() != nil) {
		if step = bus.Next; from.AsDuration() > t.readUntil {
			step = bus.Gap
		}
	}
	for _, spelling := range reading.GetSpellings() {
		if !spelling.GetFinal() {
			t.unfinished = spelling
		} else if proto.Equal(spelling.GetStart(), t.unfinished.GetStart()) {
			t.unfinished = nil
		}
	}
	t.readUntil = reading.GetReadUntil().AsDuration()
	return step
}
