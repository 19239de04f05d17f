package captioner

import (
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"signwire/captioner"
	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/telemetry"
	"signwire/services/web"
)

const (
	// An airing goes out at least this often, so that replicas notice a loss, and a gate that has stopped.
	airingInterval = 200 * time.Millisecond
	// A recap holds this many cues and answers. That is most of a minute of signing.
	recentKept = 16
)

// recapped is what a recap holds.
type recapped struct {
	// The last version of each.
	cues    []*pb.Cue
	actions []*pb.Action
}

func (r *recapped) add(cue *pb.Cue) {
	r.cues = append(slices.DeleteFunc(r.cues, func(old *pb.Cue) bool { return old.GetId() == cue.GetId() }), cue)
}

// step carries out all that is due, in an order that a successor can finish from any point: the settings, the
// checkpoint, the record, and only then the replicas. A partial needs no checkpoint, because a successor reads it again.
// It blocks while the record is away.
func (g *gating) step(ctx context.Context) error {
	clock, frame := g.clock()
	if clock.Live < g.live {
		g.recent.cues = nil
	}
	g.live = clock.Live
	output, next := g.gate.Advance(g.replica.air.Policy(), clock), g.next
	airing := next.airing
	g.next = newStep()

	var due []*pb.Cue
	for _, cue := range output.Cues {
		g.complete(cue.Cue, next.fresh, frame)
		g.recent.add(cue.Cue)
		if airing.OnAir.Cues = append(airing.OnAir.Cues, cue.Cue); !cue.ScreenOnly {
			due = append(due, cue.Cue)
		}
	}
	for _, omission := range output.Omissions {
		omission.Header = &pb.Header{Channel: g.wiring.Bus.Name(), MediaTime: frame.GetMediaTime(), CaptureTime: frame.GetCaptureTime()}
		omission.Serial = g.nextSerial()
		due = append(due, omission)
	}
	if !proto.Equal(g.settings, g.stored) {
		if err := g.wiring.Bus.SetSettings(ctx, g.settings, g.status.Result); err != nil {
			return err
		}
		g.stored = g.settings
	}
	save := next.save || output.Decided || len(airing.Answers) > 0 || time.Since(g.savedAt) > checkpointRefresh
	if save {
		checkpoint := g.checkpoint(frame, due, len(airing.Answers))
		if err := g.persist(ctx, func() error { return g.wiring.Bus.SaveState(ctx, checkpointName, checkpoint) }); err != nil {
			return err
		}
		g.savedAt = time.Now()
	}
	if err := g.store(ctx, due, airing.Answers); err != nil {
		return err
	}
	if save || len(due) > 0 {
		g.status.Result(nil)
	}
	if ctx.Err() == nil {
		g.send(next, output, clock)
	}
	return nil
}

func (g *gating) store(ctx context.Context, cues []*pb.Cue, actions []*pb.Action) error {
	for _, cue := range cues {
		if err := g.record.Store(ctx, cue, g.status.Result); err != nil {
			return err
		}
	}
	for _, action := range actions {
		if err := g.log.Store(ctx, action, g.status.Result); err != nil {
			return err
		}
		g.wiring.Metrics.Command(g.wiring.Bus.Name(), action.GetControl().GetCommand(), action.GetRefused() == "")
	}
	return nil
}

func (g *gating) send(step pendingStep, output captioner.Output, clock captioner.Clock) {
	airing := step.airing
	for _, cue := range airing.OnAir.Cues {
		g.replica.air.Latency.Stored(cue)
	}
	for range output.Skipped {
		g.wiring.Dropped(bus.Cue, "reading_speed")
	}
	airing.OnAir.Words, airing.OnAir.Letters, airing.OnAir.Scenes = output.Words, output.Letters, output.Scenes
	airing.Uncaptioned = output.Skipped > 0 || output.Uncaptioned
	airing.Stamps = slices.Concat(airing.Stamps, step.fresh.GetStamps())
	entries := output.Changed
	if step.recap {
		airing.Recap = &pb.Recap{Cues: g.recent.cues, SceneOnAir: g.gate.SceneOnAir()}
		airing.Settings, airing.Answers, entries = g.settings, g.recent.actions, g.gate.Entries(web.SentencesKept)
	}
	for _, entry := range entries {
		airing.Sentences = append(airing.Sentences, deskSentenceOf(entry))
	}
	if proto.Size(airing) > proto.Size(newStep().airing) || time.Since(g.sentAt) >= airingInterval {
		airing.Header, g.sentAt = &pb.Header{MediaTime: durationpb.New(clock.Air)}, time.Now()
		g.airings.Publish(airing)
	}
	g.recent = recapped{keepLast(g.recent.cues, recentKept), keepLast(g.recent.actions, recentKept)}
}

// complete gives a cue its serial, and a header and a trace of its own. fresh is the header of a sentence that has
// just come. The time that any other has waited in the gate is stamped apart.
func (g *gating) complete(cue *pb.Cue, fresh, frame *pb.Header) {
	cause, now := cue.GetHeader(), time.Now()
	switch stamps := cause.GetStamps(); {
	case cause == nil:
		// The record finds the time of day from a frame's two times.
		cue.Header = g.desk.Follow(&pb.Header{MediaTime: frame.GetMediaTime(), CaptureTime: frame.GetCaptureTime()}, now, now)
	case cause == fresh:
		cue.Header = proto.CloneOf(cause)
	case len(stamps) > 0:
		cue.Header = g.desk.Follow(cause, stamps[len(stamps)-1].GetFinished().AsTime(), now)
	default:
		cue.Header = g.desk.Follow(cause, now, now)
	}
	// One frame can lead to several cues.
	if frameTrace := cue.Header.Traceparent; frameTrace == g.lastTrace || cause != fresh || frameTrace == "" {
		cue.Header.Traceparent = telemetry.NewTraceparent()
	} else {
		g.lastTrace = frameTrace
	}
	cue.Serial, cue.Header.Channel = g.nextSerial(), g.wiring.Bus.Name()
	g.replica.air.Latency.Made(cue)
}

// nextSerial goes by the time of day, so that serials grow past those of partials, which no checkpoint holds.
func (g *gating) nextSerial() uint64 {
	g.serial = max(g.serial+1, uint64(time.Now().UnixMicro()))
	return g.serial
}

func deskSentenceOf(entry captioner.Entry) *pb.DeskSentence {
	sentence := &pb.DeskSentence{
		Id: entry.ID, Start: durationpb.New(entry.Start), End: durationpb.New(entry.End), Final: entry.Final, Fragment: entry.Fragment,
		Approved: entry.Approved, Edited: entry.Edited, Typed: entry.Typed, Fate: string(entry.Fate), Text: entry.Text, Machine: entry.Machine,
	}
	if entry.Fate == captioner.Waiting || entry.Fate == captioner.Unapproved {
		sentence.Deadline = durationpb.New(entry.Deadline)
	}
	for _, word := range entry.Words {
		sentence.Words = append(sentence.Words, &pb.DeskWord{
			Text: word.Text, Confidence: word.Confidence, Doubtful: word.Doubtful, Hidden: word.Hidden, Alternatives: word.Alternatives,
		})
	}
	return sentence
}
