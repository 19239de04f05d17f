package translator

import (
	"context"
	"time"

	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/stage"
	"signwire/translator"
)

const translatorState = "translator"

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
	t.replay(state, stage.Before(stage.Since(poses.GetPoses(), from-translator.SpotterLead), stage.MediaTime(first)), stage.Since(readings.GetReadings(), from))
}

func (t *translating) replay(state *pb.TranslatorState, poses []*pb.Pose, readings []*pb.Reading) {
	started := time.Now()
	t.core.Resume(state)
	t.writer.core.Resume(state)
	t.writer.scene.Store(state.GetScene())
	t.resumed = state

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
	// They go out under the newest header, so that time does not go back.
	for _, draft := range translator.LastStates(drafts) {
		t.writer.add(draft, t.header(started))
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
