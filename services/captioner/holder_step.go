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
	"signwire/services/captioner/desk"
	"signwire/services/telemetry"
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
func (h *holder) step(ctx context.Context) error {
	clock, frame := h.clock()
	if clock.Live < h.live {
		h.recent.cues = nil
	}
	h.live = clock.Live
	output, next := h.gate.Advance(h.replica.air.Policy(), clock), h.next
	airing := next.airing
	h.next = newStep()

	var due []*pb.Cue
	for _, cue := range output.Cues {
		h.complete(cue.Cue, next.fresh, frame)
		h.recent.add(cue.Cue)
		airing.OnAir.Cues = append(airing.OnAir.Cues, cue.Cue)
		if !cue.ScreenOnly {
			due = append(due, cue.Cue)
		}
	}
	for _, omission := range output.Omissions {
		omission.Header = &pb.Header{Channel: h.wiring.Bus.Name(), MediaTime: frame.GetMediaTime(), CaptureTime: frame.GetCaptureTime()}
		omission.Serial = h.nextSerial()
		due = append(due, omission)
	}
	for _, cue := range output.TakenOff {
		cue.Serial = h.nextSerial()
		due = append(due, cue)
	}
	if !proto.Equal(h.settings, h.stored) {
		if err := h.wiring.Bus.SetSettings(ctx, h.settings, h.status.Result); err != nil {
			return err
		}
		h.stored = h.settings
	}
	save := next.save || output.Decided || len(airing.Answers) > 0 || time.Since(h.savedAt) > checkpointRefresh
	if save {
		checkpoint := h.checkpoint(frame, due, len(airing.Answers))
		if err := h.persist(ctx, func() error { return h.wiring.Bus.SaveState(ctx, checkpointName, checkpoint) }); err != nil {
			return err
		}
		h.savedAt = time.Now()
	}
	if err := h.store(ctx, due, airing.Answers); err != nil {
		return err
	}
	if save || len(due) > 0 {
		h.status.Result(nil)
	}
	if ctx.Err() == nil {
		h.send(next, output, clock)
	}
	return nil
}

func (h *holder) store(ctx context.Context, cues []*pb.Cue, actions []*pb.Action) error {
	for _, cue := range cues {
		if err := h.record.Store(ctx, cue, h.status.Result); err != nil {
			return err
		}
	}
	for _, action := range actions {
		if err := h.log.Store(ctx, action, h.status.Result); err != nil {
			return err
		}
		h.wiring.Metrics.Command(h.wiring.Bus.Name(), action.GetControl().GetCommand(), action.GetRefused() == "")
	}
	return nil
}

func (h *holder) send(step pendingStep, output captioner.Result, clock captioner.Clock) {
	airing := step.airing
	for _, cue := range airing.OnAir.Cues {
		h.replica.air.Latency.Stored(cue)
	}
	for range output.Skipped {
		h.wiring.Dropped(bus.Cue, "reading_speed")
	}
	airing.OnAir.Words, airing.OnAir.Letters, airing.OnAir.Scenes = output.Words, output.Letters, output.Scenes
	airing.Uncaptioned = output.Skipped > 0 || output.Uncaptioned
	airing.Stamps = slices.Concat(airing.Stamps, step.fresh.GetStamps())
	entries := output.Changed
	if step.recap {
		airing.Recap = &pb.Recap{Cues: h.recent.cues, SceneOnAir: h.gate.SceneOnAir()}
		airing.Settings, airing.Answers, entries = h.settings, h.recent.actions, h.gate.Entries(desk.SentencesKept)
	}
	for _, entry := range entries {
		airing.Sentences = append(airing.Sentences, deskSentenceOf(entry))
	}
	if proto.Size(airing) > proto.Size(newStep().airing) || time.Since(h.sentAt) >= airingInterval {
		airing.Header, h.sentAt = &pb.Header{MediaTime: durationpb.New(clock.Air)}, time.Now()
		h.airings.Publish(airing)
	}
	h.recent = recapped{keepLast(h.recent.cues, recentKept), keepLast(h.recent.actions, recentKept)}
}

// complete gives a cue its serial, and a header and a trace of its own. fresh is the header of a sentence that has
// just come. The time that any other has waited in the gate is stamped apart.
func (h *holder) complete(cue *pb.Cue, fresh, frame *pb.Header) {
	cause, now := cue.GetHeader(), time.Now()
	switch stamps := cause.GetStamps(); {
	case cause == nil:
		// The record finds the time of day from a frame's two times.
		cue.Header = h.desk.Follow(&pb.Header{MediaTime: frame.GetMediaTime(), CaptureTime: frame.GetCaptureTime()}, now, now)
	case cause == fresh:
		cue.Header = proto.CloneOf(cause)
	case len(stamps) > 0:
		cue.Header = h.desk.Follow(cause, stamps[len(stamps)-1].GetFinished().AsTime(), now)
	default:
		cue.Header = h.desk.Follow(cause, now, now)
	}
	// One frame can lead to several cues.
	if frameTrace := cue.Header.Traceparent; frameTrace == h.lastTrace || cause != fresh || frameTrace == "" {
		cue.Header.Traceparent = telemetry.NewTraceparent()
	} else {
		h.lastTrace = frameTrace
	}
	cue.Serial, cue.Header.Channel = h.nextSerial(), h.wiring.Bus.Name()
	h.replica.air.Latency.Made(cue)
}

// nextSerial goes by the time of day, so that serials grow past those of partials, which no checkpoint holds.
func (h *holder) nextSerial() uint64 {
	h.serial = max(h.serial+1, uint64(time.Now().UnixMicro()))
	return h.serial
}

func deskSentenceOf(entry captioner.Entry) *pb.DeskSentence {
	sentence := &pb.DeskSentence{
		Id: entry.ID, Start: durationpb.New(entry.Start), End: durationpb.New(entry.End), Final: entry.Final, Fragment: entry.Fragment,
		Approved: entry.Approved, Edited: entry.Edited, Typed: entry.Typed, Fate: string(entry.Fate), Text: entry.Text, Machine: entry.Machine,
		Revision: entry.Revision, ChangedBy: entry.ChangedBy, Picks: entry.Picks, Editors: entry.Editors,
	}
	if len(entry.Editors) > 0 {
		sentence.Expires = durationpb.New(entry.Expires)
	}
	if entry.ShownUntil != 0 {
		sentence.ShownFrom, sentence.ShownUntil = durationpb.New(entry.ShownFrom), durationpb.New(entry.ShownUntil)
	}
	if entry.Fate == captioner.Waiting || entry.Fate == captioner.Unapproved {
		sentence.Deadline = durationpb.New(entry.Deadline)
	}
	for _, word := range entry.Words {
		sentence.Words = append(sentence.Words, &pb.DeskWord{
			Text: word.Text, Confidence: word.Confidence, Doubtful: word.Doubtful, Hidden: word.Hidden, Alternatives: word.Alternatives,
			Start: word.Start, End: word.End,
		})
	}
	return sentence
}
