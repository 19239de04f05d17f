package latency

import (
	"cmp"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	pb "signwire/proto/signwire/v1"
	"signwire/services/pipeline"
	"signwire/services/telemetry"
)

// Of the replicas whose viewers saw a cue, this many are remembered: the slowest.
const screensKept = 8

// screen is how a cue got to the viewers of one replica.
type screen struct {
	shown   *pb.Shown
	latency time.Duration
}

func wayToScreen(cue *pb.Cue, shown *pb.Shown) telemetry.Waterfall {
	return wayThrough(cue, shown.GetOutlet(), shown.GetSkew()).OnScreen(shown)
}

// unshared sums up the reports on each cue that has had new ones.
func (r *Recorder) unshared() (news []*pb.Shown) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, s := range r.recent {
		if !s.unshared {
			continue
		}
		s.unshared = false
		slices.SortFunc(s.samples, func(a, b sample) int { return cmp.Compare(a.latency(), b.latency()) })
		median := s.samples[(len(s.samples)-1)/2]
		news = append(news, &pb.Shown{
			Header: &pb.Header{}, TraceId: s.traceID, Outlet: s.outlet, Skew: s.skew, Viewers: s.viewers,
			Network: durationpb.New(median.network), Early: durationpb.New(median.early), Player: durationpb.New(median.player),
		})
	}
	return news
}

// noteShown returns the cue if this is the first that it has kept of that replica's viewers.
func (r *Recorder) noteShown(shown *pb.Shown) *sending {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	s := r.find(shown.GetTraceId())
	if s == nil || shown.GetOutlet().GetStage() != pipeline.Outlet {
		return nil
	}
	next := screen{shown: shown, latency: wayToScreen(s.cue, shown).Latency()}
	before := slices.IndexFunc(s.screens, func(old screen) bool { return old.shown.GetOutlet().GetReplica() == shown.GetOutlet().GetReplica() })
	if before < 0 {
		s.screens = append(s.screens, next)
	} else if shown.GetViewers() > s.screens[before].shown.GetViewers() {
		s.screens[before] = next
	}
	slices.SortStableFunc(s.screens, func(a, b screen) int { return cmp.Compare(b.latency, a.latency) })
	s.screens = slices.Delete(s.screens, min(len(s.screens), screensKept), len(s.screens))
	if before >= 0 || !slices.Contains(s.screens, next) {
		return nil
	}
	return s
}
