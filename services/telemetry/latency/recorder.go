package latency

import (
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/pipeline"
	"signwire/services/telemetry"
)

// Over a minute of continuous signing, partials included. Older cues are read from the record.
const cuesKept = 256

// Recorder is one replica's memory of a channel's recent cues. It is safe for concurrent use, and nothing that the
// captioner calls on its way to the viewers blocks.
type Recorder struct {
	bus     bus.Channel
	metrics *telemetry.Metrics
	record  telemetry.Stamper
	// The cues that this replica has made and sent, for Run.
	made chan *sending

	mutex  sync.Mutex
	tracer telemetry.Tracer
	// Oldest first.
	recent            []*sending
	count             uint64
	spellings, scenes []*source
}

// sending is a cue as this replica sent it.
type sending struct {
	// Counts the cues sent.
	number  uint64
	traceID string
	cue     *pb.Cue
	mine    bool
	outlet  *pb.Stamp
	// This replica's clock against the maker's. Nil on the maker.
	skew    *pb.Skew
	sent    time.Time
	latency time.Duration
	// How long before its first frame it was sent.
	early time.Duration

	// Guarded by the recorder's mutex.
	viewers uint32
	samples []sample
	// There are reports that the other replicas have not been told of.
	unshared bool
	screens  []screen

	// Owned by Run.
	exported bool
}

// New returns an empty recorder. The channel must be under no lease.
func New(channel bus.Channel, metrics *telemetry.Metrics) *Recorder {
	return &Recorder{bus: channel, metrics: metrics, record: metrics.Stamper(channel.Name(), pipeline.Record), made: make(chan *sending, cuesKept)}
}

// Sent notes a cue that reached this replica at one time, and goes to its viewers now, with the picture at a media
// time. The cue must not be changed afterwards.
func (r *Recorder) Sent(cue *pb.Cue, received time.Time, picture time.Duration) {
	stamps, now := cue.GetHeader().GetStamps(), time.Now()
	if len(stamps) == 0 {
		return
	}
	s := &sending{
		traceID: telemetry.TraceID(cue.GetHeader()), cue: cue, mine: stamps[len(stamps)-1].GetReplica() == r.metrics.Replica(),
		outlet: r.metrics.Stamp(pipeline.Outlet, received, now, now), skew: r.skewFrom(makerOf(stamps)),
		sent: now, early: max(cue.GetShow().AsDuration()-picture, 0),
	}
	s.latency = s.way().Latency()

	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.find(s.traceID) != nil {
		return
	}
	r.count++
	s.number = r.count
	r.recent = keepLast(r.recent, s, cuesKept)
	if s.mine {
		select {
		case r.made <- s:
		default:
			r.metrics.Dropped(r.bus.Name(), "trace", "queue_full")
		}
	}
}

// find needs the mutex.
func (r *Recorder) find(traceID string) *sending {
	for _, s := range slices.Backward(r.recent) {
		if s.traceID == traceID {
			return s
		}
	}
	return nil
}

// skewFrom gives this replica's clock against another's.
func (r *Recorder) skewFrom(replica string) *pb.Skew {
	if replica == r.metrics.Replica() {
		return nil
	}
	skew := r.metrics.Clocks.Skew(replica)
	skew.Replica = r.metrics.Replica()
	if skew.GetAhead() != nil {
		skew.Ahead = durationpb.New(-skew.GetAhead().AsDuration())
	}
	return skew
}

// way ends with this replica's sending.
func (s *sending) way() telemetry.Waterfall { return wayThrough(s.cue, s.outlet, s.skew) }

// typed reports whether an operator's command led to the cue, and no frame.
func (s *sending) typed() bool {
	return s.cue.GetHeader().GetStamps()[0].GetStage() == pipeline.Desk
}

func wayThrough(cue *pb.Cue, outlet *pb.Stamp, skew *pb.Skew) telemetry.Waterfall {
	return telemetry.WaterfallOf(append(slices.Clip(cue.GetHeader().GetStamps()), outlet), withSkew(cue, skew))
}

func withSkew(cue *pb.Cue, skew *pb.Skew) []*pb.Skew {
	if skew == nil {
		return cue.GetHeader().GetSkews()
	}
	return append(slices.Clip(cue.GetHeader().GetSkews()), skew)
}

// makerOf names the replica against whose clock a cue's skews are measured. After a take-over another one stores it.
func makerOf(stamps []*pb.Stamp) string {
	for _, stamp := range slices.Backward(stamps) {
		if stamp.GetStage() != pipeline.Record {
			return stamp.GetReplica()
		}
	}
	return ""
}

func keepLast[T any](list []T, next T, limit int) []T {
	return append(slices.Delete(list, 0, max(0, len(list)+1-limit)), next)
}
