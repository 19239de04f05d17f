package tracker

import (
	"context"
	"sync/atomic"
	"time"

	pb "signwire/proto/signwire/v1"
	"signwire/services/pipeline"
	"signwire/services/stage"
)

const (
	trackerState = "tracker"
	// A new tracker reads this much of what its predecessor has read, to find the signer and see that their hands are up.
	warmUp = 400 * time.Millisecond
	// The old one stops that long after a keyframe, so that the catch-up holds those frames and few others. It
	// waits this long for one.
	keyframePatience = 2500 * time.Millisecond
	// A successor that starts later than this cannot make the time up.
	longestHandOver = 1500 * time.Millisecond
	// Poses this far apart are one movement.
	longestStep = 200 * time.Millisecond
)

// handOver joins a tracker's poses to those of its predecessor. The zero value has none.
type handOver struct {
	// The predecessor's last pose, if it left one.
	last *pb.Pose
	// Nothing up to this media time is sent, since a predecessor may have sent it.
	sentUntil atomic.Int64

	// Owned by the caller of admit.
	begun bool
	// Owned by the caller of join. The signer's id in this tracker and the one that they had are swapped.
	joined    bool
	own, kept uint32
}

// admit takes every frame before it is decoded. It forgives some of the age of the frames since a hand-over, and of
// those that a standby ingest has held, so that they are read late and not lost.
func (h *handOver) admit(video *pb.Video, came stage.Arrival) stage.Arrival {
	at := stage.MediaTime(video)
	if live := at + came.Behind; !h.begun {
		h.begun = true
		if h.sentUntil.Store(int64(live - 1)); h.last != nil && (live-stage.MediaTime(h.last)).Abs() < longestHandOver {
			h.sentUntil.Store(int64(stage.MediaTime(h.last)))
		}
	}
	if until := time.Duration(h.sentUntil.Load()); video.GetHeld() != nil || at >= until-warmUp && at < until+longestHandOver {
		came.Behind = max(came.Behind-time.Second, 0)
	}
	return came
}

func (h *handOver) fresh(at time.Duration) bool { return int64(at) > h.sentUntil.Load() }

// join takes each pose that is to be sent. At the first it gives the predecessor's sequence number, if the stages that
// follow have missed nothing. Otherwise they see a gap, and do not take the end of a word for the whole of it.
func (h *handOver) join(pose *pb.Pose) (sequence uint64, unbroken bool) {
	if step := stage.MediaTime(pose) - stage.MediaTime(h.last); !h.joined && h.last != nil && step > 0 && step <= longestStep {
		was, now := h.last.GetSigner().GetBox(), pose.GetSigner().GetBox()
		middle := (now.GetLeft() + now.GetRight()) / 2
		if unbroken = was.GetLeft() < middle && middle < was.GetRight(); unbroken {
			h.own, h.kept = pose.GetSigner().GetId(), h.last.GetSigner().GetId()
		}
		unbroken = unbroken || !h.last.GetActive()
	}
	h.joined = true
	// A change of the signer's id would end the word and the sentence.
	pose.Signer = h.renamed(pose.GetSigner())
	for i, other := range pose.GetOthers() {
		pose.Others[i] = h.renamed(other)
	}
	return h.last.GetHeader().GetSequence(), unbroken
}

func (h *handOver) renamed(person *pb.Person) *pb.Person {
	if id := person.GetId(); h.own != h.kept && id != 0 && (id == h.own || id == h.kept) {
		return &pb.Person{Id: h.own + h.kept - id, Box: person.GetBox(), Signing: person.GetSigning()}
	}
	return person
}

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
		t.handOver.last = state.GetPose()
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
