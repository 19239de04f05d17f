package telemetry

import (
	"cmp"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "signwire/proto/signwire/v1"
	"signwire/services/pipeline"
)

// StepKind says what a message was doing.
type StepKind string

// The kinds of step.
const (
	InNATS    StepKind = "nats"
	Waiting   StepKind = "wait"
	Computing StepKind = "work"
	// Held is a result that its stage kept until it knew more.
	Held StepKind = "held"
	// Paused is time in which the stage's whole process stood still.
	Paused StepKind = "paused"
	// Kept is waiting on purpose, and no part of the latency.
	Kept      StepKind = "kept"
	OnNetwork StepKind = "network"
)

// StageScreen is the viewer's player.
const StageScreen = "screen"

// No step is believed to be longer, which also keeps a damaged stamp from overflowing the sums.
const longestStep = 24 * time.Hour

// Step is one stretch of a message's way.
type Step struct {
	// For people.
	Name  string   `json:"name"`
	Kind  StepKind `json:"kind"`
	Stage string   `json:"stage"`
	// The service that the stage is part of.
	Service string       `json:"service"`
	Replica string       `json:"replica,omitempty"`
	Host    string       `json:"host,omitempty"`
	Start   Milliseconds `json:"start_ms"`
	Length  Milliseconds `json:"length_ms"`
	// The stage before, if the message had yet to arrive at this one.
	from string
}

// Waterfall is a message's way from the arrival of its frame. Its steps follow each other without gaps.
type Waterfall struct {
	// By the clock that the skews are measured against.
	Begin time.Time
	Steps []Step
}

// WaterfallOf lays stamps end to end, with each replica's times corrected by its skew.
func WaterfallOf(stamps []*pb.Stamp, skews []*pb.Skew) Waterfall {
	var w Waterfall
	var at time.Time
	for i, stamp := range stamps {
		var ahead time.Duration
		if j := slices.IndexFunc(skews, func(s *pb.Skew) bool { return s.GetReplica() == stamp.GetReplica() }); j >= 0 {
			ahead = skews[j].GetAhead().AsDuration()
		}
		corrected := func(t *timestamppb.Timestamp) time.Time { return t.AsTime().Add(-ahead) }
		paused, resumed := corrected(stamp.GetPaused()), corrected(stamp.GetResumed())
		step := Step{Stage: stamp.GetStage(), Service: serviceOf(stamp.GetStage()), Replica: stamp.GetReplica(), Host: stamp.GetHost()}
		pass := func(kind StepKind, until *timestamppb.Timestamp) {
			end := corrected(until)
			if from, to := later(at, paused), earlier(end, resumed); from.Before(to) && kind != Kept {
				if from.After(at) {
					w.add(step, kind, from.Sub(at))
				}
				w.add(step, Paused, to.Sub(from))
				at = to
			}
			w.add(step, kind, end.Sub(at))
			at = end
		}

		if i == 0 {
			w.Begin = corrected(stamp.GetReceived())
			at = w.Begin
		} else if before := stamps[i-1]; crossesNATS(before, stamp) {
			step.from = before.GetStage()
			pass(InNATS, stamp.GetReceived())
			step.from = ""
		}
		switch step.Stage {
		case pipeline.Record:
			if i > 0 && stamps[i-1].GetReplica() != step.Replica {
				pass(Waiting, stamp.GetStarted())
			}
			pass(InNATS, stamp.GetFinished())
		case pipeline.Outlet:
			pass(Waiting, stamp.GetFinished())
		case pipeline.Desk:
			pass(Kept, stamp.GetStarted())
			pass(Computing, stamp.GetFinished())
		default:
			pass(Waiting, stamp.GetStarted())
			pass(Computing, cmp.Or(stamp.GetWorked(), stamp.GetFinished()))
			if stamp.GetWorked() != nil {
				pass(Held, stamp.GetFinished())
			}
		}
	}
	return w
}

// OnScreen carries a waterfall that ends with a cue's sending on to the median viewer's screen.
func (w Waterfall) OnScreen(shown *pb.Shown) Waterfall {
	w.Steps = slices.Clip(w.Steps)
	step := Step{Stage: StageScreen, Service: StageScreen}
	w.add(step, OnNetwork, shown.GetNetwork().AsDuration())
	if early := shown.GetEarly().AsDuration(); early > 0 {
		w.add(step, Kept, early)
	}
	w.add(step, Waiting, shown.GetPlayer().AsDuration())
	return w
}

// Length includes what was kept back on purpose.
func (w Waterfall) Length() time.Duration {
	if len(w.Steps) == 0 {
		return 0
	}
	last := w.Steps[len(w.Steps)-1]
	return time.Duration(last.Start + last.Length)
}

// Latency is the length, less the waiting that was on purpose.
func (w Waterfall) Latency() (latency time.Duration) {
	for _, step := range w.Steps {
		if step.Kind != Kept {
			latency += time.Duration(step.Length)
		}
	}
	return latency
}

// Cause is the step that adds most to the latency.
func (w Waterfall) Cause() (cause Step) {
	for _, step := range w.Steps {
		if step.Kind != Kept && step.Length >= cause.Length {
			cause = step
		}
	}
	return cause
}

// add takes a step of less than no time, which is what is left of a skew, as one of none.
func (w *Waterfall) add(step Step, kind StepKind, length time.Duration) {
	step.Kind, step.Start, step.Length = kind, Milliseconds(w.Length()), Milliseconds(min(max(length, 0), longestStep))
	step.Name = step.describe()
	w.Steps = append(w.Steps, step)
}

func (s Step) describe() string {
	switch {
	case s.Kind == Paused:
		return "the " + s.Service + " process stood still"
	case s.Stage == pipeline.Record && s.Kind == Waiting:
		return "waiting for another captioner to take over"
	case s.Stage == pipeline.Record:
		return "storing the cue in JetStream"
	case s.Kind == InNATS && s.Stage == pipeline.Captioner:
		return "in JetStream, from " + serviceOf(s.from) + " to the captioner"
	case s.Kind == InNATS && s.Stage == pipeline.Outlet:
		return "in NATS, to the viewers' captioner"
	case s.Kind == InNATS:
		return "in NATS, from " + serviceOf(s.from) + " to " + s.Service
	case s.Kind == OnNetwork:
		return "on the network to the viewer"
	case s.Stage == StageScreen && s.Kind == Kept:
		return "ahead of its frame in the player"
	case s.Stage == StageScreen:
		return "waiting in the viewer's player"
	case s.Kind == Kept:
		return "kept for the picture, the reading speed or an operator"
	case s.Kind == Held:
		return "held back by " + s.Stage
	case s.Kind == Waiting:
		return "waiting for " + s.Stage
	}
	return "computing in " + s.Stage
}

func serviceOf(part string) string { return pipeline.Find(part).Name }

func crossesNATS(from, to *pb.Stamp) bool {
	return to.GetStage() == pipeline.Outlet || serviceOf(from.GetStage()) != serviceOf(to.GetStage())
}

func later(a, b time.Time) time.Time   { return slices.MaxFunc([]time.Time{a, b}, time.Time.Compare) }
func earlier(a, b time.Time) time.Time { return slices.MinFunc([]time.Time{a, b}, time.Time.Compare) }
