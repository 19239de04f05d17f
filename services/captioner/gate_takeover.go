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
	"signwire/services/web"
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
func (g *gating) takeOver(ctx context.Context) error {
	channel, saved, found := g.wiring.Bus, &pb.Checkpoint{}, false
	err := g.persist(ctx, func() (err error) {
		found, err = channel.LoadState(ctx, checkpointName, saved)
		return err
	})
	if err != nil {
		return err
	}
	if err := channel.Claim(ctx, g.status.Result, bus.Cue, bus.Log); err != nil {
		return err
	}
	if g.stored, err = channel.Settings(ctx, g.status.Result); err != nil {
		return err
	}
	g.settings = g.stored
	if relayed := g.replica.notices.lastSettings(); !found && relayed != nil && proto.Size(g.stored) == 0 {
		// NATS has lost its store, and the owner did not live to write them back.
		g.settings = relayed
	}
	_ = g.added.SetAdded(g.settings.GetGlossary()) // The translator reports a faulty term.
	g.restore(ctx, saved)
	g.next.recap = true
	if time.Since(saved.GetMade().AsTime()) > dueLife {
		return nil
	}
	return g.finish(ctx, saved)
}

func (g *gating) restore(ctx context.Context, saved *pb.Checkpoint) {
	g.place = bus.Place{Sequence: saved.GetReadSequence(), Stored: saved.GetReadTime().AsTime()}
	if saved.GetReadTime() == nil {
		// What is older may have been aired, dropped or held, and nothing says which.
		g.place = bus.Place{Stored: slices.MaxFunc([]time.Time{g.replica.started, time.Now().Add(-web.CommandLife)}, time.Time.Compare)}
	}
	g.recent = recapped{cues: saved.GetRecentCues(), actions: saved.GetRecentActions()}
	for _, cue := range g.recent.cues {
		g.serial = max(g.serial, cue.GetSerial())
	}

	state := saved.GetGate()
	g.inherited, g.inheritedFrame = captioner.Clock{Live: state.GetLive().AsDuration(), Air: state.GetAir().AsDuration()}, saved.GetFrame()
	g.live = g.inherited.Live
	if frame := g.inheritedFrame; frame != nil {
		g.replica.line.startFrom(frame.GetCaptureTime().AsTime().Add(-frame.GetMediaTime().AsDuration()))
	} else {
		// Without it, only a caption typed before the first frame is timed wrongly.
		origin, _ := g.wiring.Bus.Origin(ctx)
		g.replica.line.startFrom(origin)
	}
	g.gate = captioner.RestoreGate(g.swears, state)
	clock, _ := g.clock()
	g.gate.Move(g.replica.air.Policy(), clock)
	g.gate.Hold(g.settings.GetHeld())
}

// finish stores those of a checkpoint's due cues and actions that the record lacks. The first recap airs them.
func (g *gating) finish(ctx context.Context, saved *pb.Checkpoint) error {
	cues, actions := saved.GetDueCues(), slices.Clone(keepLast(saved.GetRecentActions(), int(saved.GetDueActions())))
	since := g.place.Stored.Add(-serverSkew)
	err := g.persist(ctx, func() (err error) {
		if len(cues) > 0 {
			err = bus.Replay(ctx, g.wiring.Bus, bus.Cue, since, func(stored bus.Delivery[*pb.Cue]) bool {
				cues = slices.DeleteFunc(cues, func(cue *pb.Cue) bool { return cue.GetSerial() == stored.Message.GetSerial() })
				return len(cues) > 0
			})
		}
		if err == nil && len(actions) > 0 {
			err = bus.Replay(ctx, g.wiring.Bus, bus.Log, since, func(stored bus.Delivery[*pb.Action]) bool {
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
	g.next.airing.OnAir.Cues = slices.DeleteFunc(slices.Clone(cues), (*pb.Cue).GetUncaptioned)
	return g.store(ctx, cues, actions)
}

func headless[M bus.Message](message M) bool { return message.GetHeader() == nil }

// checkpoint is of the gate as its last step left it. The newest actions are due.
func (g *gating) checkpoint(frame *pb.Header, due []*pb.Cue, dueActions int) *pb.Checkpoint {
	checkpoint := &pb.Checkpoint{
		Gate: g.gate.Save(), ReadSequence: g.place.Sequence, ReadTime: timestamppb.New(g.place.Stored), Frame: g.inheritedFrame,
		DueCues: due, RecentActions: keepLast(g.recent.actions, max(recentKept, dueActions)), DueActions: uint32(dueActions), Made: timestamppb.Now(),
	}
	if g.inheritedFrame == nil && g.live > 0 {
		checkpoint.Frame = &pb.Header{MediaTime: frame.GetMediaTime(), CaptureTime: frame.GetCaptureTime()}
	}
	for _, cue := range keepLast(g.recent.cues, recentKept) {
		checkpoint.RecentCues = append(checkpoint.RecentCues, captioner.Bare(cue))
	}
	return checkpoint
}

// handOver spares the successor the search for what was due. It can do without.
func (g *gating) handOver(ctx context.Context) {
	if g.caughtUp && g.step(ctx) == nil {
		_, frame := g.clock()
		_ = g.wiring.Bus.SaveState(ctx, checkpointName, g.checkpoint(frame, nil, 0))
	}
}

// persist repeats an attempt on the store, and shows each failure in the status, until it works or the lease is lost.
func (g *gating) persist(ctx context.Context, attempt func() error) error {
	for {
		err := attempt()
		if err == nil || ctx.Err() != nil || errors.Is(err, bus.ErrSuperseded) {
			return err
		}
		g.status.Result(fmt.Errorf("the record is out of reach: %w", err))
		select {
		case <-time.After(checkpointRetry):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
