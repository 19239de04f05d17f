package tracker

import (
	"context"
	"time"

	pb "signwire/proto/signwire/v1"
	"signwire/services/pipeline"
	"signwire/services/stage"
)

const (
	trackerState = "tracker"
	// A tracker that hands over stops [handover.WarmUp] after a keyframe, so that its successor's catch-up holds those
	// frames and few others. It waits this long for one.
	keyframePatience = 2500 * time.Millisecond
)

// resume reads the operator's pin and the predecessor's last pose. It reports false if ctx is done first.
func (t *tracking) resume(ctx context.Context) bool {
	var state pb.TrackerState
	return stage.Await(ctx, t.wiring, pipeline.Tracker, func() error {
		settings, err := t.wiring.Bus.ReadSettings(ctx)
		if err != nil {
			return err
		}
		t.pin.Store(settings.GetPin())
		t.core = nil
		t.restart()
		// Without it, only the sentence under way is the worse.
		_, _ = t.wiring.Bus.LoadState(ctx, trackerState, &state)
		t.joiner.Last = state.GetPose()
		return nil
	})
}

// leave sends the poses that are held back, and tells the successor where to go on.
func (t *tracking) leave(ctx context.Context) {
	t.publish(t.core.Flush())
	if sent := t.poses.All(); len(sent) > 0 {
		_ = t.wiring.Bus.SaveState(ctx, trackerState, &pb.TrackerState{Pose: sent[len(sent)-1]})
	}
}
