package captioner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"signwire/captioner"
	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/captioner/desk"
)

const (
	checkpointName = "gate"
	// The bucket forgets a checkpoint after a day.
	checkpointRefresh = time.Hour
	checkpointRetry   = 250 * time.Millisecond
	// After this long the record may have let go of what was due, so that its absence proves nothing.
	dueLife = 5 * time.Minute
	// The record's times come from whichever server leads it.
	serverSkew = 10 * time.Second
)

// takeOver shuts the last owner out, goes on from its checkpoint, and stores what it left unstored. It blocks while
// the record is away.
func (h *holder) takeOver(ctx context.Context) error {
	channel, saved, found := h.wiring.Bus, &pb.Checkpoint{}, false
	err := h.persist(ctx, func() (err error) {
		found, err = channel.LoadState(ctx, checkpointName, saved)
		return err
	})
	if err != nil {
		return err
	}
	if err := channel.Claim(ctx, h.status.Result, bus.Cue, bus.Log); err != nil {
		return err
	}
	h.stored, err = channel.Settings(ctx, h.status.Result)
	if err != nil {
		return err
	}
	h.settings = h.stored
	if relayed := h.replica.notices.lastSettings(); !found && relayed != nil && proto.Size(h.stored) == 0 {
		// NATS has lost its store, and the owner did not live to write them back.
		h.settings = relayed
	}
	_ = h.added.SetAdded(h.settings.GetGlossary()) // The translator reports a faulty term.
	h.restore(ctx, saved)
	h.next.recap = true
	if time.Since(saved.GetMade().AsTime()) > dueLife {
		return nil
	}
	return h.finish(ctx, saved)
}

func (h *holder) restore(ctx context.Context, saved *pb.Checkpoint) {
	h.place = bus.Place{Sequence: saved.GetReadSequence(), Stored: saved.GetReadTime().AsTime()}
	if saved.GetReadTime() == nil {
		// What is older may have been aired, dropped or held, and nothing says which.
		h.place = bus.Place{Stored: slices.MaxFunc([]time.Time{h.replica.started, time.Now().Add(-desk.CommandLife)}, time.Time.Compare)}
	}
	h.recent = recapped{cues: saved.GetRecentCues(), actions: saved.GetRecentActions()}
	for _, cue := range h.recent.cues {
		h.serial = max(h.serial, cue.GetSerial())
	}

	state := saved.GetGate()
	h.inherited, h.inheritedFrame = captioner.Clock{Live: state.GetLive().AsDuration(), Air: state.GetAir().AsDuration()}, saved.GetFrame()
	h.live = h.inherited.Live
	if frame := h.inheritedFrame; frame != nil {
		h.replica.line.startFrom(frame.GetCaptureTime().AsTime().Add(-frame.GetMediaTime().AsDuration()))
	} else {
		// Without it, only a caption typed before the first frame is timed wrongly.
		origin, _ := h.wiring.Bus.Origin(ctx)
		h.replica.line.startFrom(origin)
	}
	h.gate = captioner.RestoreGate(h.swears, state)
	clock, _ := h.clock()
	h.gate.Move(h.replica.air.Policy(), clock)
	h.gate.Hold(h.settings.GetHeld())
}

// finish stores those of a checkpoint's due cues and actions that the record lacks. The first recap airs them.
func (h *holder) finish(ctx context.Context, saved *pb.Checkpoint) error {
	cues, actions := saved.GetDueCues(), slices.Clone(keepLast(saved.GetRecentActions(), int(saved.GetDueActions())))
	since := h.place.Stored.Add(-serverSkew)
	err := h.persist(ctx, func() (err error) {
		if len(cues) > 0 {
			err = bus.Replay(ctx, h.wiring.Bus, bus.Cue, since, func(stored bus.Delivery[*pb.Cue]) bool {
				cues = slices.DeleteFunc(cues, func(cue *pb.Cue) bool { return cue.GetSerial() == stored.Message.GetSerial() })
				return len(cues) > 0
			})
		}
		if err == nil && len(actions) > 0 {
			err = bus.Replay(ctx, h.wiring.Bus, bus.Log, since, func(stored bus.Delivery[*pb.Action]) bool {
				actions = slices.DeleteFunc(actions, answers(stored.Message.GetControl()))
				return len(actions) > 0
			})
		}
		return err
	})
	if err != nil {
		return err
	}
	cues, actions = slices.DeleteFunc(cues, headless), slices.DeleteFunc(actions, headless)
	h.next.airing.OnAir.Cues = slices.DeleteFunc(slices.Clone(cues), func(cue *pb.Cue) bool { return cue.GetUncaptioned() || cue.GetTakenOff() })
	return h.store(ctx, cues, actions)
}

func headless[M bus.Message](message M) bool { return message.GetHeader() == nil }

// checkpoint is of the gate as its last step left it. The newest actions are due.
func (h *holder) checkpoint(frame *pb.Header, due []*pb.Cue, dueActions int) *pb.Checkpoint {
	checkpoint := &pb.Checkpoint{
		Gate: h.gate.Save(), ReadSequence: h.place.Sequence, ReadTime: timestamppb.New(h.place.Stored), Frame: h.inheritedFrame,
		DueCues: due, RecentActions: keepLast(h.recent.actions, max(recentKept, dueActions)), DueActions: uint32(dueActions), Made: timestamppb.Now(),
	}
	if h.inheritedFrame == nil && h.live > 0 {
		checkpoint.Frame = &pb.Header{MediaTime: frame.GetMediaTime(), CaptureTime: frame.GetCaptureTime()}
	}
	for _, cue := range keepLast(h.recent.cues, recentKept) {
		checkpoint.RecentCues = append(checkpoint.RecentCues, captioner.Bare(cue))
	}
	return checkpoint
}

// handOver spares the successor the search for what was due. It can do without.
func (h *holder) handOver(ctx context.Context) {
	if h.caughtUp && h.step(ctx) == nil {
		_, frame := h.clock()
		_ = h.wiring.Bus.SaveState(ctx, checkpointName, h.checkpoint(frame, nil, 0))
	}
}

// persist repeats an attempt on the store, and shows each failure in the status, until it works or the lease is lost.
func (h *holder) persist(ctx context.Context, attempt func() error) error {
	for {
		err := attempt()
		if err == nil || ctx.Err() != nil || errors.Is(err, bus.ErrSuperseded) {
			return err
		}
		h.status.Result(fmt.Errorf("the record is out of reach: %w", err))
		select {
		case <-time.After(checkpointRetry):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
