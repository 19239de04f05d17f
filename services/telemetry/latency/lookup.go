package latency

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/pipeline"
	"signwire/services/telemetry"
)

// MaxListed is how many cues a list holds: the newest.
const MaxListed = 200

// ErrUnknown means that neither this replica nor the record has a cue.
var ErrUnknown = errors.New("there is no such cue")

// Summary says how late a cue was, and why.
type Summary struct {
	TraceID string `json:"trace_id"`
	ID      string `json:"id"`
	Text    string `json:"text"`
	Final   bool   `json:"final"`
	// When its frame arrived.
	Time    time.Time              `json:"time"`
	Latency telemetry.Milliseconds `json:"latency_ms"`
	// Where the latency ends: screen, outlet or record.
	Until string         `json:"until"`
	Slow  bool           `json:"slow"`
	Cause telemetry.Step `json:"cause"`
}

// Timing is all that is known of a cue's way.
type Timing struct {
	Summary
	Steps []telemetry.Step `json:"steps"`
	// Those that differ from the maker's, or are not known.
	Clocks []Clock `json:"clocks"`
	Links  []Link  `json:"links"`
	// Slowest first. The steps end with the first.
	Screens []Screen `json:"screens"`
}

// Clock is one replica's.
type Clock struct {
	Replica string `json:"replica"`
	telemetry.Clock
}

// Link is a spelling or a scene that a cue used.
type Link struct {
	Kind    string `json:"kind"`
	Read    string `json:"read"`
	Word    string `json:"word,omitempty"`
	TraceID string `json:"trace_id,omitempty"`
}

// Screen is the latency of one replica's median viewer.
type Screen struct {
	Replica string                 `json:"replica"`
	Viewers uint32                 `json:"viewers"`
	Latency telemetry.Milliseconds `json:"latency_ms"`
}

// List returns the wanted cues whose frames came in a period, newest first. If the record cannot be read it returns
// the error, and what this replica remembers.
func (r *Recorder) List(ctx context.Context, from, to time.Time, wanted func(Summary) bool) ([]Summary, error) {
	listed, remembered := []Summary{}, map[string]bool{}
	within := func(s Summary) bool { return !s.Time.Before(from) && !s.Time.After(to) && wanted(s) }
	sendings, tracer := r.remembered()
	for _, s := range sendings {
		remembered[s.traceID] = true
		if summary := s.timing(tracer).Summary; within(summary) {
			listed = append(listed, summary)
		}
	}
	var recorded []Summary
	err := r.replay(ctx, from, to, func(cue *pb.Cue) {
		if summary := recordedTiming(cue, tracer).Summary; !remembered[summary.TraceID] && within(summary) {
			recorded = keepLast(recorded, summary, MaxListed)
		}
	})
	listed = append(recorded, listed...)
	slices.SortStableFunc(listed, func(a, b Summary) int { return a.Time.Compare(b.Time) })
	slices.Reverse(listed)
	return append([]Summary{}, listed[:min(len(listed), MaxListed)]...), err
}

// Find returns the cue with a trace id, or the last with a cue's id. It looks in a period of the record for one that
// this replica does not remember.
func (r *Recorder) Find(ctx context.Context, id string, from, to time.Time) (Timing, error) {
	sendings, tracer := r.remembered()
	for _, s := range slices.Backward(sendings) {
		if s.traceID == id || s.cue.GetId() == id {
			return s.timing(tracer), nil
		}
	}
	var found *pb.Cue
	err := r.replay(ctx, from, to, func(cue *pb.Cue) {
		if cue.GetId() == id || telemetry.TraceID(cue.GetHeader()) == id {
			found = cue
		}
	})
	if found == nil {
		return Timing{}, cmp.Or(err, ErrUnknown)
	}
	return recordedTiming(found, tracer), nil
}

// memory is a sending with a copy of what can still change.
type memory struct {
	*sending
	seen []screen
}

func (r *Recorder) remembered() (memories []memory, _ telemetry.Tracer) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, s := range r.recent {
		memories = append(memories, memory{sending: s, seen: slices.Clone(s.screens)})
	}
	return memories, r.tracer
}

// replay reads a minute past both ends: a cue is stored after its frame came, and by another clock.
func (r *Recorder) replay(ctx context.Context, from, to time.Time, take func(*pb.Cue)) error {
	return bus.Replay(ctx, r.bus, bus.Cue, from.Add(-time.Minute), func(stored bus.Delivery[*pb.Cue]) bool {
		if len(stored.Message.GetHeader().GetStamps()) > 0 {
			take(stored.Message)
		}
		return stored.Received.Before(to.Add(time.Minute))
	})
}

func (m memory) timing(tracer telemetry.Tracer) Timing {
	if len(m.seen) == 0 {
		return timingOf(m.cue, m.way(), withSkew(m.cue, m.skew), pipeline.Outlet, tracer)
	}
	slowest := m.seen[0].shown
	timing := timingOf(m.cue, wayToScreen(m.cue, slowest), withSkew(m.cue, slowest.GetSkew()), telemetry.StageScreen, tracer)
	for _, s := range m.seen {
		timing.Screens = append(timing.Screens, Screen{
			Replica: s.shown.GetOutlet().GetReplica(), Viewers: s.shown.GetViewers(), Latency: telemetry.Milliseconds(s.latency),
		})
	}
	return timing
}

func recordedTiming(cue *pb.Cue, tracer telemetry.Tracer) Timing {
	header := cue.GetHeader()
	return timingOf(cue, telemetry.WaterfallOf(header.GetStamps(), header.GetSkews()), header.GetSkews(), pipeline.Record, tracer)
}

func timingOf(cue *pb.Cue, way telemetry.Waterfall, skews []*pb.Skew, until string, tracer telemetry.Tracer) Timing {
	timing := Timing{Steps: way.Steps, Clocks: []Clock{}, Links: []Link{}, Screens: []Screen{}, Summary: Summary{
		TraceID: telemetry.TraceID(cue.GetHeader()), ID: cue.GetId(), Text: cue.GetText(), Final: cue.GetFinal(),
		Time: way.Begin.UTC().Truncate(time.Millisecond), Latency: telemetry.Milliseconds(way.Latency()), Until: until,
		Slow: tracer.Slow(way.Latency()), Cause: way.Cause(),
	}}
	for _, skew := range skews {
		listed := slices.ContainsFunc(timing.Clocks, func(c Clock) bool { return c.Replica == skew.GetReplica() })
		if clock := telemetry.ClockOf(skew); !listed && (clock.Ahead == nil || *clock.Ahead != 0) {
			timing.Clocks = append(timing.Clocks, Clock{Replica: skew.GetReplica(), Clock: clock})
		}
	}
	for _, link := range cue.GetHeader().GetLinks() {
		next := Link{Kind: link.GetKind(), Read: link.GetRead(), Word: link.GetWord()}
		if link.GetTraceparent() != "" {
			next.TraceID = telemetry.TraceID(&pb.Header{Traceparent: link.GetTraceparent()})
		}
		timing.Links = append(timing.Links, next)
	}
	return timing
}
